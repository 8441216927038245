package transfer

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// bench is both sides of a session over real libfabric, stepped in turn by one
// goroutine. A test may lower the provider's limits to take other paths.
type bench struct {
	t        *testing.T
	reports  chan report
	get, put *worker
	address  []byte
	// modes apply to the server's sessions.
	modes   work.Modes
	endings map[*worker]*ending
}

func newBench(t *testing.T, limit func(*fabric.Info)) *bench {
	t.Helper()
	config := &Config{Options: lifecycle.Options{Provider: "tcp", Iface: "lo", StallTimeout: time.Minute}}
	info, err := choose(config, nil)
	if err != nil {
		t.Fatal(err)
	}
	limit(info)
	b := &bench{t: t, reports: make(chan report, 64)}
	for _, w := range []**worker{&b.get, &b.put} {
		*w = &worker{config: config, reports: b.reports, idler: &idler{epoll: -1, event: -1}}
		(*w).domain, err = fabric.Open(info)
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(b.close)
	b.add(b.get, &listener{})
	b.until(func() bool { return b.address != nil })
	return b
}

func (b *bench) close() {
	b.get.command(abort)
	b.put.command(abort)
	b.until(func() bool { return len(b.get.tasks)+len(b.put.tasks) == 0 })
	for _, w := range []*worker{b.get, b.put} {
		if err := w.domain.Close(); err != nil {
			b.t.Error(err)
		}
	}
	if n := fabric.OpenHandles(); n != 0 {
		b.t.Errorf("%d handles leaked", n)
	}
}

func (b *bench) add(w *worker, t task) {
	w.tick()
	t.open(w)
	w.tasks = append(w.tasks, t)
}

// until steps both sides, and plays the part of the two processes.
func (b *bench) until(done func() bool) {
	for deadline := clock() + 2*time.Minute; !done(); {
		if b.get.tick() > deadline || b.put.tick() > deadline {
			b.t.Fatal("no end in sight")
		}
		b.get.round()
		b.put.round()
		for len(b.reports) > 0 {
			switch r := <-b.reports; {
			case r.err != nil:
				b.t.Fatal(r.err)
			case r.address != nil:
				b.address = r.address
			case r.hello != nil:
				b.add(b.get, serverSession(*r.hello, 0, b.modes))
			case r.ended != nil:
				b.endings[r.from] = r.ended
			}
		}
	}
}

func (b *bench) start(w work.Spec, extended, reregister bool) *session {
	b.modes, b.endings = 0, map[*worker]*ending{}
	if reregister {
		b.modes = work.Reregister
	}
	w.Modes |= b.modes
	s := &session{
		hello:       wire.Initial{Sessions: 1, Extended: extended, Spec: w.WithDefaults()},
		peerAddress: b.address, classicOnly: true,
	}
	b.add(b.put, s)
	return s
}

// finish runs the session to a clean end, and returns the initiator's counts.
func (b *bench) finish(w work.Spec) counts {
	b.t.Helper()
	b.until(func() bool { return len(b.endings) == 2 })
	get, put := b.endings[b.get], b.endings[b.put]
	if get.err != nil || put.err != nil || get.meter.bytes != w.Bytes || put.meter.bytes != w.Bytes {
		b.t.Fatalf("%+v: get moved %d bytes (%v), put %d (%v)", w, get.meter.bytes, get.err, put.meter.bytes, put.err)
	}
	if w.Op == work.Read {
		return get.meter.counts
	}
	return put.meter.counts
}

func asOffered(*fabric.Info) {}

var limits = map[string]func(*fabric.Info){
	"as offered":     asOffered,
	"no scatter":     func(i *fabric.Info) { i.RemoteSegments = 1 },
	"uneven vectors": func(i *fabric.Info) { i.LocalSegments, i.RemoteSegments, i.ReceiveSegments = 2, 3, 3 },
	"no shortcuts":   func(i *fabric.Info) { i.Order, i.CQDataSize, i.InjectSize = fabric.SendAfterSend, 0, 0 },
	"small limits":   func(i *fabric.Info) { i.MaxMessage, i.TxSize, i.RxSize = 1000, 3, 70 },
}

func TestRandomWorkloadsUnderEachProviderLimit(t *testing.T) {
	for name, limit := range limits {
		t.Run(name, func(t *testing.T) {
			b, r := newBench(t, limit), rand.New(rand.NewPCG(uint64(len(name)), 1))
			for range 12 {
				w := randomSpec(r)
				w.Bytes = 1 + w.Bytes%(200*max(w.Size, 100)+1)%(4<<20)
				b.start(w, true, r.IntN(3) == 0)
				b.finish(w)
				w.Op, w.Size = []work.Op{work.Send, work.Tagged}[r.IntN(2)], int64(min(uint64(w.Size), b.put.domain.Info.MaxMessage))
				w.Bytes = min(w.Bytes, 200*messageSize(w))
				b.start(w, true, r.IntN(3) == 0)
				b.finish(w)
			}
			for _, op := range []work.Op{work.Write, work.Send} {
				partlyFilled := work.Spec{Op: op, Latency: true, Bytes: 21}
				b.start(partlyFilled, true, false)
				b.finish(partlyFilled)
			}
		})
	}
}

func TestOperationsHaveTheSegmentsThatWereAskedFor(t *testing.T) {
	for _, c := range []struct {
		limit string
		spec  work.Spec
		want  counts
	}{
		{"as offered", work.Spec{Bytes: 12000}, counts{100, 400, 400}},
		{"as offered", work.Spec{Bytes: 12000, Op: work.Read}, counts{100, 400, 400}},
		{"as offered", work.Spec{Bytes: 12000, Modes: work.Contiguous}, counts{400, 400, 400}},
		{"as offered", work.Spec{Bytes: 10 << 16, Size: 1 << 16}, counts{10, 40, 40}},
		{"as offered", work.Spec{Bytes: 641, Size: 64, Modes: work.Contiguous}, counts{11, 11, 11}},
		{"as offered", work.Spec{Bytes: 10, Size: 1}, counts{10, 10, 10}},
		{"as offered", work.Spec{Bytes: 12000, Op: work.Send}, counts{100, 400, 0}},
		{"as offered", work.Spec{Bytes: 641, Size: 64, Op: work.Tagged, Modes: work.Contiguous}, counts{11, 11, 0}},
		{"no scatter", work.Spec{Bytes: 10 << 16, Size: 1 << 16}, counts{10, 40, 10}},
		{"small limits", work.Spec{Bytes: 25000, Size: 2500, Modes: work.Contiguous}, counts{30, 30, 30}},
	} {
		t.Run(fmt.Sprintf("%s %+v", c.limit, c.want), func(t *testing.T) {
			b := newBench(t, limits[c.limit])
			b.start(c.spec, true, false)
			if got := b.finish(c.spec); got != c.want {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestWithoutTheExtensionBothSidesRunTheClassicExchange(t *testing.T) {
	b := newBench(t, asOffered)
	s := b.start(work.Spec{}, false, false)
	b.finish(classicSpec)
	if s.initiator.flags != fabric.DeliveryComplete || s.initiator.ordered {
		t.Error("the classic writes are not delivery-complete")
	}
}

func TestTheDataPathAllocatesNothing(t *testing.T) {
	for name, w := range map[string]work.Spec{
		"classic": {}, "read": {Op: work.Read}, "sized": {Size: 4096}, "injected": {Size: 64, Modes: work.Contiguous}, "latency": {Latency: true},
		"send": {Op: work.Send, Size: 4096}, "tagged": {Op: work.Tagged, Size: 64, Modes: work.Contiguous}, "ping-pong": {Op: work.Send, Latency: true},
	} {
		for _, reregister := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", reregister), func(t *testing.T) {
				b := newBench(t, asOffered)
				w.Duration = time.Hour
				s := b.start(w, true, reregister)
				b.until(func() bool { return s.meter.bytes > 0 })
				const operations = 2000
				goal := s.meter.bytes + operations*cmp.Or(s.spec().Size, classicCycle)
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				b.until(func() bool { return s.meter.bytes > goal })
				runtime.ReadMemStats(&after)
				// The runtime's own goroutines may allocate a little meanwhile.
				if n := after.Mallocs - before.Mallocs; n > 3 {
					t.Errorf("%d allocations in %d operations", n, operations)
				}
			})
		}
	}
}

func TestLayoutsCoverTheSizeAndKeepGuardsApart(t *testing.T) {
	for _, size := range []int{1, 2, 3, 4, 5, 63, 4095, 4096, 65537, work.MaxSize} {
		for segments := 1; segments <= 8; segments++ {
			l, total, end := newLayout(work.Spec{Size: int64(size), Depth: 2}, segments, segments%2 == 0), 0, -guardSize
			l.place(func(offset, size int) {
				if size < 1 || offset < end+2*guardSize {
					t.Errorf("%v: %d bytes at %d, after %d", l, size, offset, end)
				}
				total, end = total+size, offset+size
			})
			if total != 2*size || len(l.cycle) > segments {
				t.Errorf("size %d in %d segments: %v", size, segments, l)
			}
		}
	}
	for n := range guardSize {
		if sourceGuard[n] == sinkGuard[n] {
			t.Errorf("the guards agree in byte %d", n)
		}
	}
}

func TestOnlySteadyGrowthIsALeak(t *testing.T) {
	for name, c := range map[string]struct {
		at   func(n int64) int64
		grew bool
	}{
		"flat":         {func(int64) int64 { return 100 }, false},
		"noisy":        {func(n int64) int64 { return 100 + n*n%7*n }, false},
		"warming up":   {func(n int64) int64 { return min(n, 20) * 50 }, false},
		"one step":     {func(n int64) int64 { return n / 60 * 500 }, false},
		"slight":       {func(n int64) int64 { return n / 10 }, false},
		"steady":       {func(n int64) int64 { return n }, true},
		"steady noise": {func(n int64) int64 { return n + n%3*40 }, true},
	} {
		var samples []int64
		for n := range int64(100) {
			samples = append(samples, c.at(n))
		}
		if _, _, grew := steadyGrowth(samples, 10); grew != c.grew {
			t.Errorf("%s: grew = %t", name, grew)
		}
		if _, _, grew := steadyGrowth(thin(slices.Clone(samples)), 10); grew != c.grew {
			t.Errorf("%s, thinned: grew = %t", name, grew)
		}
	}
}

func TestRatesLeaveOutTheWarmUp(t *testing.T) {
	var m meter
	m.begin(work.Spec{Duration: 10 * time.Second}, time.Second)
	m.record(1, 1500*time.Millisecond)
	m.record(10, 2*time.Second)
	m.record(9010, 11*time.Second)
	var sum tally
	sum.add(&ending{meter: m, spec: work.Spec{Size: 10, Modes: work.Contiguous}})
	if stats := sum.stats(nil); stats.BytesPerSecond != 1000 || stats.OpsPerSecond != 100 {
		t.Errorf("got %+v", stats)
	}
}

func TestSharesAreOverOneWindow(t *testing.T) {
	var sum tally
	// Three sessions that take turns, each at 1,000 bytes a second.
	for n, seed := range []uint64{9, 7, 9} {
		e, start := ending{spec: work.Spec{Bytes: 10000, Seed: seed, Modes: work.Contiguous}}, time.Duration(n)*10*time.Second
		e.meter.begin(e.spec, start)
		e.meter.record(1000, start+time.Second)
		e.meter.record(10000, start+10*time.Second)
		sum.add(&e)
		if n == 0 && sum.shares() != nil {
			t.Errorf("one client has the shares %+v", sum.shares())
		}
	}
	sum.add(&ending{spec: work.Spec{Seed: 1, Soak: true}})
	sum.add(&ending{spec: work.Spec{Seed: 2}, refused: true})
	want := []result.Share{{Seed: 7, Bytes: 10000, BytesPerSecond: 9000.0 / 29}, {Seed: 9, Bytes: 20000, BytesPerSecond: 18000.0 / 29}}
	if got, total := sum.shares(), sum.stats(nil).BytesPerSecond; !slices.Equal(got, want) || total != 27000.0/29 {
		t.Errorf("got %+v of %v", got, total)
	}
}

func TestLatencyUsesRemoteCQDataOnlyWhereAllOfItWorks(t *testing.T) {
	for quirks, want := range map[fabric.Quirks]bool{{}: true, {NoWriteData: true}: false, {NoInjectWriteData: true}: false} {
		info := &fabric.Info{CQDataSize: 4, MaxMessage: 1 << 20, Quirks: quirks}
		if _, got := shortcuts(info, work.Spec{Latency: true, Size: 8}); got != want {
			t.Errorf("%+v: write data = %t", quirks, got)
		}
	}
}

func TestAnErrorCompletionShowsTheProvidersOwnCode(t *testing.T) {
	code := fabric.Errno(syscall.EIO)
	for own, end := range map[int]string{0: "(5)", -5: "(5)", 12: "(5), provider's code 12"} {
		err := new(link).settleError(&fabric.CompletionError{Code: code, ProviderError: fabric.ProviderError{ProviderCode: own}})
		if !strings.HasSuffix(err.Error(), end) || lifecycle.CauseOf(err) != result.PeerLost {
			t.Errorf("prov_errno %d: got %s: %v", own, lifecycle.CauseOf(err), err)
		}
	}
}
