package rendezvous

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

const patience = 30 * time.Second

var testSecret = []byte("a secret for tests")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func closing[T io.Closer](t testing.TB, c T) T {
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func next[T any](t testing.TB, c <-chan T) T {
	t.Helper()
	select {
	case v, ok := <-c:
		if !ok {
			t.Fatal("the channel was closed")
		}
		return v
	case <-time.After(patience):
		t.Fatal("no message came")
	}
	panic("unreachable")
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

// roundTrip passes text to the hub and back, and returns the link's peer name.
func roundTrip(t testing.TB, hub Hub, link Link, text string) string {
	t.Helper()
	link.Send([]byte(text))
	m := next(t, hub.Messages())
	if string(m.Data) != text {
		t.Fatalf("the hub got %.40q, want %.40q", m.Data, text)
	}
	hub.Send(m.Peer, []byte("re "+text))
	if got := next(t, link.Messages()); string(got) != "re "+text {
		t.Fatalf("the link got %.40q, want the answer to %.40q", got, text)
	}
	return m.Peer
}

func mailDir(t testing.TB) string { return filepath.Join(t.TempDir(), "run", "mail") }

var transports = map[string]func(testing.TB) (Hub, func() Link){
	"memory": func(t testing.TB) (Hub, func() Link) {
		hub := closing(t, NewMemory())
		return hub, func() Link { return closing(t, hub.Link()) }
	},
	"dir": func(t testing.TB) (Hub, func() Link) {
		dir := mailDir(t)
		return closing(t, must(ListenDir(dir))), func() Link { return closing(t, must(DialDir(dir))) }
	},
	"tcp": func(t testing.TB) (Hub, func() Link) {
		hub := closing(t, must(ListenTCP("127.0.0.1:0", testSecret)))
		return hub, func() Link { return closing(t, DialTCP(hub.Addr().String(), testSecret)) }
	},
	"merged": func(t testing.TB) (Hub, func() Link) {
		hubs, n := []*Memory{NewMemory(), NewMemory()}, 0
		return closing(t, Merge(hubs[0], hubs[1])), func() Link { n++; return closing(t, hubs[n%2].Link()) }
	},
}

func eachTransport(t *testing.T, test func(t *testing.T, hub Hub, dial func() Link)) {
	t.Parallel()
	for name, open := range transports {
		t.Run(name, func(t *testing.T) {
			hub, dial := open(t)
			test(t, hub, dial)
		})
	}
}

func TestEachLinkGetsItsOwnAnswers(t *testing.T) {
	eachTransport(t, func(t *testing.T, hub Hub, dial func() Link) {
		hub.Send("nobody", []byte("dropped"))
		peers := map[string]bool{}
		for i, text := range []string{"one", "", string(bytes.Repeat([]byte("x"), 1<<20))} {
			link := dial()
			peers[roundTrip(t, hub, link, text)] = true
			peers[roundTrip(t, hub, link, "again")] = true
			if len(peers) != i+1 {
				t.Fatalf("%d links have %d peer names", i+1, len(peers))
			}
			eventually(t, "the link is up", func() bool { return link.Err() == nil })
		}
	})
}

func TestTheNewestArrivesAndNeverAnOlderAfterIt(t *testing.T) {
	const last = 2000
	eachTransport(t, func(t *testing.T, hub Hub, dial func() Link) {
		link := dial()
		peer := roundTrip(t, hub, link, "hello")
		for i := 1; i <= last; i++ {
			link.Send(fmt.Append(nil, i))
			hub.Send(peer, fmt.Append(nil, i))
		}
		for _, receive := range []func() []byte{
			func() []byte { return next(t, hub.Messages()).Data },
			func() []byte { return next(t, link.Messages()) },
		} {
			for seen := 0; seen < last; {
				n := must(strconv.Atoi(string(receive())))
				if n < seen {
					t.Fatalf("message %d came after %d", n, seen)
				}
				seen = n
			}
		}
	})
}

func TestCloseDeliversWhatIsWaiting(t *testing.T) {
	eachTransport(t, func(t *testing.T, hub Hub, dial func() Link) {
		brief := dial()
		brief.Send([]byte("goodbye"))
		if err := brief.Close(); err != nil {
			t.Fatal(err)
		}
		if got := next(t, hub.Messages()).Data; string(got) != "goodbye" {
			t.Fatalf("the hub got %q", got)
		}
		link := dial()
		hub.Send(roundTrip(t, hub, link, "hello"), []byte("verdict"))
		if err := hub.Close(); err != nil {
			t.Fatal(err)
		}
		if got := next(t, link.Messages()); string(got) != "verdict" {
			t.Fatalf("the link got %q", got)
		}
	})
}

func BenchmarkRoundTrip(b *testing.B) {
	for name, open := range transports {
		b.Run(name, func(b *testing.B) {
			hub, dial := open(b)
			link := dial()
			for i := 0; b.Loop(); i++ {
				roundTrip(b, hub, link, strconv.Itoa(i))
			}
		})
	}
}
