package cases

import (
	"fmt"

	"fabt/internal/work/program"
)

// counted opens a pair with counters. Its greeting has been one transmit.
func (t *trial) counted(caps program.Caps) route {
	return t.pair(program.Open{Caps: caps, Counted: true})
}

// counts checks that a counter reaches a number, and then stays there without an error.
func (p *port) counts(counter, what, number string) {
	p.t.await("the counter of "+what+" to reach "+number, "%s(%v) >= %s", counter, p.id, number)
	p.t.settle()
	p.t.expect("the counter of "+what+" to read "+number+", without errors", "%[1]s(%[2]v) == %[3]s && %[1]serrors(%[2]v) == 0", counter, p.id, number)
}

// countEach goes through each call and size. As at a target, that includes injecting, which a read lacks.
func countEach(t *trial, k kind) {
	r := t.counted(k.class)
	for i, p := range r.variants(k, k == read) {
		r.move(p)
		r.from.counts("sent", "transmits", fmt.Sprint(i+2))
		if k.isMessage() {
			r.to.counts("received", "receives", fmt.Sprint(i+2))
		}
	}
}

// countFlood has the provider refuse some calls, which must not count.
func countFlood(t *trial, k kind) {
	r := t.counted(k.class)
	plans := []plan{k.of(small)}
	if k != read && r.from.InjectSize >= small {
		plans = append(plans, k.of(small).through(program.FormInject))
	}
	for i, p := range plans {
		f := r.flood(p, overfull)
		t.situation += " without progress"
		f.offerReceives()
		f.offerSends()
		f.drain()
		r.from.counts("sent", "transmits", fmt.Sprint(1+(i+1)*(overfull+1)))
	}
}

// countRemote counts at the target of RMA.
func countRemote(t *trial, k kind) {
	r := t.counted(program.RMA | program.RMAEvent)
	for i, size := range allSizes {
		r.move(k.of(size))
		r.to.counts("received", "remote accesses", fmt.Sprint(i+2))
	}
}
