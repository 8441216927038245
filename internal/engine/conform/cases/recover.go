package cases

import (
	"fmt"

	"fabt/internal/work/program"
)

// overrun prepares a message that is twice as long as its receive.
func (r route) overrun(k kind, size int, unexpected bool) *transfer {
	p := k.of(size)
	p.room, p.unexpected = size/2, unexpected
	x := r.prepare(p)
	x.sink.mayHoldAnything(x.landing...)
	return x
}

// overrunEnds waits for either of the outcomes that fi_domain(3) allows.
func (x *transfer) overrunEnds() {
	x.await("a completion of the receive, or a failure of the send", "count(%v) + failures(%v) > 0", x.recv.Op, x.send.Op)
}

// truncated starts afresh each time, since surviving the error has cases of its own.
func truncated(t *trial, k kind, size int, c check) {
	for _, unexpected := range []bool{false, true} {
		x := t.pair(program.Open{Caps: k.class}).overrun(k, size, unexpected)
		x.start()
		x.overrunEnds()
		if !t.branch("count(%v) > 0", x.recv.Op) {
			t.skip("the provider fails an oversized message at the sender alone")
		}
		c(t, x.sample(target))
		t.settle() // closing with the send pending has a case of its own
		t.reset()
	}
}

// afterTruncation sends a second message right behind an oversized one.
func afterTruncation(t *trial, k kind, size int, unexpected bool) {
	r := t.pair(program.Open{Caps: k.class})
	bad, good := r.overrun(k, size, unexpected), r.prepare(k.of(tiny))
	t.situation = bad.String() + ", and a second message right behind it"
	if !unexpected {
		r.to.post(bad.recv, good.recv)
	}
	r.from.post(bad.send, good.send)
	if unexpected {
		t.settle()
		r.to.post(bad.recv, good.recv)
	}
	bad.overrunEnds()
	bad.sink.verify()
	bad.send.ends()
	// A sender that is told of its loss can make up for it.
	good.send.ends()
	if t.branch("%v[0].err == 0 && count(%v) > 0", good.send.Op, bad.recv.Op) {
		t.await("the second message, whose send succeeded, to arrive", "count(%v) > 0", good.recv.Op)
		good.complete()
	} else {
		for _, o := range []*op{bad.recv, good.recv} {
			if !t.branch("count(%v) > 0", o.Op) {
				o.cancel()
				o.ends()
			}
		}
	}
	r.carryOn(k)
}

// carryOn checks that a route works after an error. The endpoint may have to be
// enabled again, and operations may fail for a while first, but none silently.
func (r route) carryOn(k kind) {
	p := k.of(small)
	if k != read {
		p.flags = program.DeliveryComplete
	}
	x := r.prepare(p)
	r.situation = x.send.String() + ", after " + r.situation
	if x.recv != nil {
		r.to.post(x.recv)
	}
	x.send.postBy(program.Retry)
	x.complete()
}

// invalidAccess spoils an RMA, and says how. All that it names is mapped memory, so a
// provider that lets it through does no harm. That takes the caches off: a cached key of cxi is an address.
type invalidAccess func(x *transfer, theirs *region) string

var invalidAccesses = map[string]invalidAccess{
	"bad-key": func(x *transfer, theirs *region) string {
		if x.HasRawKey(theirs.id) {
			x.skip("keys are raw (FI_MR_RAW), and only the provider can make one")
		}
		x.send.KeyMask = 0x5a5a
		return "with a key that was never registered"
	},
	"out-of-range": func(x *transfer, _ *region) string {
		x.send.Remote = []program.Segment{{Offset: x.send.Remote[0].Offset + tiny, Size: x.size}}
		return fmt.Sprintf("that runs %d bytes past the end of the region", tiny)
	},
	"no-access": func(_ *transfer, theirs *region) string {
		theirs.deregister()
		theirs.access ^= program.RemoteRead | program.RemoteWrite
		theirs.register()
		return "of a region registered for " + theirs.access.String() + " alone"
	},
}

// theirs is the region at the target.
func (x *transfer) theirs() *region {
	if x.tx == program.KindRead {
		return x.source
	}
	return x.sink
}

// postInvalid posts a spoiled RMA, which the call itself may refuse.
func (x *transfer) postInvalid(invalidate invalidAccess) {
	how := invalidate(x, x.theirs())
	x.situation = x.send.String() + " " + how
	x.send.postBy(program.Try)
}

// isRefused checks that a spoiled RMA fails, and touches no memory outside the
// region that it may use.
func (x *transfer) isRefused(invalidate invalidAccess) {
	x.postInvalid(invalidate)
	x.await("an error completion", "count(%[1]v) == posted(%[1]v)", x.send.Op)
	x.expect("an error completion", "failures(%[1]v) == posted(%[1]v)", x.send.Op)
	x.settle()
	if x.tx == program.KindWrite && x.send.Remote[0] != x.landing[0] {
		x.sink.mayHoldAnything(x.landing...)
	}
	x.theirs().verify()
}

// orderings says whether RMA must keep its order, which keeps a provider from
// reaching the memory directly.
var orderings = map[string]bool{"unordered": false, "ordered": true}

func refused(t *trial, invalidate invalidAccess, k kind, ordered bool) {
	t.pair(program.Open{Caps: program.RMA, Ordered: ordered}).prepare(k.of(small)).isRefused(invalidate)
}

// afterRefusal leaves the fate of the spoiled RMA to the case before.
func afterRefusal(t *trial, invalidate invalidAccess, k kind) {
	r := t.pair(program.Open{Caps: program.RMA | t.carrier(tagged).class, Ordered: true})
	r.prepare(k.of(small)).postInvalid(invalidate)
	t.settle()
	situation := t.situation
	r.carryOn(k)
	t.situation = situation
	r.back().carryOn(t.carrier(tagged))
}
