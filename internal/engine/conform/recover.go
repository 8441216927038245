package conform

import (
	"fmt"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
)

// overrun prepares a message that is twice as long as its receive.
func (r route) overrun(k kind, size int, unexpected bool) *transfer {
	p := k.of(size)
	p.room, p.unexpected = size/2, unexpected
	x := r.prepare(p)
	x.sink.loose, r.ledger.provoked = x.landing, true
	return x
}

// overrunEnds waits for either of the outcomes that fi_domain(3) allows.
func (x *transfer) overrunEnds() {
	x.await("a completion of the receive, or a failure of the send", func() bool { return x.recv.done() || x.send.failed() })
}

// truncated starts afresh each time, since surviving the error has cases of its own.
func truncated(t *trial, k kind, size int, c check) {
	for _, unexpected := range []bool{false, true} {
		x := t.pair(host.Spec{Caps: k.class}).overrun(k, size, unexpected)
		x.start()
		x.overrunEnds()
		if !x.recv.done() {
			t.skip("the provider fails an oversized message at the sender alone")
		}
		c(t, x.sample(target))
		t.settle() // closing with the send pending has a case of its own
		t.reset()
	}
}

// afterTruncation sends a second message right behind an oversized one.
func afterTruncation(t *trial, k kind, size int, unexpected bool) {
	r := t.pair(host.Spec{Caps: k.class})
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
	if good.send.ends().Code == 0 && bad.recv.done() {
		t.await("the second message, whose send succeeded, to arrive", good.recv.done)
		good.complete()
	} else {
		for _, o := range []*op{bad.recv, good.recv} {
			if !o.done() {
				o.cancel()
				o.ends()
			}
		}
	}
	r.carryOn(k)
}

// carryOn checks that a route works after an error. The endpoint may have to be
// enabled again, and operations may fail for a while first, but none silently. The
// while is a time as well as a count: rxm looks for lost connections every 10 ms.
func (r route) carryOn(k kind) {
	const attempts = 5
	p := k.of(small)
	if k != read {
		p.flags = fabric.DeliveryComplete
	}
	x := r.prepare(p)
	r.situation = x.send.String() + ", after " + r.situation
	if x.recv != nil {
		r.to.post(x.recv)
	}
	observed := ""
	for n, began := 0, lifecycle.Now(); n < attempts || lifecycle.Now()-began < r.patience; n++ {
		if err := x.send.attempt(); err != nil {
			observed = err.Error()
			// Only a refused call shows a disabled endpoint, and no other may be enabled.
			r.from.ask(host.Enable{Port: r.from.id})
		} else if e := x.send.ends(); e.Code != 0 {
			observed, x.send.entries = e.String(), nil
		} else {
			x.complete()
			return
		}
		r.settle()
	}
	r.expect(false, fmt.Sprintf("an attempt to succeed within %v", r.patience), "%s", observed)
}

// invalidAccess spoils an RMA, and says how. All that it names is mapped memory, so a
// provider that lets it through does no harm. That takes the caches off: a cached key of cxi is an address.
type invalidAccess func(x *transfer, theirs *region) string

var invalidAccesses = map[string]invalidAccess{
	"bad-key": func(x *transfer, _ *region) string {
		if x.send.Window.RawKey != "" {
			x.skip("keys are raw (FI_MR_RAW), and only the provider can make one")
		}
		x.send.Window.Key ^= 0x5a5a
		return "with a key that was never registered"
	},
	"out-of-range": func(x *transfer, _ *region) string {
		x.send.Remote = []host.Segment{{Offset: x.send.Remote[0].Offset + tiny, Size: x.size}}
		return fmt.Sprintf("that runs %d bytes past the end of the region", tiny)
	},
	"no-access": func(x *transfer, theirs *region) string {
		theirs.deregister()
		theirs.access ^= fabric.RemoteRead | fabric.RemoteWrite
		x.send.Window = x.to.must(theirs.registration(0)).Window
		return "of a region registered for " + host.FlagNames(theirs.access) + " alone"
	},
}

// theirs is the region at the target.
func (x *transfer) theirs() *region {
	if x.tx == fabric.OpRead {
		return x.source
	}
	return x.sink
}

// postInvalid posts a spoiled RMA, and returns whether the call took it.
func (x *transfer) postInvalid(invalidate invalidAccess) bool {
	how := invalidate(x, x.theirs())
	x.situation, x.ledger.provoked = x.send.String()+" "+how, true
	return x.send.attempt() == nil
}

// isRefused checks that a spoiled RMA fails, and touches no memory outside the
// region that it may use.
func (x *transfer) isRefused(invalidate invalidAccess) {
	if x.postInvalid(invalidate) {
		x.await("an error completion", x.send.done)
		x.expect(x.send.failed(), "an error completion", "a successful one: %v", x.send.entries[0])
	}
	x.settle()
	if x.tx == fabric.OpWrite && x.send.Remote[0] != x.landing[0] {
		x.sink.loose = x.landing
	}
	x.theirs().verify()
}

// orderings says whether RMA must keep its order, which keeps a provider from
// reaching the memory directly.
var orderings = map[string]bool{"unordered": false, "ordered": true}

func refused(t *trial, invalidate invalidAccess, k kind, ordered bool) {
	t.pair(host.Spec{Caps: fabric.RMA, Ordered: ordered}).prepare(k.of(small)).isRefused(invalidate)
}

// afterRefusal leaves the fate of the spoiled RMA to the case before.
func afterRefusal(t *trial, invalidate invalidAccess, k kind) {
	r := t.pair(host.Spec{Caps: fabric.RMA | t.carrier(tagged).class, Ordered: true})
	r.prepare(k.of(small)).postInvalid(invalidate)
	t.settle()
	situation := t.situation
	r.carryOn(k)
	t.situation = situation
	r.back().carryOn(t.carrier(tagged))
}
