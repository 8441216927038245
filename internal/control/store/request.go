package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fabt/internal/result"
)

// Verb is what an operator asks of a live coordinator.
type Verb string

// The verbs.
const (
	Pause  Verb = "pause"
	Resume Verb = "resume"
	Cancel Verb = "cancel"
)

const (
	requestPrefix = "request-"
	requestLimit  = 30 * time.Second
)

// ErrEnded means that the coordinator ended before it took a request.
var ErrEnded = errors.New("the run ended first")

// Request is a verb waiting to be carried out.
type Request struct {
	Verb Verb
	path string
}

// Done tells the operator that the request has taken effect.
func (r Request) Done() error { return os.Remove(r.path) }

// passRequests hands each request over once, when the coordinator can take it.
func (e *Epoch) passRequests(passed map[string]bool) {
	names, _ := list(e.folder())
	for _, name := range names {
		if !strings.HasPrefix(name, requestPrefix) || passed[name] {
			continue
		}
		select {
		case e.requests <- Request{Verb(name[strings.LastIndexByte(name, '-')+1:]), filepath.Join(e.folder(), name)}:
			passed[name] = true
		case <-time.After(beatEvery):
		}
	}
}

// Ask leaves a request for a live coordinator, and waits until it has taken effect.
func (d *Dir) Ask(w Watched, verb Verb) error {
	name := requestPrefix + rand.Text() + "-" + string(verb)
	path := filepath.Join(d.folder(w.epoch), name)
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return fmt.Errorf("cannot leave the request: %w", err)
	}
	for end := time.Now().Add(requestLimit); time.Now().Before(end); time.Sleep(poll) {
		names, err := list(d.folder(w.epoch))
		switch {
		case err != nil:
			return err
		case !slices.Contains(names, name):
			return nil
		case findBeacon(names).state == result.Exited:
			return errors.Join(ErrEnded, os.Remove(path))
		}
	}
	return errors.Join(fmt.Errorf("the coordinator did not answer within %v", requestLimit), os.Remove(path))
}
