package cases

import (
	"fmt"

	"fabt/internal/engine/conform/host"
	"fabt/internal/work/program"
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
	// recvs is nil for RMA.
	sends, recvs *op
	// strays counts the target's entries without an operation, at the start.
	strays int
}

// flood prepares the transfers. It keeps the receive queue from filling, which is a subject of its own.
func (r route) flood(p plan, count int) *flood { return r.floodTo(p, count, r.to.RecvDepth/2) }

// floodTo has at most depth receives pending. Each payload starts one byte after the last.
func (r route) floodTo(p plan, count, depth int) *flood {
	f := &flood{route: r, plan: p, count: count, strays: r.number("strays(%v)", r.to.id)}
	mine, theirs := p.directions()
	content := program.Piece{Segment: program.Segment{Size: p.size + count}, Seed: r.seed()}
	one, call := []program.Segment{{Size: p.size}}, r.call(p)
	// Each has the next tag and data, which must fit.
	call.Times, call.Step, call.Tag, call.Data = count, 1, call.Tag>>1, call.Data>>1
	if p.tx == program.KindRead {
		f.source, f.sink = r.to.allocate(content.Size, theirs, content), r.from.allocate(p.size*count, mine)
		call.Window, call.Remote, call.Step, call.RemoteStep = f.source.id, one, p.size, 1
		f.sends = r.from.newOp(call, f.sink, one...)
	} else {
		f.source, f.sink = r.from.allocate(content.Size, mine, content), r.to.allocate(p.size*count, theirs)
		f.sends = r.from.newOp(call, f.source, one...)
	}
	if p.tx == program.KindWrite {
		f.sends.Window, f.sends.Remote, f.sends.RemoteStep = f.sink.id, one, p.size
	}
	f.sink.content = []program.Piece{{Segment: one[0], Seed: content.Seed, Times: count}}
	r.situation = fmt.Sprintf("%d times %v", count, f.sends)
	f.sends.postBy(program.Later)
	if p.isMessage() {
		f.recvs = r.to.newOp(program.Post{Call: p.rx.Through(program.FormPlain), Tag: call.Tag, Times: count, Step: p.size, Depth: depth}, f.sink, one...)
		f.recvs.postBy(program.Later)
	}
	return f
}

func (f *flood) offerSends() { f.do(program.Offer{Op: f.sends.Op}) }

func (f *flood) offerReceives() {
	if f.recvs != nil {
		f.do(program.Offer{Op: f.recvs.Op})
	}
}

// fillQueue offers sends, so many at a time and with progress, until no more are taken.
func (f *flood) fillQueue(most int) {
	for before := -1; before != f.sends.posted(); f.settle() {
		before = f.sends.posted()
		f.do(program.Offer{Op: f.sends.Op, Most: most})
	}
}

// drain posts the rest as room appears, and accounts for every operation and byte.
func (f *flood) drain() {
	f.from.attend(program.Reading)
	f.to.attend(program.Reading)
	f.drainAll(f)
	f.fence()
}

// stream is one or two series of operations, which may run beside others.
type stream interface {
	// end says when it is over, and what must be offered until then.
	end() (program.Condition, []*op)
	// verify checks what it has moved.
	verify()
}

// drainAll offers every stream until all are over.
func (t *trial) drainAll(streams ...stream) {
	await := program.Await{Want: "each call to return -FI_EAGAIN for a while, or else to complete"}
	var all []*op
	for _, s := range streams {
		until, series := s.end()
		if await.Until != "" {
			await.Until += " && "
		}
		await.Until, all = await.Until+until, append(all, series...)
	}
	for _, o := range all {
		await.Offering = append(await.Offering, o.Op)
	}
	t.do(await, program.Settle{})
	for _, o := range all {
		t.expect("each "+o.String()+" to succeed", "failures(%v) == 0", o.Op)
	}
	for _, s := range streams {
		s.verify()
	}
}

func (f *flood) end() (program.Condition, []*op) {
	until, series := program.If("count(%v) == %d", f.sends.Op, f.count), []*op{f.sends}
	if f.injects() {
		until = program.If("posted(%v) == %d", f.sends.Op, f.count)
	}
	if f.recvs != nil {
		until, series = until+program.If(" && count(%v) == %d", f.recvs.Op, f.count), []*op{f.recvs, f.sends}
	} else if f.data {
		until += program.If(" && strays(%v) >= %d", f.to.id, f.strays+f.count)
	}
	return until, series
}

func (f *flood) verify() {
	if f.data {
		f.expect("each write's data once at the target", "reported(%v, %v) == %d", f.sends.Op, f.to.id, f.count)
	}
	// Nothing tells when an injected write has landed.
	f.do(program.Verify{Buffer: f.sink.id, Content: f.sink.content, Eventually: f.injects() && !f.isMessage()})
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
		filled = filled || f.sends.posted() < overfull
		f.drain()
		r = r.back()
	}
	if !filled {
		t.neverFull("transmit")
	}
}

