package conform

import (
	"fmt"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
)

// addressing lists the capabilities that make a provider look at a message's source.
var addressing = map[string]uint64{"minimal": 0, "source": fabric.Source, "directed": fabric.DirectedRecv}

var insertions = map[string]func(route, kind){"unexpected-queued": insertBehindMessages, "in-flight": insertDuringMessage}

// insertLate lets a stranger speak first, as a server's clients do.
func insertLate(t *trial, insert func(route, kind), k kind, caps uint64) {
	r := t.oneWayPair(host.Spec{Caps: k.class | caps})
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
		if r.to.Caps&fabric.DirectedRecv != 0 && i != 1 {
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
	spec := host.Spec{Caps: t.carrier(msg).class}
	for _, bound := range []bool{false, true} {
		r := route{t, t.create(t.near, spec), t.open(t.far, spec)}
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
	spec := host.Spec{Caps: t.carrier(msg).class, Peers: 1}
	from := t.open(t.near, spec)
	t.situation = "an address vector opened with a count of 1"
	var routes []route
	for i := range 3 {
		routes = append(routes, route{t, from, t.open(t.far, spec)})
		from.insert(routes[i].to)
	}
	for _, r := range routes {
		r.greet()
	}
}

// onRoute runs a story between two ports that know each other.
func onRoute(t *trial, story func(route), rich bool) {
	story(t.insertedPair(host.Spec{Caps: t.messageCaps(), Rich: rich}))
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
		other := r.second(host.Spec{Caps: r.messageCaps()})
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
		if !x.recv.done() {
			x.recv.cancel()
		}
		if x.recv.ends().Code == 0 {
			x.verify()
		}
	}
	r.carryOn(r.carrier(tagged))
}

// indexReused checks that a removed peer's fi_addr_t, given out again, leads to the new one.
func indexReused(t *trial) {
	spec := host.Spec{Caps: t.carrier(tagged).class}
	old := t.pair(spec)
	r := route{t, old.from, t.open(t.far, spec)}
	freed := r.from.peers[old.to]
	r.from.remove(old.to)
	r.from.insert(r.to)
	if r.from.peers[r.to] != freed {
		t.cannotCheck("a reused fi_addr_t", "the provider gave the new peer another")
	}
	t.situation = "fi_av_remove of one peer and fi_av_insert of another"
	r.carryOn(r.carrier(tagged))
}

func shortName(t *trial) {
	const size = 3
	p := t.open(t.far, host.Spec{Caps: t.carrier(msg).class})
	reply := p.ask(host.ReadName{Port: p.id, Size: size, Addr: fabric.AnyAddr})
	t.situation = fmt.Sprintf("fi_getname into %d bytes", size)
	t.expect(reply.Returned(fabric.ErrTooSmall), "-FI_ETOOSMALL", "%s", returned(reply))
	t.expect(reply.Number >= uint64(len(p.name)), fmt.Sprintf("addrlen to become %d, the size needed", len(p.name)), "%d", reply.Number)
	t.expect(untouched(reply.Bytes[size:]), "nothing written past the buffer", "%x", reply.Bytes[:size+tiny])
}

func toSelf(t *trial) {
	for _, rich := range []bool{false, true} {
		p := t.open(t.near, host.Spec{Caps: t.carrier(tagged).class | fabric.LocalComm, Rich: rich})
		p.insert(p)
		r := route{t, p, p}
		r.greet()
		for _, each := range r.variants(t.carrier(tagged), target) {
			x := r.prepare(each)
			if p.Caps&fabric.DirectedRecv != 0 {
				x.direct()
			}
			x.start()
			t.situation += ", from an endpoint to itself"
			x.complete()
		}
		t.reset()
	}
}
