package rendezvous

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"time"
)

const (
	// linkPatience leaves time to reconnect before a coordinator gives the node up.
	linkPatience = 4 * time.Second
	firstBackoff = 5 * time.Millisecond
	lastBackoff  = 500 * time.Millisecond
)

var errNoSecret = errors.New("the TCP rendezvous needs a secret: give --secret-file or FABTSUITE_SECRET")

type tcpLink struct {
	*linkEnd
	addr   string
	secret []byte
	// kill ends the connection at once.
	killed context.Context
	kill   context.CancelFunc
	ended  chan struct{}
}

// DialTCP returns a link to whichever hub listens, or comes to listen, on addr.
func DialTCP(addr string, secret []byte) Link {
	l := &tcpLink{
		linkEnd: newLinkEnd(fmt.Errorf("no answer yet from %s", addr)),
		addr:    addr, secret: secret, ended: make(chan struct{}),
	}
	l.killed, l.kill = context.WithCancel(context.Background())
	if len(secret) == 0 {
		l.fail(errNoSecret)
	}
	go l.run()
	return l
}

func (l *tcpLink) Close() error {
	l.fail(errClosed)
	defer l.kill()
	return awaitEnd(l.ended)
}

func (l *tcpLink) run() {
	defer close(l.ended)
	for backoff := firstBackoff; ; backoff = min(2*backoff, lastBackoff) {
		last := l.ctx.Err() != nil
		if last && !l.worthLastTry() {
			return
		}
		joined, err := l.connect()
		err = fmt.Errorf("server %s: %w", l.addr, err)
		if errors.As(err, &refusal{}) || errors.As(err, new(*net.AddrError)) {
			l.fail(err)
			return
		}
		if last || joined && l.ctx.Err() != nil {
			return
		}
		l.setDown(err)
		if joined {
			backoff = firstBackoff
		}
		select {
		case <-time.After(backoff/2 + rand.N(backoff/2)):
		case <-l.ctx.Done():
		}
	}
}

// worthLastTry reports whether the link was closed between connections with something to say.
func (l *tcpLink) worthLastTry() bool {
	_, serial := l.outbox.get()
	return serial != 0 && errors.Is(context.Cause(l.ctx), errClosed)
}

// connect makes one connection and uses it until it ends, always with an error.
func (l *tcpLink) connect() (joined bool, err error) {
	dialer := net.Dialer{Timeout: linkPatience}
	raw, err := dialer.DialContext(l.killed, "tcp", l.addr)
	if err != nil {
		return false, err
	}
	hangUp := func() { _ = raw.Close() }
	defer hangUp()
	defer context.AfterFunc(l.killed, hangUp)()

	conn := tls.Client(raw, linkConfig())
	if err := greetHub(conn, l.secret, l.peer); err != nil {
		return false, err
	}
	l.setDown(nil)
	err = stream{conn, linkPatience}.exchange(l.ctx, l.outbox, l.deliver)
	return true, fmt.Errorf("connection lost: %w", err)
}
