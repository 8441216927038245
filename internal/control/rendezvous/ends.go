package rendezvous

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"
)

// closeDeadline bounds how long Close tries to deliver.
const closeDeadline = 2 * time.Second

// peerLength is the length of a peer's name, which is made of letters and digits.
const peerLength = 20

var (
	errClosed   = errors.New("the link is closed")
	errTooLarge = fmt.Errorf("a message is larger than the limit of %d bytes", MaxMessage)
)

// hubEnd is the receiving half that every Hub shares.
type hubEnd struct {
	inbox    *queue
	messages chan Message
	ctx      context.Context
	stop     context.CancelFunc
}

func newHubEnd() *hubEnd {
	h := &hubEnd{inbox: newQueue(), messages: make(chan Message)}
	h.ctx, h.stop = context.WithCancel(context.Background())
	go pump(h.inbox, h.messages, h.ctx.Done(), func(m Message) Message { return m })
	return h
}

// Messages implements Hub.
func (h *hubEnd) Messages() <-chan Message { return h.messages }

// linkEnd is what every Link shares.
type linkEnd struct {
	peer     string
	inbox    *queue
	outbox   *slot
	messages chan []byte
	// ctx ends when the link is closed or has failed, and its cause says which.
	ctx  context.Context
	fail context.CancelCauseFunc

	mu   sync.Mutex
	down error
}

func newLinkEnd(down error) *linkEnd {
	l := &linkEnd{
		peer: rand.Text()[:peerLength], inbox: newQueue(), outbox: newSlot(),
		messages: make(chan []byte), down: down,
	}
	l.ctx, l.fail = context.WithCancelCause(context.Background())
	go pump(l.inbox, l.messages, l.ctx.Done(), func(m Message) []byte { return m.Data })
	return l
}

func (l *linkEnd) Send(data []byte) {
	if len(data) > MaxMessage {
		l.fail(errTooLarge)
		return
	}
	l.outbox.put(data)
}

func (l *linkEnd) Messages() <-chan []byte { return l.messages }

func (l *linkEnd) Err() error {
	if err := context.Cause(l.ctx); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.down
}

func (l *linkEnd) setDown(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = err
}

func (l *linkEnd) deliver(data []byte) { l.inbox.put("", data) }

// awaitEnd gives a transport's goroutines a bounded time to deliver and end:
// a file server or a peer may hang.
func awaitEnd(ended <-chan struct{}) error {
	select {
	case <-ended:
		return nil
	case <-time.After(closeDeadline):
		return fmt.Errorf("the last message was not delivered within %v", closeDeadline)
	}
}
