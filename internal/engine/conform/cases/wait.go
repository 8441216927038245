package cases

import (
	"fmt"

	"fabt/internal/work/program"
)

// nap is for how many milliseconds a descriptor must stay silent to count as asleep.
const nap = 20

func waitSpec(caps program.Caps) program.Open {
	return program.Open{Caps: caps, Wait: program.Descriptor}
}

// histories are what a port has been through before it falls idle.
var histories = map[string]func(route){
	"fresh": func(route) {},
	"after-traffic": func(r route) {
		r.greet()
		k := r.carrier(tagged)
		r.exchange(k)
		r.move(k.of(large))
		r.back().move(k.of(large))
	},
	"after-error": func(r route) {
		x := r.prepare(r.carrier(tagged).of(tiny))
		r.to.post(x.recv)
		x.recv.withdraw()
	},
	"after-peer-closed": func(r route) {
		r.greet()
		r.from.close()
	},
}

func idle(t *trial, history func(route)) {
	r := t.insertedPair(waitSpec(t.carrier(tagged).class))
	history(r)
	t.situation = ""
	r.to.attend(program.Sleeping)
	t.do(program.Await{
		Until: program.If("slept(%v) > %d", r.to.id, nap), Violation: true,
		Want: "an idle queue to let its reader sleep: fi_trywait returns 0 and the descriptor is not ready",
	})
}

// sleep lets a port sleep on its descriptor. One that never can has a case of
// its own, and loses no wake-up.
func (p *port) sleep() {
	p.attend(program.Sleeping)
	p.t.settle()
	if !p.t.sees("waiting(%v)", p.id) {
		p.t.cannotCheck("a wake-up", "the reader could not fall asleep")
	}
}

func wake(t *trial, k kind, end role) {
	r := t.pair(waitSpec(k.class))
	sleeper := r.to
	if end == initiator {
		sleeper = r.from
	}
	for _, size := range []int{tiny, small, medium, large, huge, tiny} {
		x := r.prepare(k.of(size))
		t.situation = x.String()
		if x.recv != nil {
			r.to.post(x.recv)
		}
		sleeper.sleep()
		// The answer must come while the initiator sleeps.
		r.to.attend(program.NoProgress)
		r.from.post(x.send)
		t.settle()
		r.to.attend(program.Reading)
		sleeper.attend(program.Sleeping)
		x.complete()
	}
}

func wakeAtFirstContact(t *trial) {
	r := t.insertedPair(waitSpec(t.carrier(tagged).class))
	x := r.prepare(r.carrier(tagged).of(small))
	t.situation = x.String() + ", the first between two sleeping endpoints"
	r.to.post(x.recv)
	r.to.sleep()
	r.from.post(x.send)
	r.from.sleep()
	x.complete()
}

// backlogs leave something for the queue's reader before it asks whether it may sleep.
var backlogs = map[string]script{
	"completion": backlog(func(x *transfer) {
		x.to.attend(program.ProgressOnly)
		x.start()
		x.settle()
	}),
	"error": backlog(func(x *transfer) {
		x.situation = "fi_cancel of a pending " + x.recv.String()
		x.to.post(x.recv)
		x.recv.cancel()
	}),
	"unexpected": backlog(func(x *transfer) {
		x.unexpected = true
		x.to.sleep()
		x.start()
	}),
}

func backlog(arrange func(*transfer)) script {
	return func(t *trial) {
		r := t.pair(waitSpec(t.messageCaps()))
		for _, size := range []int{small, large} {
			for _, k := range t.messages() {
				x := r.prepare(k.of(size))
				arrange(x)
				r.to.attend(program.Sleeping)
				x.recv.ends()
				if t.branch("%v[0].err == 0", x.recv.Op) {
					x.complete()
				}
			}
		}
	}
}

var blockingReads = map[string]script{
	"timeout": func(t *trial) {
		r := t.pair(t.blockingSpec())
		r.exchange(t.carrier(tagged))
		t.situation = fmt.Sprintf("fi_cq_sread with a timeout of %d ms", nap)
		// One early return is allowed for, as a wake-up left over from the traffic.
		for range 2 {
			r.to.block(nap)
			r.to.wakes()
		}
		t.expect(fmt.Sprintf("fi_cq_sread on an empty queue to wait for its timeout of %d ms", nap), "blocked(%v) >= %d", r.to.id, nap/2)
	},
	"completion": blockedUntil(func(x *transfer) {
		x.from.post(x.send)
	}),
	"error": blockedUntil(func(x *transfer) {
		x.recv.cancel()
	}),
	"signal": func(t *trial) {
		r := t.pair(t.blockingSpec())
		r.to.block(forever)
		t.do(program.Signal{EP: r.to.id})
	},
}

func (t *trial) blockingSpec() program.Open {
	return program.Open{Caps: t.carrier(tagged).class, Wait: program.Blocking}
}

// forever is a timeout, in milliseconds, that no case lives to see.
const forever = 3_600_000

func (p *port) block(timeout int) { p.t.do(program.Block{EP: p.id, Timeout: timeout}) }

// wakes waits for fi_cq_sread to return.
func (p *port) wakes() { p.t.await("fi_cq_sread to return", "!waiting(%v)", p.id) }

// blockedUntil ends a receive while a thread is in fi_cq_sread.
func blockedUntil(end func(*transfer)) script {
	return func(t *trial) {
		r := t.pair(t.blockingSpec())
		for range 3 {
			x := r.prepare(r.carrier(tagged).of(small))
			t.situation = "a thread in fi_cq_sread, as " + x.recv.String() + " ends"
			r.to.post(x.recv)
			r.to.block(forever)
			end(x)
			r.to.wakes()
			x.recv.ends()
		}
	}
}
