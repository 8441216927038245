package cases

import (
	"slices"

	"fabt/internal/work/program"
)

// departures say whether a client's process ends, or only closes its endpoint.
var departures = map[string]bool{"closes": false, "exits": true}

// visit opens a server and a client that have spoken. The client is in a process of its own if that is to end.
func (t *trial) visit(exits bool) route {
	spec, side := program.Open{Caps: t.carrier(tagged).class}, near
	if exits {
		side = program.Third
	}
	r := route{t, t.open(side, spec), t.open(far, spec)}
	r.from.insert(r.to)
	r.to.insert(r.from)
	r.greet()
	r.back().greet()
	return r
}

func (r route) depart(exits bool) {
	if exits {
		r.do(program.Leave{})
	} else {
		r.from.close()
	}
	r.settle()
}

// forgettings say whether the server removes the address of a client that has gone.
var forgettings = map[string]bool{"kept": false, "removed": true}

// peerLeaves has a server go on with another client.
func peerLeaves(t *trial, exits, removed bool) {
	r := t.visit(exits)
	other := r.second(r.from.spec)
	t.situation = "another client has gone"
	r.depart(exits)
	if removed {
		r.to.remove(r.from)
	}
	other.exchange(t.carrier(tagged))
	other.back().move(t.carrier(tagged).of(large))
}

// peerDies ends a client's process in the middle of a message, which then need not arrive. Another client's must.
func peerDies(t *trial, unexpected bool) {
	if t.carrier(tagged) != tagged {
		t.skip("without FI_TAGGED, the other client's message could meet the same receive")
	}
	r := t.visit(true)
	other := r.second(r.from.spec)
	x := r.prepare(tagged.of(huge))
	t.situation = "another client has exited half way through " + x.send.String()
	if !unexpected {
		r.to.post(x.recv)
	}
	r.to.attend(program.NoProgress)
	r.from.post(x.send)
	t.do(program.Leave{})
	r.to.attend(program.Reading)
	t.settle()
	other.carryOn(tagged)
	other.back().move(tagged.of(large))
}

// peerReturns brings a client back under the same name.
func peerReturns(t *trial, exits, removed bool) {
	r := t.visit(exits)
	r.depart(exits)
	if removed {
		r.to.remove(r.from)
	}
	again := route{t, t.create(near, r.from.spec), r.to}
	t.situation = "a client has come back under the same name"
	t.do(program.SetName{EP: again.from.id, Like: r.from.id})
	if !t.branch("rc == 0") {
		t.skip("the provider takes no name for an endpoint: " + t.Refusal().Error())
	}
	again.from.bind()
	again.from.enable()
	again.from.insert(r.to)
	again.carryOn(t.carrier(tagged))
}

// farewells say whether the server removes a client's address before the client closes, or after.
var farewells = map[string]bool{"closed-first": false, "removed-first": true}

// peersComeAndGo has a server keep nothing of clients that have closed and been removed.
func peersComeAndGo(t *trial, removedFirst bool) {
	const clients = 8
	k := t.carrier(tagged)
	server := t.open(far, program.Open{Caps: k.class})
	// All open at the start, so that none gets the address of one that has gone.
	var routes []route
	for range clients {
		routes = append(routes, route{t, t.open(near, server.spec), server})
	}
	if removedFirst { // a process's first endpoint may serve the others, so one case closes it last
		slices.Reverse(routes)
	}
	census := program.Census{EP: server.id, Times: clients}
	t.do(census)
	for _, r := range routes {
		r.from.insert(server)
		server.insert(r.from)
		r.greet()
		r.back().move(k.of(medium))
		t.situation = "a server's clients, which one by one have spoken, closed and been removed"
		t.settle()
		if removedFirst {
			server.remove(r.from)
		}
		r.depart(false)
		if !removedFirst {
			server.remove(r.from)
		}
		t.settle()
		t.do(census)
	}
}

// peersAtOnce makes first contacts that cross: every endpoint sends before any has made progress.
func peersAtOnce(t *trial) {
	k := t.carrier(tagged)
	server := t.open(far, program.Open{Caps: k.class})
	var all []*transfer
	for range 3 {
		r := route{t, t.open(near, server.spec), server}
		r.from.insert(server)
		server.insert(r.from)
		all = append(all, r.prepare(k.of(small)), r.back().prepare(k.of(small)))
	}
	t.situation = "first messages that cross, between a server and three clients"
	for _, x := range all {
		x.to.post(x.recv)
		x.send.offer()
	}
	for _, x := range all {
		t.do(program.Offer{Op: x.send.Op, Insist: true})
	}
	for _, x := range all {
		x.finish() // untagged ones may land in any order, and the audit finds them
	}
}

// peersInOneProcess matters to a provider that shares memory, and need not map its own.
func peersInOneProcess(t *trial) {
	k := t.carrier(tagged)
	r := route{t, t.open(far, program.Open{Caps: k.class}), t.open(far, program.Open{Caps: k.class})}
	r.from.insert(r.to)
	r.to.insert(r.from)
	for _, size := range allSizes {
		r.move(k.of(size))
		r.back().move(k.of(size))
	}
}
