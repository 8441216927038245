package rendezvous

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func listen(t *testing.T) (hub *TCPHub, addr string) {
	t.Parallel()
	hub = closing(t, must(ListenTCP("127.0.0.1:0", testSecret)))
	return hub, hub.Addr().String()
}

func failsWith(t *testing.T, link Link, want string) {
	t.Helper()
	select {
	case data, ok := <-closing(t, link).Messages():
		if ok {
			t.Fatalf("the link delivered %q", data)
		}
	case <-time.After(patience):
		t.Fatalf("the link has not failed: %v", link.Err())
	}
	if !strings.Contains(link.Err().Error(), want) {
		t.Errorf("got %q, want %q", link.Err(), want)
	}
}

// serveEach runs handle on each connection to a new port, whose address it returns.
func serveEach(t *testing.T, handle func(net.Conn)) string {
	listener := closing(t, must(net.Listen("tcp", "127.0.0.1:0")))
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				handle(conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

func TestHopelessLinksFailForGood(t *testing.T) {
	hub, addr := listen(t)
	wrong := DialTCP(addr, []byte("another"))
	wrong.Send([]byte("unproven"))
	failsWith(t, wrong, "different secret")
	failsWith(t, DialTCP(addr, nil), "needs a secret")
	failsWith(t, DialTCP("127.0.0.1", testSecret), "missing port")
	wordy := DialTCP(addr, testSecret)
	wordy.Send(make([]byte, MaxMessage+1))
	failsWith(t, wordy, "larger than")
	roundTrip(t, hub, closing(t, DialTCP(addr, testSecret)), "proven")
}

func TestTheHubMustProveItselfToo(t *testing.T) {
	t.Parallel()
	config := must(hubConfig())
	for want, answer := range map[string]func(proof []byte) []byte{
		"different secret":   func(proof []byte) []byte { return append([]byte(magic+"\x01"), proof...) },
		"protocol version 9": func([]byte) []byte { return []byte(magic + "\x09") },
	} {
		failsWith(t, DialTCP(serveEach(t, func(raw net.Conn) {
			conn := tls.Server(raw, config)
			if body, err := readGreeting(conn, peerLength+32); err == nil {
				_, _ = conn.Write(answer(body[peerLength:]))
			}
		}), testSecret), want)
	}
}

func TestAProofIsBoundToItsSession(t *testing.T) {
	_, addr := listen(t)
	config := must(hubConfig())
	relay := serveEach(t, func(raw net.Conn) {
		near, far := tls.Server(raw, config), must(tls.Dial("tcp", addr, linkConfig()))
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
	})
	failsWith(t, DialTCP(relay, testSecret), "different secret")
}

func TestStrangersDisturbNothing(t *testing.T) {
	hub, addr := listen(t)
	link := closing(t, DialTCP(addr, testSecret))
	roundTrip(t, hub, link, "before")
	for range 500 {
		closing(t, must(net.Dial("tcp", addr)))
	}

	garbage := closing(t, must(net.Dial("tcp", addr)))
	must(garbage.Write([]byte("GET / HTTP/1.0\r\n\r\n")))
	newer := closing(t, must(tls.Dial("tcp", addr, linkConfig())))
	must(newer.Write([]byte(magic + "\x09")))
	huge := closing(t, must(tls.Dial("tcp", addr, linkConfig())))
	if err := greetHub(huge, testSecret, strings.Repeat("A", peerLength)); err != nil {
		t.Fatal(err)
	}
	must(huge.Write([]byte{0x7f, 0xff, 0xff, 0xff}))

	for conn, want := range map[net.Conn]string{garbage: "", newer: magic + "\x01", huge: ""} {
		_ = conn.SetDeadline(time.Now().Add(handshakeTimeout - time.Second))
		if got, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) || !bytes.HasPrefix(got, []byte(want)) {
			t.Errorf("the hub answered %q, %v; want %q and a hang-up", got, err, want)
		}
	}
	roundTrip(t, hub, link, "after")
	roundTrip(t, hub, closing(t, DialTCP(addr, testSecret)), "newcomer")
}

func TestALinkMovesToANewHub(t *testing.T) {
	first, addr := listen(t)
	var target atomic.Value
	target.Store(addr)
	link := closing(t, DialTCP(serveEach(t, func(near net.Conn) { relay(near, target.Load().(string), io.Discard) }), testSecret))
	peer := roundTrip(t, first, link, "hello")
	second := closing(t, must(ListenTCP("127.0.0.1:0", testSecret)))
	target.Store(second.Addr().String())
	_ = first.Close()
	if m := next(t, second.Messages()); m.Peer != peer || string(m.Data) != "hello" {
		t.Fatalf("the new hub got %q from %s, want hello from %s", m.Data, m.Peer, peer)
	}
}

// relay joins a connection to addr, and shows tap what comes back before passing it on.
func relay(near net.Conn, addr string, tap io.Writer) {
	far, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(far, near)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, io.TeeReader(far, tap))
}

// valve holds a stream back while it is shut.
type valve struct {
	shut atomic.Bool
	done <-chan struct{}
}

func (v *valve) Write(p []byte) (int, error) {
	if v.shut.CompareAndSwap(true, false) {
		<-v.done
	}
	return len(p), nil
}

func TestASilentCutIsNoticedAndNothingIsLost(t *testing.T) {
	hub, addr := listen(t)
	v := &valve{done: t.Context().Done()}
	link := closing(t, DialTCP(serveEach(t, func(near net.Conn) { relay(near, addr, v) }), testSecret))
	peer := roundTrip(t, hub, link, "hello")
	v.shut.Store(true)
	hub.Send(peer, []byte("across the cut"))
	if got := next(t, link.Messages()); string(got) != "across the cut" {
		t.Fatalf("got %q", got)
	}
}

func TestSecrets(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(path, []byte("\ufeff two words\r\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := must(ReadSecret(path)); string(got) != "two words" {
		t.Errorf("read %q", got)
	}
	first, second := must(NewSecret(path)), must(NewSecret(path))
	if len(second) < 26 || bytes.Equal(first, second) || !bytes.Equal(must(ReadSecret(path)), second) {
		t.Errorf("generated %q and %q", first, second)
	}
	if mode := must(os.Stat(path)).Mode().Perm(); mode != 0o600 {
		t.Errorf("the file has mode %v", mode)
	}
	for _, text := range []string{"", " \n", "hush\nhush", "hush\x00", "hush\xff", strings.Repeat("hush", 2000)} {
		if _, err := ParseSecret(text); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%.20q gave %v", text, err)
		}
	}
}
