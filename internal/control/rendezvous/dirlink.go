package rendezvous

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

const (
	// linkPoll is the widest gap between a link's polls.
	linkPoll = 50 * time.Millisecond
	// hubSearch is how often a link that has a hub looks for a newer one.
	hubSearch = 250 * time.Millisecond
)

type dirLink struct {
	*linkEnd
	dir   string
	ended chan struct{}

	// The rest belongs to the polling goroutine.
	pace     *pacer
	hub      string // the hub's folder, or empty before the first
	searched time.Time
	sender   sender
	serial   uint64
	posted   uint64 // the outbox's serial that this hub has
	seen     map[string]uint64
}

// DialDir returns a link to whichever hub is, or comes to be, the newest in the
// mail directory dir.
func DialDir(dir string) (Link, error) {
	if err := openMail(dir); err != nil {
		return nil, err
	}
	l := &dirLink{linkEnd: newLinkEnd(errNoHub(dir)), dir: dir, ended: make(chan struct{}), pace: newPacer(linkPoll)}
	go l.run()
	return l, nil
}

func errNoHub(dir string) error { return fmt.Errorf("no server is listening in %s", filepath.Dir(dir)) }

func (l *dirLink) Close() error {
	l.fail(errClosed)
	return awaitEnd(l.ended)
}

func (l *dirLink) run() {
	defer close(l.ended)
	for l.ctx.Err() == nil {
		began := time.Now()
		l.setDown(l.poll())
		l.pace.wait(began, l.outbox.ready, l.ctx.Done())
	}
	l.setDown(l.poll())
	l.leave()
}

func (l *dirLink) poll() error {
	var err error
	if l.Err() != nil || time.Since(l.searched) > hubSearch {
		err = l.search()
	}
	if l.hub != "" {
		// Read even from a hub that has ended: its last words may be waiting.
		err = errors.Join(err, l.flush(), l.receive())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return errNoHub(l.dir)
	}
	return err
}

// search moves to the newest hub, if that is open and not the present one.
func (l *dirLink) search() error {
	l.searched = time.Now()
	numbers, err := hubNumbers(l.dir)
	if err != nil {
		return err
	}
	if len(numbers) == 0 {
		return fs.ErrNotExist
	}
	hub := filepath.Join(l.dir, strconv.Itoa(slices.Max(numbers)))
	if hub == l.hub && l.Err() == nil {
		return nil
	}
	// Looking the inbox up too early would hide it for as long as lookups are cached.
	names, err := listNames(hub)
	if err != nil {
		return err
	}
	if !slices.Contains(names, hubInbox) {
		return fs.ErrNotExist
	}
	if slices.Contains(names, l.peer) && hub == l.hub {
		return nil
	}
	return l.join(hub)
}

func (l *dirLink) join(hub string) error {
	// The directory may have been removed and made again by someone else.
	if err := openMail(l.dir); err != nil {
		return err
	}
	if l.hub != "" {
		_ = l.receive() // the old hub's folder may be gone
		l.leave()
	}
	if err := os.MkdirAll(filepath.Join(hub, l.peer), 0o700); err != nil {
		return err
	}
	l.hub, l.posted, l.seen = hub, 0, map[string]uint64{}
	l.sender = sender{dir: filepath.Join(hub, hubInbox)}
	return nil
}

func (l *dirLink) leave() {
	if l.hub != "" {
		_ = os.RemoveAll(filepath.Join(l.hub, l.peer)) // a later hub clears what stays
	}
}

func (l *dirLink) flush() error {
	data, serial := l.outbox.get()
	if serial == l.posted {
		return nil
	}
	l.serial++
	if err := l.sender.post(l.peer, l.serial, data); err != nil {
		return err
	}
	l.posted = serial
	l.pace.note("out", data)
	return nil
}

func (l *dirLink) receive() error {
	return collect(filepath.Join(l.hub, l.peer), l.seen, func(_ string, data []byte) {
		l.pace.note("in", data)
		l.deliver(data)
	})
}
