package conform

import (
	"fmt"
	"slices"

	"fabt/internal/work/program"
)

// interruptions are what happens while a message stands half sent, with no receive for it.
var interruptions = map[string]func(*transfer){
	"receive": func(x *transfer) {
		behind := x.prepare(x.of(small))
		x.to.post(x.recv, behind.recv)
		x.settle()
		x.from.attend(program.Reading)
		x.from.post(behind.send)
		x.complete()
		behind.complete()
	},
	// The other's message need not overtake, so a receive stands ready for each.
	"second-sender": func(x *transfer) {
		other := x.second(x.from.spec)
		y := other.prepare(x.of(medium))
		other.from.post(y.send)
		x.settle()
		x.to.post(x.recv, y.recv)
		x.from.attend(program.Reading)
		y.complete()
		x.complete()
	},
	"sender-closes": func(x *transfer) {
		x.from.close()
		x.settle()
		other := route{x.trial, x.open(near, x.from.spec), x.to}
		other.from.insert(x.to)
		other.carryOn(x.kind)
	},
}

// halfway stops a sender that has only begun. How far it gets depends on the provider's protocol for the size.
func halfway(t *trial, k kind, interrupt func(*transfer)) {
	for _, size := range []int{medium, large, huge} {
		r := t.pair(program.Open{Caps: k.class})
		p := k.of(size)
		p.room, p.unexpected = size+4099, true
		x := r.prepare(p)
		t.situation = x.String() + ", whose sender stops half way"
		r.from.post(x.send)
		r.from.attend(program.NoProgress)
		t.settle()
		interrupt(x)
		t.reset()
	}
}

// straddle tries the sizes around each power of two, and those less a header, where providers change protocol.
func straddle(t *trial, k kind) {
	r := t.pair(program.Open{Caps: k.class, Ordered: !k.isMessage()})
	sizes := []int{r.from.InjectSize, r.from.InjectSize + 1}
	for size := 64; size <= 1<<18; size *= 2 {
		sizes = append(sizes, size-40, size-1, size, size+1)
	}
	for i, size := range sizes {
		p := k.of(min(max(size, 1), large))
		p.unexpected = k.isMessage() && (i+i/4)%2 == 1
		x := r.move(p)
		if k.isMessage() {
			hasLength(t, x.sample(target))
		}
	}
}

// passive checks that with automatic progress, one end may make no call at all.
func passive(t *trial, k kind, idle role) {
	r := t.pair(program.Open{Caps: k.class, Auto: true})
	for _, size := range []int{small, medium, large, 1 << 20} {
		x := r.prepare(k.of(size))
		x.start()
		t.situation += ", with FI_PROGRESS_AUTO and a peer that makes no call"
		still, active := r.to, x.send
		if idle == initiator {
			still, active = r.from, x.recv
		}
		still.attend(program.NoProgress)
		active.succeeds()
		still.attend(program.Reading)
		x.complete()
	}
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
