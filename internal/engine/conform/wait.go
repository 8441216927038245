package conform

import (
	"fmt"
	"time"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/lifecycle"
)

// nap is how long a descriptor must stay silent to count as asleep.
const nap = 20 * time.Millisecond

func waitSpec(caps uint64) host.Spec { return host.Spec{Caps: caps, Wait: host.Descriptor} }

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
	r.to.pollMode = host.Sleeping
	since := lifecycle.Now()
	slept := t.within(t.patience, func() bool {
		if !r.to.waiting {
			since = lifecycle.Now()
		}
		return r.to.waiting && lifecycle.Now()-since > nap
	})
	t.expect(slept, "an idle queue to let its reader sleep: fi_trywait returns 0 and the descriptor is not ready",
		"a reader that was kept awake for %v without a completion", t.patience)
}

// sleep lets a port sleep on its descriptor. One that never can has a case of
// its own, and loses no wake-up.
func (p *port) sleep() {
	p.pollMode = host.Sleeping
	p.t.settle()
	if !p.waiting {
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
		r.to.pollMode, x.logged = host.NoProgress, len(r.to.log)
		r.from.post(x.send)
		t.settle()
		r.to.pollMode = host.Reading
		sleeper.pollMode = host.Sleeping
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
		x.to.pollMode = host.ProgressOnly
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
				r.to.pollMode = host.Sleeping
				if x.recv.ends().Code == 0 {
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
		t.situation = fmt.Sprintf("fi_cq_sread with a timeout of %v", nap)
		// One early return is allowed for, as a wake-up left over from the traffic.
		blocked := max(r.to.block(nap).wakes(), r.to.block(nap).wakes())
		t.expect(blocked >= nap/2, fmt.Sprintf("fi_cq_sread on an empty queue to wait for its timeout of %v", nap), "a return after %v", blocked)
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
		// A signal that comes before the thread is inside need not count, so it is repeated.
		t.await("fi_cq_signal to end fi_cq_sread", func() bool {
			r.to.must(host.Signal{Port: r.to.id})
			return !r.to.waiting
		})
	},
}

func (t *trial) blockingSpec() host.Spec {
	return host.Spec{Caps: t.carrier(tagged).class, Wait: host.Blocking}
}

// forever is a timeout that no case lives to see.
const forever = time.Hour

func (p *port) block(timeout time.Duration) *port {
	p.must(host.Block{Port: p.id, Timeout: timeout})
	p.waiting = true
	return p
}

// wakes waits for fi_cq_sread to return, and gives the time that it took.
func (p *port) wakes() time.Duration {
	p.t.await("fi_cq_sread to return", func() bool { return !p.waiting })
	return p.polled.Blocked
}

// blockedUntil ends a receive while a thread is in fi_cq_sread.
func blockedUntil(end func(*transfer)) script {
	return func(t *trial) {
		r := t.pair(t.blockingSpec())
		for range 3 {
			x := r.prepare(r.carrier(tagged).of(small))
			t.situation = "a thread in fi_cq_sread, as " + x.recv.String() + " ends"
			r.to.post(x.recv)
			r.to.block(forever)
			// The thread gives no sign once it is inside. If it is late, the case only proves less.
			time.Sleep(nap / 4)
			end(x)
			r.to.wakes()
			x.recv.ends()
		}
	}
}
