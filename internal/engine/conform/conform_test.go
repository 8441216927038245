package conform

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
	"fabt/internal/work/catalog"
)

func configFor(name string) Config {
	c, _ := catalog.Find(name)
	return Config{Case: c, Log: io.Discard, Options: lifecycle.Options{Provider: "sockets", Iface: "lo", StallTimeout: 10 * time.Second, JoinTimeout: time.Minute}}
}

// serving starts the target's side, and returns its address and its outcome to come.
func serving(ctx context.Context, t *testing.T, config Config) (string, <-chan result.Outcome) {
	t.Helper()
	published, ended := make(chan string, 1), make(chan result.Outcome, 1)
	go func() { ended <- Serve(ctx, config, func(address string) error { published <- address; return nil }) }()
	select {
	case address := <-published:
		return address, ended
	case o := <-ended:
		if len(published) == 0 {
			t.Fatalf("no address: %+v", o)
		}
		ended <- o
		return <-published, ended
	}
}

func wantCause(t *testing.T, o result.Outcome, cause result.Cause, text string) {
	t.Helper()
	if o.Result != result.Fail || o.Cause != cause || !strings.Contains(o.Detail, text) {
		t.Errorf("want %s with %q, got %+v", cause, text, o)
	}
}

func dial(t *testing.T, address string) (net.Conn, string) {
	t.Helper()
	where, token, err := parseAddress(address)
	if err != nil || !where.Addr().IsLoopback() {
		t.Fatalf("%q is not on loopback: %v", address, err)
	}
	conn, err := net.Dial("tcp", where.String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn, token
}

func TestStrangersDoNotDisturbACase(t *testing.T) {
	config := configFor("cancel/tagged/once")
	address, served := serving(t.Context(), t, config)
	_, token := dial(t, address) // it stays silent
	stale := strings.Replace(address, token, strings.Repeat("A", len(token)), 1)
	wantCause(t, Direct(t.Context(), config, stale), result.PeerLost, "may be stale")
	for _, o := range []result.Outcome{Direct(t.Context(), config, address), <-served} {
		if o.Result != result.OK || o.Provider != "sockets" || o.Libfabric == "" {
			t.Errorf("got %+v", o)
		}
	}
}

func TestBothSidesMustRunTheSameCase(t *testing.T) {
	address, served := serving(t.Context(), t, configFor("cancel/tagged/once"))
	wantCause(t, Direct(t.Context(), configFor("cancel/msg/once"), address), result.Setup, `runs case "cancel/tagged/once"`)
	wantCause(t, <-served, result.Setup, `runs "cancel/msg/once"`)
}

func TestAVanishedCounterpartIsPeerLost(t *testing.T) {
	address, served := serving(t.Context(), t, configFor("cancel/msg/once"))
	conn, token := dial(t, address)
	if _, err := io.WriteString(conn, token); errors.Join(err, conn.Close()) != nil {
		t.Fatal(err)
	}
	wantCause(t, <-served, result.PeerLost, "closed the connection")
}

func TestEveryWaitEnds(t *testing.T) {
	config := configFor("cancel/msg/once")
	config.JoinTimeout = time.Millisecond
	_, served := serving(t.Context(), t, config)
	wantCause(t, <-served, result.Timeout, "no fabtput joined")

	ctx, cancel := context.WithCancel(t.Context())
	_, served = serving(ctx, t, configFor("cancel/msg/once"))
	cancel()
	wantCause(t, <-served, result.Cancelled, "")
}

func TestABadAddressIsRefused(t *testing.T) {
	for _, address := range []string{"", "02:00:7f", "case/", "case/127.0.0.1:1", "case/localhost:1/T", "127.0.0.1:1/T"} {
		wantCause(t, Direct(t.Context(), configFor("cancel/msg/once"), address), result.Setup, "is not an address")
	}
}

func TestACallThatDoesNotReturnIsAHang(t *testing.T) {
	p := &process{Config: Config{Options: lifecycle.Options{StallTimeout: 2 * tick}}}
	p.current.Store(&call{name: "fi_close"})
	wantCause(t, p.watch(t.Context(), nil), result.Hang, "expected fi_close to return; observed it block")
	p.current.Store(&call{name: "fi_send", allowance: tick})
	wantCause(t, p.watch(t.Context(), nil), result.Hang, "observed it block for "+(3*tick).String())

	p.StallTimeout = 10 * time.Second
	p.current.Store(&call{name: "fi_recv", brief: true})
	go func() {
		for t.Context().Err() == nil {
			lifecycle.CPUTime()
		}
	}()
	wantCause(t, p.watch(t.Context(), nil), result.Hang, "expected fi_recv to return; observed it ")
}

func TestACaseThatGetsFurtherSaysSo(t *testing.T) {
	ended := make(chan result.Outcome, 1)
	p := &process{Config: Config{Options: lifecycle.Options{StallTimeout: time.Minute}}}
	p.Advanced = func(count int64) { ended <- result.Outcome{Bytes: count} }
	p.advances.Store(7)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if o := p.watch(ctx, ended); o.Bytes < 7 {
		t.Errorf("got %+v", o)
	}
}