// exhaustInject overwrites the payloads once they are taken, while many still wait.
func exhaustInject(t *trial, k kind) {
	r := t.pair(program.Open{Caps: k.class})
	if r.from.InjectSize == 0 {
		t.skip("inject_size is 0")
	}
	f := r.flood(k.of(min(r.from.InjectSize, 4096)).through(program.FormInject), overfull)
	t.situation += " without progress"
	f.offerReceives()
	f.offerSends()
	taken := f.sends.posted()
	if taken == overfull {
		t.neverFull("transmit")
	}
	t.branch("posted(%v) >= %d", f.sends.Op, taken)
	f.source.store(t.seed(), program.Segment{Size: taken})
	f.drain()
}

func exhaustReceive(t *trial, k kind) {
	const step = 100
	f := t.pair(program.Open{Caps: k.class}).floodTo(k.of(tiny), overfull, 0)
	t.situation += ", after as many receives as would be taken"
	f.offerReceives()
	if f.recvs.posted() == overfull {
		t.neverFull("receive")
	}
	// Sending in step with the receives keeps the other queues out of it.
	for done := step; done <= f.count; done += step {
		t.do(program.Offer{Op: f.sends.Op, Most: step, Insist: true}, program.Await{
			Until: program.If("count(%v) >= %d", f.recvs.Op, done), Want: "every posted receive to take its message", Offering: []program.Op{f.recvs.Op},
		})
	}
	f.drain()
}

func exhaustCQ(t *trial, k kind) {
	r := t.pair(program.Open{Caps: k.class, CQSize: smallCQ})
	for _, size := range []int{tiny, medium} {
		f := r.flood(k.of(size), 25*smallCQ)
		t.situation += fmt.Sprintf(", with completion queues of %d entries that nobody empties", smallCQ)
		r.from.attend(program.ProgressOnly)
		r.to.attend(program.ProgressOnly)
		f.offerReceives()
		f.fillQueue(0)
		f.drain()
	}
}

func exhaustCQWithErrors(t *trial) {
	r := t.pair(program.Open{Caps: t.carrier(tagged).class, CQSize: smallCQ})
	f := r.flood(t.carrier(tagged).of(tiny), 8*smallCQ)
	f.offerReceives()
	t.situation = fmt.Sprintf("fi_cancel of %d receives, with a completion queue of %d entries", f.recvs.posted(), smallCQ)
	f.recvs.cancel()
	t.await("a completion of each", "count(%[1]v) == posted(%[1]v)", f.recvs.Op)
	t.expect("an FI_ECANCELED completion of each", "cancelled(%[1]v) == posted(%[1]v)", f.recvs.Op)
	r.fence()
}

func exhaustUnexpected(t *trial, k kind, size int) {
	r := t.pair(program.Open{Caps: k.class})
	f := r.flood(k.of(size), min(overfull, floodBytes/size))
	t.situation += ", before any receive is posted"
	// A few at a time, so that the transmit queue fills only if the target pushes back.
	f.fillQueue(100)
	f.drain()
}

// exhaustShort floods an endpoint whose queues are short, by each protocol, before it posts a receive.
func exhaustShort(t *trial, k kind) {
	const queueSize = 16
	r := t.pair(program.Open{Caps: k.class, QueueSize: queueSize})
	for _, size := range protocolSizes {
		f := r.flood(k.of(size), min(4*queueSize, floodBytes/size))
		t.situation += fmt.Sprintf(", before any receive is posted, with transmit and receive queues of %d", queueSize)
		f.fillQueue(0)
		f.drain()
	}
}

// matchBehind sends a message whose receive is posted after a few that have none, as MPI programs do.
// A provider may hold it up. One that lets it pass short messages is expected to let it pass long ones.
func matchBehind(t *trial) {
	const waiting = 8
	r := t.pair(program.Open{Caps: program.Tagged})
	for i, size := range protocolSizes {
		f, x := r.flood(tagged.of(size), waiting), r.prepare(tagged.of(small))
		x.send.Tag, x.recv.Tag = f.sends.Tag+waiting, f.sends.Tag+waiting
		t.situation += ", which wait for their receives while a later message has one"
		f.fillQueue(0)
		r.to.post(x.recv)
		x.send.offer()
		passes := t.branch("posted(%v) == 1", x.send.Op) && (i > 0 || x.recv.endsSoon())
		if passes {
			x.recv.succeeds()
		}
		f.drain()
		t.do(program.Offer{Op: x.send.Op, Insist: true})
		x.complete()
		if !passes {
			t.cannotCheck(fmt.Sprintf("a message behind waiting ones of %d bytes or more", size), "the provider holds it up")
			return
		}
	}
}

// endsSoon gives the operation a few dozen rounds to complete.
func (o *op) endsSoon() bool {
	for i := 0; i < 10 && o.count() == 0; i++ {
		o.port.t.settle()
	}
	return o.port.t.branch("count(%v) > 0", o.Op)
}
