package cases

import (
	"fmt"

	"fabt/internal/work/program"
)

// addressing lists the capabilities that make a provider look at a message's source.
var addressing = map[string]program.Caps{"minimal": 0, "source": program.Source, "directed": program.DirectedRecv}

var insertions = map[string]func(route, kind){"unexpected-queued": insertBehindMessages, "in-flight": insertDuringMessage}

// insertLate lets a stranger speak first, as a server's clients do.
func insertLate(t *trial, insert func(route, kind), k kind, caps program.Caps) {
	r := t.oneWayPair(program.Open{Caps: k.class | caps})
	r.greet()
	insert(r, k)
	r.exchange(k)
}

func insertBehindMessages(r route, k kind) {
	var all []*transfer
	for _, size := range []int{small, tiny, medium} {
		x := r.prepare(k.of(size))
		r.from.post(x.send)
		all = append(all, x)
	}
	r.settle()
	r.to.insert(r.from)
	for i, x := range all {
		x.unexpected = true
		r.situation = x.String() + ", with the sender inserted in between"
		if r.to.has(program.DirectedRecv) && i != 1 {
			x.direct()
			r.situation += " and named in the receive"
		}
		r.to.post(x.recv)
		x.complete()
	}
}

func insertDuringMessage(r route, k kind) {
	x, waiting := r.prepare(k.of(huge)), r.prepare(k.of(small))
	x.start()
	r.situation += ", with the sender inserted meanwhile"
	r.to.post(waiting.recv)
	r.to.poll()
	r.to.insert(r.from)
	x.complete()
	r.from.post(waiting.send)
	waiting.complete()
}

func insertBeforeEnable(t *trial) {
	spec := program.Open{Caps: t.carrier(msg).class}
	for _, bound := range []bool{false, true} {
		r := route{t, t.create(near, spec), t.open(far, spec)}
		if bound {
			r.from.bind()
		}
		r.from.insert(r.to)
		if !bound {
			r.from.bind()
		}
		r.from.enable()
		r.greet()
		t.reset()
	}
}

// insertBeyondCount relies on count being a hint, not a limit.
func insertBeyondCount(t *trial) {
	spec := program.Open{Caps: t.carrier(msg).class, Peers: 1}
	from := t.open(near, spec)
	t.situation = "an address vector opened with a count of 1"
	var routes []route
	for i := range 3 {
		routes = append(routes, route{t, from, t.open(far, spec)})
		from.insert(routes[i].to)
	}
	for _, r := range routes {
		r.greet()
	}
}

// onRoute runs a story between two ports that know each other.
func onRoute(t *trial, story func(route), rich bool) {
	story(t.insertedPair(program.Open{Caps: t.messageCaps(), Rich: rich}))
}

// No story removes an address that an operation in progress names: the manual
// leaves that undefined.
var removals = map[string]func(route){
	"unused": func(r route) {
		r.from.reinsert(r.to)
		r.to.reinsert(r.from)
		r.greet()
		r.exchange(r.carrier(msg))
	},
	"used": func(r route) {
		r.greet()
		for _, each := range []route{r, r.back(), r} {
			each.from.reinsert(each.to)
			each.settle()
			r.situation = "fi_av_remove and fi_av_insert of a peer that has been spoken to"
			each.carryOn(r.carrier(tagged))
			r.situation = "the peer's fi_av_remove and fi_av_insert"
			each.back().carryOn(r.carrier(tagged))
		}
	},
	"unexpected-queued": removeBehindMessages,
	"other-in-flight": func(r route) {
		r.greet()
		other := r.second(program.Open{Caps: r.messageCaps()})
		x := r.prepare(r.carrier(tagged).of(huge))
		x.start()
		r.situation += ", while another peer is removed"
		r.to.poll()
		r.to.remove(other.from)
		x.complete()
		r.exchange(r.carrier(msg))
	},
}

func (p *port) reinsert(peer *port) {
	p.remove(peer)
	p.insert(peer)
}

// removeBehindMessages allows the queued messages to be dropped or delivered,
// but not to be garbled.
func removeBehindMessages(r route) {
	r.greet()
	var queued []*transfer
	var sends []*op
	for _, k := range r.messages() {
		x := r.prepare(k.of(small))
		queued, sends = append(queued, x), append(sends, x.send)
	}
	r.from.post(sends...)
	r.settle()
	r.to.remove(r.from)
	r.settle()
	r.to.insert(r.from)
	for _, x := range queued {
		r.situation = x.send.String() + " that was queued when its sender was removed and inserted again"
		r.to.post(x.recv)
		r.settle()
		if !r.branch("count(%v) > 0", x.recv.Op) {
			x.recv.cancel()
			x.recv.ends()
		}
		if r.branch("%v[0].err == 0", x.recv.Op) {
			x.verify()
		}
	}
	r.carryOn(r.carrier(tagged))
}

// indexReused checks that a removed peer's fi_addr_t, given out again, leads to the new one.
func indexReused(t *trial) {
	spec := program.Open{Caps: t.carrier(tagged).class}
	old := t.pair(spec)
	r := route{t, old.from, t.open(far, spec)}
	r.from.remove(old.to)
	r.from.insert(r.to)
	if t.sees("addr(%[1]v, %[2]v) != addr(%[1]v, %[3]v)", r.from.id, r.to.id, old.to.id) {
		t.cannotCheck("a reused fi_addr_t", "the provider gave the new peer another")
	}
	t.situation = "fi_av_remove of one peer and fi_av_insert of another"
	r.carryOn(r.carrier(tagged))
}

func shortName(t *trial) {
	const size = 3
	p := t.open(far, program.Open{Caps: t.carrier(msg).class})
	t.situation = fmt.Sprintf("fi_getname into %d bytes", size)
	t.do(program.GetName{EP: p.id, Size: size})
	t.expect("-FI_ETOOSMALL", "rc == -FI_ETOOSMALL")
	t.expect(fmt.Sprintf("addrlen to become %d, the size needed", t.number("namelen(%v)", p.id)), "size >= namelen(%v)", p.id)
	t.expect("nothing written past the buffer", "spill == 0")
}

func toSelf(t *trial) {
	for _, rich := range []bool{false, true} {
		p := t.open(near, program.Open{Caps: t.carrier(tagged).class | program.LocalComm, Rich: rich})
		p.insert(p)
		r := route{t, p, p}
		r.greet()
		for _, each := range r.variants(t.carrier(tagged), target) {
			x := r.prepare(each)
			if p.has(program.DirectedRecv) {
				x.direct()
			}
			x.start()
			t.situation += ", from an endpoint to itself"
			x.complete()
		}
		t.reset()
	}
}
