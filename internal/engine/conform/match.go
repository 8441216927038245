package conform

import (
	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
)

// ignoreBits sends a tag that differs from the receive's in ignored bits, past a
// receive that ignores none.
func ignoreBits(t *trial) {
	t.eachProfile(fabric.Tagged, func(r route) {
		for _, p := range r.variants(tagged, target) {
			x, exact := r.prepare(p), r.prepare(tagged.of(tiny))
			x.recv.Call.Tag, x.recv.Call.Ignore = x.send.Call.Tag^0x0a, 0x0f
			exact.send.Call.Tag, exact.recv.Call.Tag = x.recv.Call.Tag, x.recv.Call.Tag
			r.to.post(exact.recv)
			x.start()
			x.complete()
			hasTag(t, x.sample(target))
			r.from.post(exact.send)
			exact.complete()
		}
	})
}

// directed lets the wrong sender's message come first.
func directed(t *trial, k kind) {
	spec := host.Spec{Caps: k.class | fabric.DirectedRecv}
	first := t.pair(spec)
	second := first.second(spec)
	for _, unexpected := range []bool{false, true} {
		early, late := first.prepare(k.of(small)), second.prepare(k.of(small))
		late.send.Call.Tag, late.recv.Call.Tag = early.send.Call.Tag, early.send.Call.Tag
		early.direct()
		late.direct()
		late.unexpected = unexpected
		first.from.post(early.send)
		t.settle()
		late.start()
		t.situation += ", directed to the second of two senders"
		late.finish()
		t.expect(!late.sink.holds(early.payload, late.landing[0]), "the second sender's message", "the first sender's")
		late.verify()
		first.to.post(early.recv)
		early.complete()
	}
}

// direct makes the receive take only the initiator's message.
func (x *transfer) direct() { x.recv.Call.Peer = x.to.peers[x.from] }

var peeks = map[string]script{
	"absent": func(t *trial) {
		r := t.pair(host.Spec{Caps: fabric.Tagged})
		x := r.prepare(tagged.of(small))
		e := x.peek(fabric.Peek, nil).entries[0]
		t.expect(e.Code == fabric.ErrNoMessage, "FI_ENOMSG from a peek for a tag that nobody sent", "%v", e)
		x.start()
		x.complete()
	},
	"found": eachPeek(fabric.Peek, func(x *transfer, _ *op) {
		x.to.post(x.recv)
		x.complete()
	}),
	"claim": eachPeek(fabric.Peek|fabric.Claim, func(x *transfer, claim *op) {
		e := x.peek(fabric.Peek, nil).entries[0]
		x.expect(e.Code == fabric.ErrNoMessage, "FI_ENOMSG from a peek for a claimed message", "%v", e)
		x.recv.Call.Flags = fabric.Claim
		x.recv.inherit(claim)
		x.to.post(x.recv)
		x.complete()
	}),
	"discard": eachPeek(fabric.Peek|fabric.Discard, func(x *transfer, _ *op) { x.discarded() }),
	"claim-discard": eachPeek(fabric.Peek|fabric.Claim, func(x *transfer, claim *op) {
		e := x.peek(fabric.Claim|fabric.Discard, claim).entries[0]
		x.expect(e.Code == 0, "FI_CLAIM|FI_DISCARD to succeed", "%v", e)
		x.discarded()
	}),
}

// inherit gives the operation an earlier one's context, and so its completions.
func (o *op) inherit(earlier *op) {
	o.Context = earlier.ID
	o.port.t.ops[earlier.ID] = o
}

// peek asks about the transfer's tag, with the context of claim if there is one.
func (x *transfer) peek(flags uint64, claim *op) *op {
	o := x.to.newOp(fabric.Call{Kind: tagged.rx, Form: fabric.FormMessage, Flags: flags, Peer: fabric.AnyAddr, Tag: x.send.Call.Tag}, nil)
	if claim != nil {
		o.inherit(claim)
	}
	x.to.post(o)
	o.ends()
	return o
}

// eachPeek sends a message of each size, and peeks until it is found.
func eachPeek(flags uint64, then func(*transfer, *op)) script {
	return func(t *trial) {
		r := t.pair(host.Spec{Caps: fabric.Tagged})
		for _, size := range []int{small, 4099, medium, large} {
			x := r.prepare(tagged.of(size))
			t.situation = x.send.String() + " met by " + host.FlagNames(flags)
			r.from.post(x.send)
			found := x.find(flags)
			s := sample{Entry: found.entries[0], size: size, room: size, tag: x.send.Call.Tag}
			t.expect(s.Code == 0, "the peek to find the message", "%v", s.Entry)
			if flags&fabric.Discard == 0 {
				hasLength(t, s)
				hasTag(t, s)
			}
			then(x, found)
		}
	}
}

// find peeks until the message has arrived, or has had ample time to.
func (x *transfer) find(flags uint64) (found *op) {
	for range leastRounds {
		x.settle()
		found = x.peek(flags, nil)
		if found.entries[0].Code != fabric.ErrNoMessage {
			break
		}
	}
	return found
}

// discarded checks that the sender is not left waiting, and the message is gone.
func (x *transfer) discarded() {
	x.send.ends()
	next := x.prepare(tagged.of(small))
	next.send.Call.Tag, next.recv.Call.Tag = x.send.Call.Tag, x.send.Call.Tag
	next.start()
	x.situation += ", after a discarded message with that tag"
	next.complete()
}
