package cases

import (
	"fmt"
	"slices"

	"fabt/internal/work/program"
)

// receiveKind is a way to post a receive.
type receiveKind struct {
	kind
	// extra is FI_MULTI_RECV, FI_DIRECTED_RECV or neither.
	extra program.Caps
}

var receiveKinds = map[string]receiveKind{
	"msg": {kind: msg}, "tagged": {kind: tagged},
	"multi-recv": {msg, program.MultiRecv}, "directed": {tagged, program.DirectedRecv},
}

func (k receiveKind) caps() program.Caps { return k.class | k.extra }

// prepareFor prepares a transfer with such a receive. A multi-receive is far
// larger than any provider's threshold.
func (r route) prepareFor(k receiveKind) *transfer {
	p := k.of(small)
	if k.extra == program.MultiRecv {
		p.rxFlags, p.room = program.MultiRecv, 1<<20
	}
	x := r.prepare(p)
	if k.extra == program.DirectedRecv {
		x.direct()
	}
	return x
}

// withdraw cancels a receive that nothing has matched, and names its completion.
func (o *op) withdraw() (entry string) {
	t, before := o.port.t, o.count()
	t.situation = "fi_cancel of a pending " + o.String()
	o.cancel()
	t.await("an FI_ECANCELED completion", "count(%v) > %d", o.Op, before)
	t.expect("an FI_ECANCELED completion", "%s.err == FI_ECANCELED", o.entry(before))
	return o.entry(before)
}

func cancelled(t *trial, k receiveKind, c check) {
	t.eachProfile(k.caps(), func(r route) {
		for _, form := range k.forms() {
			x := r.prepareFor(k)
			x.recv.Call = k.rx.Through(form)
			r.to.post(x.recv)
			c(t, sample{entry: x.recv.withdraw(), allowed: program.Flags(k.class) | program.Recv})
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
		first.recv.Tag, last.recv.Tag = kept.recv.Tag, kept.recv.Tag
		r.to.post(first.recv, kept.recv, last.recv)
		last.recv.withdraw()
		first.recv.withdraw()
		t.situation += ", then " + kept.send.String()
		r.from.post(kept.send)
		kept.finish()
		t.settle()
		for _, x := range []*transfer{first, last} {
			x.recv.once()
			x.sink.verify()
		}
	})
}

// cancelSharedContext posts two receives with one context, of which a cancel takes one.
func cancelSharedContext(t *trial, k kind) {
	r := t.pair(program.Open{Caps: k.class})
	if r.to.OwnsContexts {
		t.skip("the provider owns each context (FI_CONTEXT), so two operations cannot share one")
	}
	x := r.prepare(k.of(small))
	twin := x.recv.twin()
	twin.Context = x.recv.Op
	r.to.post(x.recv, twin)
	twin.withdraw()
	t.situation += ", one of two with the same context"
	t.settle()
	twin.once()
	r.from.post(x.send)
	x.send.succeeds()
	t.await("a completion of the other "+twin.String(), "count(%v) > 1", twin.Op)
	t.expect("the other "+twin.String()+" to succeed", "%v[1].err == 0", twin.Op)
	x.verify()
}

// cancelMatched cancels a receive whose message is arriving, or has arrived
// unread. Either outcome is right, but only one of them.
func cancelMatched(t *trial, k kind) {
	for _, size := range []int{small, huge} {
		r := t.pair(program.Open{Caps: k.class})
		x := r.prepare(k.of(size))
		x.start()
		t.situation = "fi_cancel during " + t.situation
		r.from.attend(program.NoProgress)
		r.to.attend(program.ProgressOnly)
		t.settle()
		r.from.attend(program.Reading)
		r.to.attend(program.Reading)
		x.recv.cancel()
		x.recv.ends()
		if t.branch("%v[0].err != FI_ECANCELED", x.recv.Op) {
			x.complete()
		}
		t.settle()
		x.recv.once()
		t.reset()
	}
}

// cancelTransmit cancels operations that the target has not yet looked at.
func cancelTransmit(t *trial, k kind) {
	r := t.pair(program.Open{Caps: k.class})
	var all []*transfer
	r.to.attend(program.NoProgress)
	for _, size := range []int{small, large, large, medium, small} {
		x := r.prepare(k.of(size))
		x.start()
		all = append(all, x)
	}
	if !slices.ContainsFunc(all, func(x *transfer) bool { return x.send.count() == 0 }) {
		t.cannotCheck("fi_cancel", "every operation had completed before it")
	}
	for _, x := range slices.Backward(all) {
		if !t.branch("count(%v) > 0", x.send.Op) {
			x.send.cancel()
		}
	}
	r.to.attend(program.Reading)
	for _, x := range all {
		t.situation = "fi_cancel of " + x.String()
		x.send.ends()
		t.expect("success or FI_ECANCELED", "%[1]v[0].err == 0 || %[1]v[0].err == FI_ECANCELED", x.send.Op)
	}
	t.settle()
	// After a cancelled message, the next ones land in other buffers than planned.
	intact := !slices.ContainsFunc(all, func(x *transfer) bool { return t.branch("failures(%v) > 0", x.send.Op) })
	for _, x := range all {
		x.send.once()
		if intact {
			x.complete()
		}
	}
}
