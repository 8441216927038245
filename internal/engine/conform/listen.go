package conform

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
)

// addressPrefix starts an address of the form case/IP:PORT/TOKEN.
const addressPrefix = "case/"

// admit publishes an address, and returns the first connection that has its token.
func (p *process) admit(publish func(string) error) (*net.TCPConn, error) {
	ip, err := channelIP(p.info, p.Iface)
	if err != nil {
		return nil, err
	}
	l, err := p.listenOn(ip, publish)
	if err != nil {
		return nil, err
	}
	defer l.Close() //nolint:errcheck // nothing is written to a listener
	return l.next(p.JoinTimeout)
}

// listener admits the connections that show its token, one at a time.
type listener struct {
	*net.TCPListener
	admitted chan *net.TCPConn
	failed   chan error
}

func (c Config) listenOn(ip netip.Addr, publish func(string) error) (*listener, error) {
	socket, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, 0)))
	if err != nil {
		return nil, err
	}
	token := rand.Text()
	if err := publish(addressPrefix + socket.Addr().String() + "/" + token); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	l := &listener{socket, make(chan *net.TCPConn, 1), make(chan error, 1)}
	go func() { l.failed <- authenticate(socket, token, c.StallTimeout, l.admitted) }()
	return l, nil
}

func (l *listener) next(timeout time.Duration) (*net.TCPConn, error) {
	select {
	case conn := <-l.admitted:
		return conn, nil
	case err := <-l.failed:
		return nil, err
	case <-lifecycle.After(timeout):
		return nil, os.ErrDeadlineExceeded
	}
}

// authenticate checks connections side by side, so that a silent one holds up no other.
func authenticate(listener *net.TCPListener, token string, timeout time.Duration, admitted chan<- *net.TCPConn) error {
	for {
		conn, err := listener.AcceptTCP()
		if err != nil {
			return err
		}
		go func() {
			shown := make([]byte, len(token))
			stop := afterFunc(timeout, func() { _ = conn.Close() }) // the read fails then
			_, err := io.ReadFull(conn, shown)
			if stop() && err == nil && subtle.ConstantTimeCompare(shown, []byte(token)) == 1 {
				select {
				case admitted <- conn:
					return
				default:
				}
			}
			_ = conn.Close() // a stranger
		}()
	}
}

// afterFunc is time.AfterFunc by the clock that leaves pauses out. stop reports whether it kept f from running.
func afterFunc(d time.Duration, f func()) (stop func() bool) {
	due, expire := context.WithCancel(context.Background())
	go func() {
		<-lifecycle.After(d)
		expire()
	}()
	return context.AfterFunc(due, f)
}

// join reaches the fabtget at a published address, and hears its greeting.
func join(address string, timeout, silence time.Duration) (c *channel, hello greeting, err error) {
	where, token, err := parseAddress(address)
	if err != nil {
		return nil, hello, lifecycle.Failf(result.Setup, "%v", err)
	}
	conn, err := connect(where, timeout)
	if err != nil {
		return nil, hello, lifecycle.Failf(result.PeerLost, "cannot reach fabtget: %v", err)
	}
	c, err = newChannel(conn.(*net.TCPConn), silence)
	if err != nil {
		return nil, hello, lifecycle.Failf(result.Setup, "%v", err)
	}
	_, err = io.WriteString(c, token)
	if err == nil {
		hello, err = receive[greeting](c)
	}
	if err != nil {
		_ = c.Close() // it has failed already
		return nil, hello, lifecycle.Failf(result.PeerLost, "fabtget did not answer; the address may be stale: %v", err)
	}
	return c, hello, nil
}

// connect dials fabtget, and gives up by the clock that leaves pauses out.
func connect(where netip.AddrPort, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stop := afterFunc(timeout, cancel)
	defer stop()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", where.String())
	if errors.Is(err, context.Canceled) {
		return nil, fmt.Errorf("no answer from %v within %v", where, timeout)
	}
	return conn, err
}

func parseAddress(address string) (where netip.AddrPort, token string, err error) {
	rest, prefixed := strings.CutPrefix(address, addressPrefix)
	rest, token, _ = strings.Cut(rest, "/")
	where, err = netip.ParseAddrPort(rest)
	if err != nil || !prefixed || token == "" {
		return where, "", fmt.Errorf("%q is not an address that `fabtget --case` publishes", address)
	}
	return where, token, nil
}
