package conform

import (
	"cmp"
	"fmt"
	"slices"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
)

// port is an endpoint on either side, with all that its queue has given.
type port struct {
	host.Limits
	t    *trial
	side side
	id   int
	// queue is the id of the first port with this one's completion queue.
	queue int
	name  []byte
	peers map[*port]fabric.Addr

	pollMode host.PollMode
	log      []host.Entry
	waiting  bool
	// polled is the last reply to a poll.
	polled host.Reply
}

// create makes a port that is neither bound nor enabled.
func (t *trial) create(s side, spec host.Spec) *port {
	p := &port{t: t, side: s, id: t.nextID(), peers: map[*port]fabric.Addr{}}
	p.queue = cmp.Or(spec.Beside, p.id)
	p.Limits = p.must(host.Open{Port: p.id, Spec: spec}).Limits
	return p
}

// open makes an enabled port.
func (t *trial) open(s side, spec host.Spec) *port {
	p := t.create(s, spec)
	p.bind()
	p.enable()
	return p
}

func (p *port) ask(request host.Request) host.Reply  { return p.t.ask(p.side, request) }
func (p *port) must(request host.Request) host.Reply { return p.t.must(p.side, request) }

func (p *port) bind() { p.must(host.Bind{Port: p.id}) }

func (p *port) enable() {
	p.name = p.must(host.Enable{Port: p.id}).Bytes
	p.t.ports = append(p.t.ports, p)
}

// close closes the endpoint alone.
func (p *port) close() {
	p.t.ledger.provoked = true
	p.must(host.Close{Port: p.id, Part: host.Endpoint})
	p.t.ports = slices.DeleteFunc(p.t.ports, func(other *port) bool { return other == p })
}

// sibling opens another endpoint on the same queue and address vector.
func (p *port) sibling() *port {
	other := p.t.open(p.side, host.Spec{Caps: p.Caps, Beside: p.id})
	other.peers, other.queue = p.peers, p.queue
	return other
}

func (p *port) insert(peer *port) {
	p.peers[peer] = fabric.Addr(p.must(host.Insert{Port: p.id, Peer: peer.id, Name: peer.name}).Number)
}

func (p *port) remove(peer *port) {
	p.t.ledger.provoked = true
	p.must(host.Remove{Port: p.id, Addr: p.peers[peer]})
	delete(p.peers, peer)
}

func (p *port) poll() {
	if p.pollMode == host.NoProgress {
		return
	}
	t := p.t
	p.polled = p.must(host.Poll{Port: p.id, Habit: p.pollMode})
	p.waiting = p.polled.Waiting
	for i, e := range p.polled.Entries {
		if o := t.ops[e.Op]; o != nil {
			o.entries = append(o.entries, e)
		}
		expected := t.ledger.account(p.queue, e)
		if i < 4 || expected != "" {
			fmt.Fprintf(t.config.Log, "  ep%d reads op%d %v\n", p.id, e.Op, e)
		}
		t.expect(expected == "", expected, "%v", e)
	}
	p.log = append(p.log, p.polled.Entries...)
	t.heard += len(p.polled.Entries)
}

// op is an operation, with the completions that named it.
type op struct {
	host.Op
	port    *port
	entries []host.Entry
}

// newOp prepares an operation on parts of a region.
func (p *port) newOp(call fabric.Call, r *region, segments ...host.Segment) *op {
	o := &op{Op: host.Op{ID: p.t.nextID(), Call: call, Local: segments}, port: p}
	if r != nil {
		o.Region = r.id
	}
	p.t.ops[o.ID] = o
	return o
}

// submit makes one request, and enters in the ledger what the provider took.
func (p *port) submit(request host.Post) host.Reply {
	reply := p.ask(request)
	p.t.ledger.post(p.queue, request.Ops[:reply.Number])
	return reply
}

// offer posts operations without progress, and returns those that are left
// after the first -FI_EAGAIN.
func (p *port) offer(ops []*op) []*op {
	// A queue that is nearly full is not worth a long request.
	for batch := 4; len(ops) > 0; batch = min(4*batch, 256) {
		request := host.Post{Port: p.id}
		for _, o := range ops[:min(len(ops), batch)] {
			request.Ops = append(request.Ops, o.Op)
		}
		reply := p.submit(request)
		ops = ops[reply.Number:]
		if reply.Returned(fabric.ErrAgain) {
			break
		} else if reply.Returned(fabric.ErrNoMemory) {
			p.t.expect(false, "-FI_EAGAIN from "+ops[0].String()+" once the queue is full", "%s", returned(reply))
		}
		p.t.succeeded(request, reply)
	}
	return ops
}

// post posts operations, with progress after each -FI_EAGAIN.
func (p *port) post(ops ...*op) {
	ops = p.offer(ops)
	if len(ops) == 0 {
		return
	}
	// To take more, a provider may need a peer that the script is holding back.
	for _, other := range p.t.ports {
		if other.pollMode == host.NoProgress {
			other.pollMode = host.Reading
			defer func() { other.pollMode = host.NoProgress }()
		}
	}
	p.t.await(ops[0].String()+" to stop returning -FI_EAGAIN", func() bool {
		ops = p.offer(ops)
		return len(ops) == 0
	})
}

// attempt is post for an operation that the call itself may reject.
func (o *op) attempt() *fabric.Error {
	request := host.Post{Port: o.port.id, Ops: []host.Op{o.Op}}
	var reply host.Reply
	o.port.t.await(o.String()+" to stop returning -FI_EAGAIN", func() bool {
		reply = o.port.submit(request)
		return !reply.Returned(fabric.ErrAgain)
	})
	if reply.Returned(fabric.ErrNoSys, fabric.ErrNotSupported) { // a missing call has rejected nothing
		o.port.t.succeeded(request, reply)
	}
	return reply.Failed
}

func (o *op) done() bool   { return len(o.entries) > 0 }
func (o *op) failed() bool { return o.done() && o.entries[0].Code != 0 }

// ends waits for the operation's completion, good or bad.
func (o *op) ends() host.Entry {
	o.port.t.await("a completion of "+o.String(), o.done)
	return o.entries[0]
}

// succeeds waits for a good completion.
func (o *op) succeeds() {
	e := o.ends()
	o.port.t.expect(e.Code == 0, o.String()+" to succeed", "%v", e)
}

// once checks the number of completions so far.
func (o *op) once() {
	if len(o.entries) != 1 {
		o.port.t.expect(false, "one completion of "+o.String(), "%d: %v", len(o.entries), o.entries)
	}
}

// cancel does not judge the call's result, which only the completion can.
func (o *op) cancel() {
	request := host.Cancel{Port: o.port.id, Op: o.ID}
	o.port.t.await("fi_cancel to stop returning -FI_EAGAIN", func() bool {
		reply := o.port.ask(request)
		if reply.Returned(fabric.ErrNoSys, fabric.ErrNotSupported) {
			o.port.t.succeeded(request, reply)
		}
		// psm3 goes on refusing to cancel a matched receive.
		return !reply.Returned(fabric.ErrAgain) || o.done()
	})
}
