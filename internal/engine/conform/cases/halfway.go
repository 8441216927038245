package cases

import "fabt/internal/work/program"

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
