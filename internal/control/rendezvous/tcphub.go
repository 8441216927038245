package rendezvous

import (
	"container/list"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"time"
)

const (
	// hubPatience only frees a dead link's connection: a live link gives up sooner and reconnects.
	hubPatience = 30 * time.Second
	// maxStrangers bounds the connections that have yet to prove themselves. The
	// oldest makes way, so idle ones cannot keep a link out.
	maxStrangers = 4096
)

// TCPHub is a Hub that links reach over TLS.
type TCPHub struct {
	*hubEnd
	listener net.Listener
	config   *tls.Config
	secret   []byte
	// kill ends every connection at once.
	killed  context.Context
	kill    context.CancelFunc
	serving sync.WaitGroup

	mu        sync.Mutex
	strangers list.List // of net.Conn, oldest first
	peers     map[string]*tcpPeer
}

type tcpPeer struct {
	outbox *slot
	conn   net.Conn   // the newest; guarded by the hub's mutex
	turn   sync.Mutex // held by the connection in use, which keeps messages in order
}

// ListenTCP starts a hub on addr for links that know the secret.
func ListenTCP(addr string, secret []byte) (*TCPHub, error) {
	if len(secret) == 0 {
		return nil, errNoSecret
	}
	config, err := hubConfig()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, err
	}
	h := &TCPHub{hubEnd: newHubEnd(), listener: listener, config: config, secret: secret, peers: map[string]*tcpPeer{}}
	h.killed, h.kill = context.WithCancel(context.Background())
	h.serving.Go(h.accept)
	return h, nil
}

// Addr returns the address that the hub listens on.
func (h *TCPHub) Addr() net.Addr { return h.listener.Addr() }

// Send implements Hub.
func (h *TCPHub) Send(peer string, data []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.peers[peer]; p != nil {
		p.outbox.put(data)
	}
}

// Close implements Hub.
func (h *TCPHub) Close() error {
	_ = h.listener.Close() // fails only when closed already
	h.stop()
	// A frozen peer never hangs up, and that is no fault of the hub's.
	deadline := time.AfterFunc(closeDeadline, h.kill)
	defer deadline.Stop()
	h.serving.Wait()
	h.kill()
	return nil
}

func (h *TCPHub) accept() {
	for {
		conn, err := h.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors, most likely
			h.dropUnauthenticated(0)
			time.Sleep(5 * time.Millisecond)
		default:
			h.dropUnauthenticated(maxStrangers - 1)
			h.mu.Lock()
			stranger := h.strangers.PushBack(conn)
			h.mu.Unlock()
			h.serving.Go(func() { h.serve(conn, stranger) })
		}
	}
}

// dropUnauthenticated closes the oldest unproven connection, if there are more than keep.
func (h *TCPHub) dropUnauthenticated(keep int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.strangers.Len() > keep {
		_ = h.strangers.Remove(h.strangers.Front()).(net.Conn).Close()
	}
}

func (h *TCPHub) serve(raw net.Conn, stranger *list.Element) {
	hangUp := func() { _ = raw.Close() }
	defer hangUp()
	defer context.AfterFunc(h.killed, hangUp)()

	conn := tls.Server(raw, h.config)
	spare := context.AfterFunc(h.ctx, hangUp)
	name, err := greetLink(conn, h.secret)
	spare()
	h.mu.Lock()
	h.strangers.Remove(stranger)
	h.mu.Unlock()
	if err != nil {
		return
	}

	p := h.admit(name, raw)
	p.turn.Lock()
	defer p.turn.Unlock()
	// Whatever ends the connection, it is for the link to come back.
	_ = stream{conn, hubPatience}.exchange(h.ctx, p.outbox, func(data []byte) { h.inbox.put(name, data) })
}

// admit makes conn the peer's connection, and closes the one before.
func (h *TCPHub) admit(name string, conn net.Conn) *tcpPeer {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.peers[name]
	if p == nil {
		p = &tcpPeer{outbox: newSlot()}
		h.peers[name] = p
	} else {
		_ = p.conn.Close()
	}
	p.conn = conn
	return p
}
