package conform

import (
	"fmt"
	"slices"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
)

// receiveKind is a way to post a receive.
type receiveKind struct {
	kind
	// extra is FI_MULTI_RECV, FI_DIRECTED_RECV or neither.
	extra uint64
}

var receiveKinds = map[string]receiveKind{
	"msg": {kind: msg}, "tagged": {kind: tagged},
	"multi-recv": {msg, fabric.MultiRecv}, "directed": {tagged, fabric.DirectedRecv},
}

func (k receiveKind) caps() uint64 { return k.class | k.extra }

// prepareFor prepares a transfer with such a receive. A multi-receive is far
// larger than any provider's threshold.
func (r route) prepareFor(k receiveKind) *transfer {
	p := k.of(small)
	if k.extra == fabric.MultiRecv {
		p.rxFlags, p.room = fabric.MultiRecv, 1<<20
	}
	x := r.prepare(p)
	if k.extra == fabric.DirectedRecv {
		x.direct()
	}
	return x
}

// withdraw cancels a receive that nothing has matched, and returns its completion.
func (o *op) withdraw() host.Entry {
	t, before := o.port.t, len(o.entries)
	t.situation = "fi_cancel of a pending " + o.String()
	o.cancel()
	t.await("an FI_ECANCELED completion", func() bool { return len(o.entries) > before })
	e := o.entries[before]
	t.expect(e.Code == fabric.ErrCanceled, "an FI_ECANCELED completion", "%v", e)
	return e
}

func cancelled(t *trial, k receiveKind, c check) {
	t.eachProfile(k.caps(), func(r route) {
		for _, form := range k.forms() {
			x := r.prepareFor(k)
			x.recv.Call.Form = form
			r.to.post(x.recv)
			c(t, sample{Entry: x.recv.withdraw(), op: x.recv, allowed: k.class | fabric.Recv})
		}
	})
}

// multiRecvUses counts the messages in a buffer before it is cancelled.
var multiRecvUses = map[string]int{"multi-recv": 0, "used-multi-recv": 1}

func cancelledMultiRecv(t *trial, uses int) {
	r, least := t.poolRoute()
	pools := []*pool{r.to.newPool(8 * least), r.to.newPool(8 * least)}
	r.to.post(pools[0].op, pools[1].op)
	for range uses {
		r.from.post(r.prepare(msg.of(tiny)).send)
		pools[0].succeeds()
	}
	pools[0].withdraw()
	t.situation += fmt.Sprintf(" that has taken %d messages", uses)
	pools[0].released()
}

// cancelOnce cancels the first and the last of three receives that would each
// take the next message.
func cancelOnce(t *trial, k receiveKind) {
	t.eachProfile(k.caps(), func(r route) {
		first, kept, last := r.prepareFor(k), r.prepareFor(k), r.prepareFor(k)
		first.recv.Call.Tag, last.recv.Call.Tag = kept.recv.Call.Tag, kept.recv.Call.Tag
		r.to.post(first.recv, kept.recv, last.recv)
		last.recv.withdraw()
		first.recv.withdraw()
		t.situation += ", then " + kept.send.String()
		r.from.post(kept.send)
		kept.finish()
		t.settle()
		for _, x := range []*transfer{first, last} {
			if len(x.recv.entries) == 2 && x.recv.entries[1].Flags == fabric.MultiRecv {
				x.recv.entries = x.recv.entries[:1] // the release may come apart
			}
			x.recv.once()
			x.sink.verify()
		}
	})
}

// cancelSharedContext posts two receives with one context, of which a cancel takes one.
func cancelSharedContext(t *trial, k kind) {
	r := t.pair(host.Spec{Caps: k.class})
	if r.to.OwnsContexts {
		t.skip("the provider owns each context (FI_CONTEXT), so two operations cannot share one")
	}
	x := r.prepare(k.of(small))
	twin := r.to.newOp(x.recv.Call, x.sink, x.recv.Local...)
	twin.Context = x.recv.ID
	r.to.post(x.recv, twin)
	x.recv.withdraw()
	t.situation += ", one of two with the same context"
	t.settle()
	x.recv.once()
	x.recv.entries = nil
	r.from.post(x.send)
	x.complete()
}

// cancelMatched cancels a receive whose message is arriving, or has arrived
// unread. Either outcome is right, but only one of them.
func cancelMatched(t *trial, k kind) {
	for _, size := range []int{small, huge} {
		r := t.pair(host.Spec{Caps: k.class})
		x := r.prepare(k.of(size))
		x.start()
		t.situation = "fi_cancel during " + t.situation
		r.from.pollMode, r.to.pollMode = host.NoProgress, host.ProgressOnly
		t.settle()
		r.from.pollMode, r.to.pollMode = host.Reading, host.Reading
		x.recv.cancel()
		if x.recv.ends().Code != fabric.ErrCanceled {
			x.complete()
		}
		t.settle()
		x.recv.once()
		t.reset()
	}
}

// cancelTransmit cancels operations that the target has not yet looked at.
func cancelTransmit(t *trial, k kind) {
	r := t.pair(host.Spec{Caps: k.class})
	var all []*transfer
	r.to.pollMode = host.NoProgress
	for _, size := range []int{small, large, large, medium, small} {
		x := r.prepare(k.of(size))
		x.start()
		all = append(all, x)
	}
	t.ledger.provoked = true
	if !slices.ContainsFunc(all, func(x *transfer) bool { return !x.send.done() }) {
		t.cannotCheck("fi_cancel", "every operation had completed before it")
	}
	for _, x := range slices.Backward(all) {
		if !x.send.done() {
			x.send.cancel()
		}
	}
	r.to.pollMode = host.Reading
	for _, x := range all {
		t.situation = "fi_cancel of " + x.String()
		e := x.send.ends()
		t.expect(e.Code == 0 || e.Code == fabric.ErrCanceled, "success or FI_ECANCELED", "%v", e)
	}
	t.settle()
	// After a cancelled message, the next ones land in other buffers than planned.
	intact := !slices.ContainsFunc(all, func(x *transfer) bool { return x.send.failed() })
	for _, x := range all {
		x.send.once()
		if intact {
			x.complete()
		}
	}
}
