package conform

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"fabt/internal/conform/host"
	"fabt/internal/fabric"
	"fabt/internal/outcome"
	"fabt/internal/version"
)

// addressPrefix starts an address of the form case/IP:PORT/TOKEN.
const addressPrefix = "case/"

// greeting is fabtget's answer to the right token.
type greeting struct {
	Version, Case, Provider string
	// Source is the device's own address, which helps to choose the other.
	Source []byte
}

// order is fabtput's message: a request or, last, the verdict.
type order struct {
	Request host.Request
	Verdict *outcome.Outcome
}

// channel is the connection between the two sides.
type channel struct {
	net.Conn
	in      *gob.Decoder
	out     *gob.Encoder
	timeout time.Duration
}

// newChannel gives the other side time to report a hang of its own first.
func newChannel(conn net.Conn, stall time.Duration) *channel {
	return &channel{Conn: conn, in: gob.NewDecoder(conn), out: gob.NewEncoder(conn), timeout: stall + 2*time.Second}
}

func send[T any](c *channel, message T) error {
	return errors.Join(c.SetWriteDeadline(time.Now().Add(c.timeout)), c.out.Encode(message))
}

func receive[T any](c *channel) (message T, err error) {
	if err = c.SetReadDeadline(time.Now().Add(c.timeout)); err == nil {
		err = c.in.Decode(&message)
	}
	return message, err
}

func (p *process) serve(publish func(string) error) outcome.Outcome {
	if err := p.choose(p.Provider, nil); err != nil {
		return failure(outcome.Setup, "%v", err)
	}
	conn, err := p.admit(publish)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return failure(outcome.Timeout, "no fabtput joined within %v", p.JoinTimeout)
	} else if err != nil {
		return failure(outcome.Setup, "%v", err)
	}
	defer conn.Close() //nolint:errcheck // the verdict does not depend on it
	c := newChannel(conn, p.StallTimeout)
	err = send(c, greeting{version.Number(), p.Case.Name, p.info.Provider, p.info.SourceAddress()})
	for err == nil {
		var o order
		switch o, err = receive[order](c); {
		case err != nil:
		case o.Verdict != nil:
			return *o.Verdict
		case o.Request == nil:
			err = errors.New("it sent an empty order")
		default:
			err = send(c, p.carryOut(o.Request))
		}
	}
	return failure(outcome.PeerLost, "lost fabtput: %v", err)
}

// admit publishes an address, and returns the first connection that has its token.
func (p *process) admit(publish func(string) error) (net.Conn, error) {
	ip, err := channelIP(p.info, p.Iface)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, 0)))
	if err != nil {
		return nil, err
	}
	defer listener.Close() //nolint:errcheck // nothing is written to a listener
	token := rand.Text()
	if err := publish(addressPrefix + listener.Addr().String() + "/" + token); err != nil {
		return nil, err
	}
	admitted, failed := make(chan net.Conn, 1), make(chan error, 1)
	go func() { failed <- screen(listener, token, p.StallTimeout, admitted) }()
	select {
	case conn := <-admitted:
		return conn, nil
	case err := <-failed:
		return nil, err
	case <-time.After(p.JoinTimeout):
		return nil, os.ErrDeadlineExceeded
	}
}

// screen checks connections side by side, so that a silent one holds up no other.
func screen(listener net.Listener, token string, timeout time.Duration, admitted chan<- net.Conn) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		go func() {
			shown := make([]byte, len(token))
			_ = conn.SetReadDeadline(time.Now().Add(timeout)) // the read fails too
			if _, err := io.ReadFull(conn, shown); err == nil && subtle.ConstantTimeCompare(shown, []byte(token)) == 1 {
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

// channelIP is the address of the device in use. One without IP takes the
// named interface, else the first that other nodes can reach.
func channelIP(info *fabric.Info, name string) (netip.Addr, error) {
	if info.Quirks.Local {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1}), nil
	}
	if ip := info.SourceIP(); ip.IsLoopback() || ip.IsGlobalUnicast() {
		return ip, nil
	}
	addrs, err := net.InterfaceAddrs()
	if iface, unknown := net.InterfaceByName(name); unknown == nil {
		addrs, err = iface.Addrs()
	}
	if err != nil {
		return netip.Addr{}, err
	}
	var loopback netip.Addr
	for _, addr := range addrs {
		prefix, _ := netip.ParsePrefix(addr.String()) // the zero value matches neither
		if ip := prefix.Addr(); ip.IsGlobalUnicast() {
			return ip, nil
		} else if ip.IsLoopback() && !loopback.IsValid() {
			loopback = ip
		}
	}
	if !loopback.IsValid() {
		return loopback, errors.New("no interface has an IP address for the case's side channel")
	}
	return loopback, nil
}

func parseAddress(address string) (where netip.AddrPort, token string, err error) {
	rest, prefixed := strings.CutPrefix(address, addressPrefix)
	rest, token, _ = strings.Cut(rest, "/")
	if where, err = netip.ParseAddrPort(rest); err != nil || !prefixed || token == "" {
		return where, "", fmt.Errorf("%q is not an address that `fabtget --case` publishes", address)
	}
	return where, token, nil
}

func (p *process) direct(address string) outcome.Outcome {
	where, token, err := parseAddress(address)
	if err != nil {
		return failure(outcome.Setup, "%v", err)
	}
	conn, err := net.DialTimeout("tcp", where.String(), p.StallTimeout)
	if err != nil {
		return failure(outcome.PeerLost, "cannot reach fabtget: %v", err)
	}
	defer conn.Close() //nolint:errcheck // the verdict does not depend on it
	c := newChannel(conn, p.StallTimeout)
	var hello greeting
	if _, err = io.WriteString(conn, token); err == nil {
		hello, err = receive[greeting](c)
	}
	if err != nil {
		return failure(outcome.PeerLost, "fabtget did not answer; the address may be stale: %v", err)
	}
	verdict := p.try(c, hello)
	_ = send(c, order{Verdict: &verdict}) // if fabtget is gone, it reports that itself
	return verdict
}

// try runs the case, once both sides agree on what it is.
func (p *process) try(c *channel, hello greeting) outcome.Outcome {
	if hello.Version != version.Number() || hello.Case != p.Case.Name {
		return failure(outcome.Setup, "fabtget %s runs case %q, but fabtput %s runs %q", hello.Version, hello.Case, version.Number(), p.Case.Name)
	}
	provider := p.Provider
	if provider == "" {
		provider = hello.Provider
	}
	if err := p.choose(provider, hello.Source); err != nil {
		return failure(outcome.Setup, "%v", err)
	}
	if p.info.Provider != hello.Provider {
		return failure(outcome.Setup, "fabtget uses provider %q, but fabtput %q", hello.Provider, p.info.Provider)
	}
	script, err := scriptFor(p.Case)
	if err != nil {
		return failure(outcome.Setup, "%v", err)
	}
	near := func(r host.Request) (host.Reply, error) { return p.carryOut(r), nil }
	far := func(r host.Request) (host.Reply, error) {
		if s, ok := r.(fmt.Stringer); ok {
			fmt.Fprintln(p.Log, "fabtget:", s)
		}
		if err := send(c, order{Request: r}); err != nil {
			return host.Reply{}, err
		}
		return receive[host.Reply](c)
	}
	return newTrial(p.Config, p.info.Quirks.Software, near, far).run(script)
}
