package cases

import (
	"fmt"

	"fabt/internal/engine/conform/host"
	"fabt/internal/work/program"
)

// The sides: where the script runs, and the other.
const near, far = program.Put, program.Get

// port is an endpoint on either side.
type port struct {
	host.Limits
	t    *trial
	spec program.Open
	id   program.EP
}

// create makes a port that is neither bound nor enabled.
func (t *trial) create(s program.Side, spec program.Open) *port {
	t.lastEP++
	spec.EP, spec.Side = t.lastEP, s
	t.do(spec)
	return &port{Limits: t.Limits(spec.EP), t: t, spec: spec, id: spec.EP}
}

// open makes an enabled port.
func (t *trial) open(s program.Side, spec program.Open) *port {
	p := t.create(s, spec)
	p.bind()
	p.enable()
	return p
}

func (p *port) has(caps program.Caps) bool { return program.Caps(p.Caps)&caps == caps }

func (p *port) bind()                    { p.t.do(program.Bind{EP: p.id}) }
func (p *port) enable()                  { p.t.do(program.Enable{EP: p.id}) }
func (p *port) close()                   { p.t.do(program.Close{EP: p.id}) }
func (p *port) poll()                    { p.t.do(program.Poll{EP: p.id}) }
func (p *port) insert(peer *port)        { p.t.do(program.Insert{EP: p.id, Peer: peer.id}) }
func (p *port) remove(peer *port)        { p.t.do(program.Remove{EP: p.id, Peer: peer.id}) }
func (p *port) attend(mode program.Mode) { p.t.do(program.Attend{EP: p.id, Mode: mode}) }

// sibling opens another endpoint on the same queue and address vector.
func (p *port) sibling() *port {
	spec := p.spec
	spec.Beside = p.id
	return p.t.open(spec.Side, spec)
}

// op is an operation, which is no part of the program until it is posted.
type op struct {
	program.Post
	port *port
}

// newOp prepares an operation on parts of a region.
func (p *port) newOp(post program.Post, r *region, segments ...program.Segment) *op {
	p.t.lastOp++
	post.Op, post.EP, post.Local = p.t.lastOp, p.id, segments
	if r != nil {
		post.Buffer = r.id
	}
	return &op{post, p}
}

// twin prepares the same operation again.
func (o *op) twin() *op {
	twin := o.port.newOp(o.Post, nil, o.Local...)
	twin.How = program.Insist
	return twin
}

// post posts operations, with progress after each -FI_EAGAIN.
func (p *port) post(ops ...*op) {
	for _, o := range ops {
		p.t.do(o.Post)
	}
}

func (o *op) postBy(how program.How) {
	o.How = how
	o.port.post(o)
}

// offer posts an operation without progress, and reports whether it was taken.
func (o *op) offer() bool {
	o.postBy(program.Later)
	o.port.t.do(program.Offer{Op: o.Op})
	return o.posted() == o.Count()
}

func (o *op) posted() int { return o.port.t.number("posted(%v)", o.Op) }
func (o *op) count() int  { return o.port.t.number("count(%v)", o.Op) }

// entry names a completion in a condition.
func (o *op) entry(n int) string { return fmt.Sprintf("%v[%d]", o.Op, n) }

// ends waits for the operation's completion, good or bad.
func (o *op) ends() { o.port.t.await("a completion of "+o.String(), "count(%v) > 0", o.Op) }

// succeeds waits for a good completion.
func (o *op) succeeds() {
	o.ends()
	o.port.t.expect(o.String()+" to succeed", "%v[0].err == 0", o.Op)
}

// once checks the number of completions so far.
func (o *op) once() { o.port.t.expect("one completion of "+o.String(), "count(%v) == 1", o.Op) }

func (o *op) cancel() { o.port.t.do(program.Cancel{Op: o.Op}) }
