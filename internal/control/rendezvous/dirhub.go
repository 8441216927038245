package rendezvous

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// hubPoll is the widest gap between a hub's polls. A run has one hub, so it can be short.
const hubPoll = 10 * time.Millisecond

type dirHub struct {
	*hubEnd
	dir    string
	outbox *queue
	ended  chan struct{}

	// The rest belongs to the polling goroutine.
	pace    *pacer
	serial  uint64
	seen    map[string]uint64
	senders map[string]*sender
	unsent  map[string][]byte
}

// ListenDir starts a hub in the mail directory dir, taking over from any earlier one.
func ListenDir(dir string) (Hub, error) {
	if err := openMail(dir); err != nil {
		return nil, err
	}
	own, err := claim(dir)
	if err != nil {
		return nil, err
	}
	h := &dirHub{
		hubEnd: newHubEnd(), dir: own, outbox: newQueue(), ended: make(chan struct{}),
		pace: newPacer(hubPoll), seen: map[string]uint64{},
		senders: map[string]*sender{}, unsent: map[string][]byte{},
	}
	go h.run()
	return h, nil
}

// claim makes the next hub's folder and clears away old ones. It spares the one
// before, whose links may not have read its last words.
func claim(dir string) (string, error) {
	earlier, err := hubNumbers(dir)
	if err != nil {
		return "", err
	}
	latest := slices.Max(append(earlier, 0))
	for _, n := range earlier {
		if n < latest {
			_ = os.RemoveAll(filepath.Join(dir, strconv.Itoa(n))) // leftovers are harmless
		}
	}
	for n := latest + 1; ; n++ {
		own := filepath.Join(dir, strconv.Itoa(n))
		switch err := os.Mkdir(own, 0o700); {
		case err == nil:
			return own, os.Mkdir(filepath.Join(own, hubInbox), 0o700)
		case !errors.Is(err, fs.ErrExist):
			return "", err
		}
	}
}

func (h *dirHub) Send(peer string, data []byte) { h.outbox.put(peer, data) }

func (h *dirHub) Close() error {
	h.stop()
	return awaitEnd(h.ended)
}

func (h *dirHub) run() {
	defer close(h.ended)
	inbox := filepath.Join(h.dir, hubInbox)
	for h.ctx.Err() == nil {
		h.flush()
		began := time.Now()
		// An inbox that cannot be listed is silence, which the coordinator times.
		_ = collect(inbox, h.seen, func(peer string, data []byte) {
			h.pace.note("from "+peer, data)
			h.inbox.put(peer, data)
		})
		h.pace.wait(began, h.outbox.ready, h.ctx.Done())
	}
	h.flush()
	_ = os.RemoveAll(inbox) // tells links that this hub has ended
}

// flush posts what is waiting. What fails is tried again, unless its link has left.
func (h *dirHub) flush() {
	for m, ok := h.outbox.take(); ok; m, ok = h.outbox.take() {
		if h.seen[m.Peer] != 0 {
			h.pace.note("to "+m.Peer, m.Data)
			h.unsent[m.Peer] = m.Data
		}
	}
	for peer, data := range h.unsent {
		if h.senders[peer] == nil {
			h.senders[peer] = &sender{dir: filepath.Join(h.dir, peer)}
		}
		h.serial++
		if err := h.senders[peer].post(peer, h.serial, data); err == nil || errors.Is(err, fs.ErrNotExist) {
			delete(h.unsent, peer)
		}
	}
}
