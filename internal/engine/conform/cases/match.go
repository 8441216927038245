package cases

import (
	"fmt"
	"slices"

	"fabt/internal/work/program"
)

// ignoreBits sends a tag that differs from the receive's in ignored bits, past a
// receive that ignores none.
func ignoreBits(t *trial) {
	t.eachProfile(program.Tagged, func(r route) {
		for _, p := range r.variants(tagged, target) {
			x, exact := r.prepare(p), r.prepare(tagged.of(tiny))
			x.recv.Tag, x.recv.Ignore = x.send.Tag^0x0a, 0x0f
			exact.send.Tag, exact.recv.Tag = x.recv.Tag, x.recv.Tag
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
	spec := program.Open{Caps: k.class | program.DirectedRecv}
	first := t.pair(spec)
	second := first.second(spec)
	for _, unexpected := range []bool{false, true} {
		early, late := first.prepare(k.of(small)), second.prepare(k.of(small))
		late.send.Tag, late.recv.Tag = early.send.Tag, early.send.Tag
		early.direct()
		late.direct()
		late.unexpected = unexpected
		first.from.post(early.send)
		t.settle()
		late.start()
		t.situation += ", directed to the second of two senders"
		late.finish()
		t.do(program.Verify{Buffer: late.sink.id, Content: landed(early.payload, small, late.landing...), Not: true, Want: "the second sender's message"})
		late.verify()
		first.to.post(early.recv)
		early.complete()
	}
}

// direct makes the receive take only the initiator's message.
func (x *transfer) direct() { x.recv.Peer = x.from.id }

var peeks = map[string]script{
	"absent": func(t *trial) {
		r := t.pair(program.Open{Caps: program.Tagged})
		x := r.prepare(tagged.of(small))
		t.expect("FI_ENOMSG from a peek for a tag that nobody sent", "%v[0].err == FI_ENOMSG", x.peek(program.Peek, 0, program.Insist).Op)
		x.start()
		x.complete()
	},
	"found": eachPeek(program.Peek, func(x *transfer, _ *op) {
		x.to.post(x.recv)
		x.complete()
	}),
	"claim": eachPeek(program.Peek|program.Claim, func(x *transfer, claim *op) {
		x.expect("FI_ENOMSG from a peek for a claimed message", "%v[0].err == FI_ENOMSG", x.peek(program.Peek, 0, program.Insist).Op)
		x.recv.Flags, x.recv.Context = program.Claim, claim.Op
		x.to.post(x.recv)
		x.complete()
	}),
	"discard": eachPeek(program.Peek|program.Discard, func(x *transfer, _ *op) { x.discarded() }),
	"claim-discard": eachPeek(program.Peek|program.Claim, func(x *transfer, claim *op) {
		x.expect("FI_CLAIM|FI_DISCARD to succeed", "%v[0].err == 0", x.peek(program.Claim|program.Discard, claim.Op, program.Insist).Op)
		x.discarded()
	}),
}

// peek asks about the transfer's tag, with the context of a claim if there is one.
func (x *transfer) peek(flags program.Flags, claim program.Op, how program.How) *op {
	o := x.to.newOp(program.Post{Call: "fi_trecvmsg", Flags: flags, Tag: x.send.Tag, Context: claim}, nil)
	o.postBy(how)
	o.ends()
	return o
}

// eachPeek sends a message of each size, and peeks until it is found.
func eachPeek(flags program.Flags, then func(*transfer, *op)) script {
	return func(t *trial) {
		r := t.pair(program.Open{Caps: program.Tagged})
		for _, size := range []int{small, 4099, medium, large} {
			x := r.prepare(tagged.of(size))
			t.situation = x.send.String() + " met by " + flags.String()
			r.from.post(x.send)
			found := x.peek(flags, 0, program.Seek)
			s := sample{entry: found.entry(0), size: size, room: size, tag: x.send.Tag}
			t.expect("the peek to find the message", "%s.err == 0", s.entry)
			if flags&program.Discard == 0 {
				hasLength(t, s)
				hasTag(t, s)
			}
			then(x, found)
		}
	}
}

// discarded checks that the sender is not left waiting, and the message is gone.
func (x *transfer) discarded() {
	x.send.ends()
	next := x.prepare(tagged.of(small))
	next.send.Tag, next.recv.Tag = x.send.Tag, x.send.Tag
	next.start()
	x.situation += ", after a discarded message with that tag"
	next.complete()
}

// matchings post receives for messages that wait already, in an order and with bits ignored.
var matchings = map[string]func([]*transfer) []*transfer{
	"reversed": func(all []*transfer) []*transfer {
		slices.Reverse(all)
		return all
	},
	"wildcard": func(all []*transfer) []*transfer {
		for _, x := range all {
			x.recv.Tag, x.recv.Ignore = 0, 0xf
		}
		return all
	},
	"one-tag": func(all []*transfer) []*transfer {
		for _, x := range all {
			x.send.Tag, x.recv.Tag = 1, 1
		}
		return all
	},
}

// matchQueued mixes sizes, whose protocols must not change the order of matching.
func matchQueued(t *trial, arrange func([]*transfer) []*transfer, caps program.Caps) {
	r := t.pair(program.Open{Caps: program.Tagged | caps})
	var all []*transfer
	for i, size := range []int{large, tiny, medium, small, 4099, tiny} {
		x := r.prepare(tagged.of(size))
		x.send.Tag, x.recv.Tag = uint64(i+1), uint64(i+1)
		if caps == program.DirectedRecv && i%2 == 0 {
			x.direct()
		}
		all = append(all, x)
	}
	order := arrange(slices.Clone(all))
	t.situation = fmt.Sprintf("%d tagged messages of mixed sizes that arrive before their receives", len(all))
	for _, x := range all {
		x.send.offer()
		t.settle()
	}
	for _, x := range order {
		r.to.post(x.recv)
	}
	for _, x := range all {
		t.do(program.Offer{Op: x.send.Op, Insist: true})
	}
	for _, x := range all {
		x.complete()
		hasTag(t, x.sample(target))
	}
}
