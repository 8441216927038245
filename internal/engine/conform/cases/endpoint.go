package cases

import (
	"slices"

	"fabt/internal/work/program"
)

// stages are the steps that an endpoint has taken when it is closed.
var stages = map[string][]func(*port){
	"unbound": nil,
	"bound":   {(*port).bind},
	"enabled": {(*port).bind, (*port).enable},
}

func closeAt(t *trial, steps []func(*port)) {
	messages := t.carrier(msg).class
	for _, spec := range []program.Open{{Caps: messages}, {Caps: program.RMA}, {Caps: messages, Rich: true}} {
		if spec.Caps == program.RMA && t.lacks&program.RMA != 0 {
			t.cannotCheck("FI_RMA", "the provider does not offer it")
			continue
		}
		p := t.create(far, spec)
		for _, step := range steps {
			step(p)
		}
		if spec.Rich { // the others close without ever having made progress
			t.settle()
		}
		p.close()
		t.reset()
	}
}

// discards close an endpoint that has work in hand. Its peer must live through
// that, and everything else must close after it.
var discards = map[string]func(route){
	"receives": func(r route) {
		r.greet()
		for _, k := range r.messages() {
			r.to.post(r.prepare(k.of(small)).recv)
		}
		r.closes(r.to, "receives posted")
	},
	"unexpected": func(r route) {
		r.greet()
		r.sendUnexpected(small, medium)
		r.closes(r.to, "unexpected messages queued")
	},
	"unexpected-large": func(r route) {
		r.greet()
		r.sendUnexpected(large)
		r.closes(r.to, "large unexpected messages queued")
	},
	"strangers": func(r route) {
		stranger := route{r.trial, r.open(near, program.Open{Caps: r.messageCaps()}), r.to}
		stranger.from.insert(r.to)
		stranger.greet()
		stranger.sendUnexpected(small, medium)
		r.closes(r.to, "unexpected messages queued from a sender that was never inserted")
	},
	"sends": func(r route) {
		r.greet()
		r.sendUnexpected(small, medium, large)
		r.closes(r.from, "sends that no receive has matched")
	},
	"mid-message": func(r route) {
		r.greet()
		r.prepare(r.carrier(tagged).of(huge)).start()
		r.to.poll()
		r.closes(r.to, "a message half received")
	},
}

// sendUnexpected sends messages for which no receive is posted.
func (r route) sendUnexpected(sizes ...int) {
	for _, size := range sizes {
		for _, k := range slices.Backward(r.messages()) {
			send := r.prepare(k.of(size)).send
			if !send.offer() {
				r.cannotCheck("closing with "+send.String()+" under way", "the call returned -FI_EAGAIN")
				break
			}
		}
		r.settle()
	}
}

func (t *trial) closes(p *port, state string) {
	t.situation = "fi_close of an endpoint with " + state
	p.close()
	t.settle()
}

// closeSilently keeps a second endpoint on the queue, without which it may not be read.
func closeSilently(t *trial, k receiveKind) {
	r := t.pair(program.Open{Caps: k.caps()})
	r.to.sibling()
	x := r.prepareFor(k)
	r.to.post(x.recv)
	t.closes(r.to, "a pending "+x.recv.String())
	t.expect("the receive to be dropped without a completion", "count(%[1]v) + releases(%[1]v) == 0", x.recv.Op)
}

// reopen replaces one endpoint on the same domain, queue and address vector.
func reopen(t *trial, end role, rich bool) {
	k := t.carrier(tagged)
	r := t.pair(program.Open{Caps: k.class, Rich: rich})
	for range 2 {
		gone, stays := &r.to, r.from
		if end == initiator {
			gone, stays = &r.from, r.to
		}
		t.closes(*gone, "nothing pending")
		stays.remove(*gone)
		*gone = (*gone).sibling()
		stays.insert(*gone)
		t.situation = "an endpoint was closed, and another opened in its place"
		r.carryOn(k)
		r.back().move(k.of(large))
	}
}

// outliveSender closes the sender of a message that was delivered, but not yet received.
func outliveSender(t *trial, k kind) {
	r := t.pair(program.Open{Caps: k.class})
	p := k.of(small)
	p.flags, p.unexpected = program.DeliveryComplete, true
	x := r.prepare(p)
	r.from.post(x.send)
	// A provider may as well hold the completion back until the message is matched.
	t.settle()
	if t.branch("count(%v) > 0", x.send.Op) {
		t.closes(r.from, "nothing pending")
	} else {
		t.cannotCheck("closing the sender first", "the send does not complete until it is matched")
	}
	t.situation = x.String() + ", whose sender closes once the send has completed"
	r.to.post(x.recv)
	x.complete()
}

var parts = map[string]program.Part{"cq": "cq", "av": "av"}

func closeBusy(t *trial, part program.Part) {
	r := t.pair(program.Open{Caps: t.carrier(msg).class})
	t.do(program.Close{EP: r.to.id, Part: part, Try: true})
	t.expect("-FI_EBUSY from fi_close of the "+string(part)+" of an open endpoint", "rc == -FI_EBUSY")
	r.exchange(t.carrier(msg))
}
