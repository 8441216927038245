package conform

import (
	"fmt"
	"slices"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

const (
	// overfull is more than a transmit or receive queue holds.
	overfull = host.QueueDepth + 476
	// smallCQ is the size of a completion queue that is meant to fill.
	smallCQ = 8
	// floodBytes bounds a flood of large messages.
	floodBytes = 6 << 20
)

// flood is many transfers of one size.
type flood struct {
	route
	plan
	count        int
	source, sink *region
	sends, recvs []*op
	// unsent and unposted have not been taken yet.
	unsent, unposted []*op
	logged           int
	// depth keeps the receive queue from filling, where that is not the subject.
	depth int
}

// flood prepares the transfers. Each payload starts one byte after the last.
func (r route) flood(p plan, count int) *flood {
	f := &flood{route: r, plan: p, count: count, logged: len(r.to.log), depth: r.to.RecvDepth / 2}
	near, far := p.directions()
	content := r.bytes(p.size + count)
	if p.tx == fabric.OpRead {
		f.source, f.sink = r.to.allocate(len(content), far, content), r.from.allocate(p.size*count, near, nil)
	} else {
		f.source, f.sink = r.from.allocate(len(content), near, content), r.to.allocate(p.size*count, far, nil)
	}
	for i := range count {
		from, to := host.Segment{Offset: i, Size: p.size}, host.Segment{Offset: i * p.size, Size: p.size}
		f.sink.receives(content[i:][:p.size], to)
		f.add(from, to)
	}
	f.unsent, f.unposted = f.sends, f.recvs
	r.situation = fmt.Sprintf("%d times %v", count, f.sends[0])
	return f
}

func (f *flood) add(from, to host.Segment) {
	call := f.call(f.plan)
	send := f.from.newOp(call, f.source, from)
	switch f.tx {
	case fabric.OpRead:
		send.Region, send.Local = f.sink.id, []host.Segment{to}
		send.Window, send.Remote = f.source.Window, []host.Segment{from}
	case fabric.OpWrite:
		send.Window, send.Remote = f.sink.Window, []host.Segment{to}
	default:
		f.recvs = append(f.recvs, f.to.newOp(fabric.Call{Kind: f.rx, Peer: fabric.AnyAddr, Tag: call.Tag}, f.sink, to))
	}
	f.sends = append(f.sends, send)
}

func (f *flood) offerSends() { f.unsent = f.from.offer(f.unsent) }

// offerReceives keeps at most f.depth receives pending.
func (f *flood) offerReceives() {
	pending := len(f.recvs) - len(f.unposted) - (len(f.to.log) - f.logged)
	f.unposted = f.to.offerSome(f.unposted, f.depth-pending)
}

// offerSome is offer for no more than the first n operations.
func (p *port) offerSome(ops []*op, n int) []*op {
	n = max(0, min(n, len(ops)))
	return ops[n-len(p.offer(ops[:n])):]
}

// fillQueue offers sends, with progress, until no more are taken.
func (f *flood) fillQueue() {
	for left := -1; left != len(f.unsent); f.settle() {
		left = len(f.unsent)
		f.offerSends()
	}
}

// tally counts the completions at each end, and how many are due in all.
func (f *flood) tally() (sent, arrived, due int) {
	for _, o := range f.sends {
		sent += len(o.entries)
	}
	if !f.injects() {
		due = f.count
	}
	if f.isMessage() || f.data {
		arrived, due = len(f.to.log)-f.logged, due+f.count
	}
	return sent, arrived, due
}

// drain posts the rest as room appears, and accounts for every operation and byte.
func (f *flood) drain() {
	f.from.pollMode, f.to.pollMode = host.Reading, host.Reading
	finished := f.within(f.patience, func() bool {
		f.offerReceives()
		f.offerSends()
		sent, arrived, due := f.tally()
		return sent+arrived >= due
	})
	if !finished {
		sent, arrived, _ := f.tally()
		f.fail(result.Hang, "each call to return -FI_EAGAIN for a while, or else to complete", fmt.Sprintf(
			"%d calls return 0, %d completions at the initiator and %d at the target, then nothing for %v%s",
			f.count-len(f.unsent), sent, arrived, f.patience, f.unexpectedEntries()))
	}
	f.settle()
	if f.injects() {
		f.sends = nil
	}
	for _, o := range slices.Concat(f.sends, f.recvs) {
		o.once()
		if o.failed() {
			o.succeeds()
		}
	}
	if f.data {
		f.checkData()
	}
	f.sink.verify()
	f.fence()
}

// checkData matches the target's completions to the writes, in any order.
func (f *flood) checkData() {
	due := map[uint64]int{}
	for _, o := range f.sends {
		due[o.Call.Data]++
	}
	for _, e := range f.to.log[f.logged:] {
		due[e.Data]--
		f.expect(e.Code == 0 && due[e.Data] >= 0, "each write's data once at the target", "data %#x in %v", e.Data, e)
	}
}

// neverFull notes that a queue took all that it was offered.
func (t *trial) neverFull(queue string) {
	t.cannotCheck("a full "+queue+" queue", fmt.Sprintf("the provider took all %d operations", overfull))
}

func exhaustTransmit(t *trial, k kind) {
	r, filled := t.mixed(k.class), false
	for _, size := range []int{tiny, 4099} {
		f := r.flood(k.of(size), overfull)
		t.situation += " without progress"
		f.offerReceives()
		f.offerSends()
		filled = filled || len(f.unsent) > 0
		f.drain()
		r = r.back()
	}
	if !filled {
		t.neverFull("transmit")
	}
}

// exhaustInject overwrites the payloads once they are taken, while many still wait.
func exhaustInject(t *trial, k kind) {
	r := t.pair(host.Spec{Caps: k.class})
	if r.from.InjectSize == 0 {
		t.skip("inject_size is 0")
	}
	f := r.flood(k.of(min(r.from.InjectSize, 4096)).through(fabric.FormInject), overfull)
	t.situation += " without progress"
	f.offerReceives()
	f.offerSends()
	if len(f.unsent) == 0 {
		t.neverFull("transmit")
	}
	f.source.store(0, make([]byte, f.count-len(f.unsent)))
	f.drain()
}

func exhaustReceive(t *trial, k kind) {
	r := t.pair(host.Spec{Caps: k.class})
	f := r.flood(k.of(tiny), overfull)
	f.depth = f.count
	t.situation += ", after as many receives as would be taken"
	f.offerReceives()
	if len(f.unposted) == 0 {
		t.neverFull("receive")
	}
	// Sending in step with the receives keeps the other queues out of it.
	for done := 0; done < f.count; done += 100 {
		f.offerReceives()
		r.from.post(f.unsent[:100]...)
		f.unsent = f.unsent[100:]
		t.await("every posted receive to take its message", func() bool {
			f.offerReceives()
			return f.recvs[done+99].done()
		})
	}
	f.drain()
}

func exhaustCQ(t *trial, k kind) {
	r := t.pair(host.Spec{Caps: k.class, CQSize: smallCQ})
	for _, size := range []int{tiny, medium} {
		f := r.flood(k.of(size), 25*smallCQ)
		t.situation += fmt.Sprintf(", with completion queues of %d entries that nobody empties", smallCQ)
		r.from.pollMode, r.to.pollMode = host.ProgressOnly, host.ProgressOnly
		f.offerReceives()
		f.fillQueue()
		f.drain()
	}
}

func exhaustCQWithErrors(t *trial) {
	r := t.pair(host.Spec{Caps: t.carrier(tagged).class, CQSize: smallCQ})
	f := r.flood(t.carrier(tagged).of(tiny), 8*smallCQ)
	f.offerReceives()
	posted := f.recvs[:f.count-len(f.unposted)]
	t.situation = fmt.Sprintf("fi_cancel of %d receives, with a completion queue of %d entries", len(posted), smallCQ)
	for _, o := range posted {
		o.cancel()
	}
	for _, o := range posted {
		t.expect(o.ends().Code == fabric.ErrCanceled, "an FI_ECANCELED completion", "%v", o.entries)
	}
	r.fence()
	for _, o := range posted {
		o.once()
	}
}

func exhaustUnexpected(t *trial, k kind, size int) {
	r := t.pair(host.Spec{Caps: k.class})
	f := r.flood(k.of(size), min(overfull, floodBytes/size))
	t.situation += ", before any receive is posted"
	// A few at a time, so that the transmit queue fills only if the target pushes back.
	for left := -1; left != len(f.unsent); t.settle() {
		left = len(f.unsent)
		f.unsent = r.from.offerSome(f.unsent, 100)
	}
	f.drain()
}
