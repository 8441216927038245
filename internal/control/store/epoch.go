package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync/atomic"
	"time"

	"fabt/internal/control/machine"
	"fabt/internal/control/store/journal"
	"fabt/internal/result"
)

const logsName = "logs"

// Epoch is one coordinator's right to write to a directory.
type Epoch struct {
	Dir    *Dir
	number int
	writer *journal.Writer
	// recorded is the segment's durable length, for the beacon.
	recorded atomic.Int64
	requests chan Request
	replaced chan struct{}
	quit     chan struct{}
	stopped  chan error
}

// Busy describes the live coordinator that keeps another out.
func (d *Dir) Busy() error {
	who := ""
	if header, err := journal.ReadHeader(d.segment(d.epochs[len(d.epochs)-1])); err == nil {
		who = fmt.Sprintf(" (%s, process %d on %s)", header.RunID, header.Owner.PID, header.Owner.Host)
	}
	return fmt.Errorf("another run%s is live in %s; wait for it, cancel it, or use another --dir", who, d.Path)
}

// Claim takes the next epoch, for a new run or to continue one. Watch must have
// found no live coordinator; of two that claim at once, mkdir admits one.
func (d *Dir) Claim(runID string, continues *Run) (*Epoch, error) {
	header := journal.Header{RunID: runID, Owner: self()}
	if continues != nil {
		// A journal names libraries to load and launchers to run.
		if info, err := os.Stat(d.folder(continues.end.Epoch)); err != nil || !ours(info) {
			return nil, fmt.Errorf("the run in %s belongs to another user, who alone can continue it", d.Path)
		}
		header.After = continues.end
	}
	e := &Epoch{
		Dir: d, number: 1, requests: make(chan Request),
		replaced: make(chan struct{}), quit: make(chan struct{}), stopped: make(chan error),
	}
	if len(d.epochs) > 0 {
		e.number = d.epochs[len(d.epochs)-1] + 1
	}
	err := os.Mkdir(e.folder(), 0o700)
	if errors.Is(err, fs.ErrExist) {
		d.epochs = append(d.epochs, e.number)
		return nil, d.Busy()
	}
	sign := e.beacon(result.Alive)
	if err == nil {
		err = errors.Join(os.WriteFile(sign, nil, 0o600), os.Mkdir(filepath.Join(e.folder(), logsName), 0o700))
	}
	if err == nil {
		e.writer, err = journal.NewWriter(d.segment(e.number), header)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to the run directory: %w", err)
	}
	go e.beat(sign)
	return e, nil
}

func (e *Epoch) folder() string { return e.Dir.folder(e.number) }

// LogDir is the folder for logs, relative to the run directory.
func (e *Epoch) LogDir() string { return path.Join(epochName(e.number), logsName) }

// Write stores logs and then records, which are durable when it returns.
func (e *Epoch) Write(logs []machine.Log, records []machine.Record) error {
	for _, log := range logs {
		if err := os.WriteFile(filepath.Join(e.Dir.Path, log.Path), log.Text, 0o600); err != nil {
			// The results may still fit, and are worth more than their logs.
			return errors.Join(fmt.Errorf("cannot write a log: %w", err), e.Write(nil, records))
		}
	}
	err := e.writer.Append(records)
	e.recorded.Store(e.writer.Synced())
	return err
}

// Requests yields what operators ask of this coordinator.
func (e *Epoch) Requests() <-chan Request { return e.requests }

// Replaced is closed when another coordinator has taken this one for dead.
func (e *Epoch) Replaced() <-chan struct{} { return e.replaced }

// Close ends the epoch in good order.
func (e *Epoch) Close() error {
	err := e.writer.Close()
	close(e.quit)
	return errors.Join(err, <-e.stopped)
}

func (e *Epoch) beacon(state result.Liveness) string {
	return filepath.Join(e.folder(), beacon{state, machine.ToMillis(time.Now()), e.recorded.Load()}.name())
}

// beat keeps the beacon moving, and looks out for requests and for a successor.
func (e *Epoch) beat(sign string) {
	ticker := time.NewTicker(beatEvery)
	defer ticker.Stop()
	passed, replaced := map[string]bool{}, false
	for {
		select {
		case <-e.quit:
			e.stopped <- os.Rename(sign, e.beacon(result.Exited))
			return
		case <-ticker.C:
		}
		if next := e.beacon(result.Alive); os.Rename(sign, next) == nil {
			sign = next
		}
		e.passRequests(passed)
		if now, err := Open(e.Dir.Path); !replaced && err == nil && len(now.epochs) > 0 && now.epochs[len(now.epochs)-1] > e.number {
			replaced = true
			close(e.replaced)
		}
	}
}
