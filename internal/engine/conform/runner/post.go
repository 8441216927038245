package runner

import (
	"cmp"
	"fmt"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/model"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

// operation is a Post, with the completions that named it.
type operation struct {
	program.Post
	ep *endpoint
	// first is the hosts' number for the first of the series, and context for the one whose context it has.
	first, context int
	posted         int
	entries        []model.Completion
}

// context is one operation of a series.
type context struct {
	*operation
	index int
}

func (r *Runner) executeData(statement program.Statement) bool {
	switch s := statement.(type) {
	case program.Post:
		r.requireLimits(s)
		r.post(r.declare(s))
	case program.Offer:
		o := r.ops[s.Op]
		until := min(o.posted+cmp.Or(s.Most, o.Count()), o.Count())
		if s.Insist {
			r.insist(o, until)
		} else {
			r.offer(o, until)
		}
	case program.Cancel:
		r.cancel(r.ops[s.Op])
	default:
		return false
	}
	return true
}

func (r *Runner) declare(s program.Post) *operation {
	o := &operation{Post: s, ep: r.eps[s.EP], first: len(r.contexts) + 1}
	r.ops[s.Op] = o
	for i := range s.Count() {
		r.contexts[o.first+i] = context{o, i}
	}
	if s.Context != 0 {
		earlier := r.ops[s.Context]
		o.context = cmp.Or(earlier.context, earlier.first)
		r.contexts[o.context] = context{o, 0}
	}
	return o
}

func (r *Runner) post(o *operation) {
	switch o.How {
	case program.Insist:
		r.insist(o, o.Count())
	case program.Try:
		r.attempt(o)
	case program.Retry:
		r.retry(o)
	case program.Seek:
		r.seek(o)
	case program.Later:
	}
}

// nth is one operation of a series, as a host takes it.
func (r *Runner) nth(o *operation, i int) host.Op {
	p := o.Nth(i)
	op := host.Op{ID: o.first + i, Context: o.context, Region: int(p.Buffer), Local: p.Local, Remote: p.Remote, Call: fabric.Call{
		Form: fabric.Form(p.Call.Form()), Peer: fabric.AnyAddr, Flags: uint64(p.Flags), Tag: p.Tag, Ignore: p.Ignore,
	}}
	if p.Datatype == "" {
		op.Call.Kind = fabric.Kind(p.Call.Kind())
	} else {
		op.Atomic = fabric.Atomic{Name: string(p.Call), Datatype: p.Datatype.Number(), Operation: p.Operation.Number(), Count: p.Remote[0].Size / p.Datatype.Size()}
	}
	if p.HasData() {
		op.Call.Data = p.Data
	}
	if p.Peer != 0 {
		op.Call.Peer = o.ep.peers[p.Peer]
	}
	if p.Window != 0 {
		op.Window = r.buffers[p.Window].Window
		op.Window.Key ^= p.KeyMask
	}
	return op
}

// submit makes one request for the next operations, and tells the model what the provider took.
func (r *Runner) submit(o *operation, count int) (host.Post, host.Reply) {
	r.requireOrder(o, count)
	request := host.Post{Port: o.ep.id}
	for i := range count {
		request.Ops = append(request.Ops, r.nth(o, o.posted+i))
	}
	reply := r.ask(o.ep.side, request)
	for range reply.Number {
		r.model.Posted(o.Op)
		o.posted++
	}
	r.taken += int(reply.Number)
	r.Advances.Add(int64(reply.Number))
	return request, reply
}

// offer posts without progress, until so many are posted or the first -FI_EAGAIN.
func (r *Runner) offer(o *operation, until int) {
	if o.Depth > 0 {
		until = min(until, len(o.entries)+o.Depth)
	}
	// A queue that is nearly full is not worth a long request.
	for batch := 4; o.posted < until; batch = min(4*batch, 256) {
		request, reply := r.submit(o, min(until-o.posted, batch))
		if reply.Returned(fabric.ErrAgain) {
			return
		} else if reply.Returned(fabric.ErrNoMemory) {
			r.fail(result.Violation, "-FI_EAGAIN from "+o.String()+" once the queue is full", reply.Failed.Code.Error())
		}
		r.succeeded(request, reply)
	}
}

// insist is offer with a round after each -FI_EAGAIN.
func (r *Runner) insist(o *operation, until int) {
	r.offer(o, until)
	if o.posted >= until {
		return
	}
	// To take more, a provider may need a peer that the program is holding back.
	for _, e := range r.active {
		if e.mode == program.NoProgress {
			e.mode = program.Reading
			defer func() { e.mode = program.NoProgress }()
		}
	}
	r.await(o.String()+" to stop returning -FI_EAGAIN", func() bool {
		r.offer(o, until)
		return o.posted >= until
	})
}

// attempt is insist for an operation that the call itself may reject.
func (r *Runner) attempt(o *operation) {
	var request host.Post
	r.await(o.String()+" to stop returning -FI_EAGAIN", func() bool {
		request, r.last = r.submit(o, 1)
		return !r.last.Returned(fabric.ErrAgain)
	})
	if r.last.Returned(fabric.ErrNoSys, fabric.ErrNotSupported) { // a missing call has rejected nothing
		r.succeeded(request, r.last)
	}
}

func (r *Runner) ends(o *operation) model.Completion {
	r.await("a completion of "+o.String(), func() bool { return len(o.entries) > 0 })
	return o.entries[0]
}

func (r *Runner) again(o *operation) {
	o.posted, o.entries = 0, nil
	r.model.Again(o.Op)
}

// retry lets an operation fail for a while, but never silently. The while is a time
// as well as a count: rxm looks for lost connections every 10 ms.
func (r *Runner) retry(o *operation) {
	const attempts = 5
	observed := ""
	for n, began := 0, lifecycle.Now(); n < attempts || lifecycle.Now()-began < r.Patience; n++ {
		r.attempt(o)
		switch {
		case r.last.Failed != nil:
			observed = r.last.Failed.Error()
			// Only a refused call shows a disabled endpoint, and no other may be enabled.
			r.ask(o.ep.side, host.Enable{Port: o.ep.id})
		case r.ends(o).Code == 0:
			return
		default:
			observed = o.entries[0].String()
		}
		r.settle()
		r.again(o)
	}
	r.fail(result.Violation, fmt.Sprintf("an attempt to succeed within %v", r.Patience), observed)
}

func (r *Runner) seek(o *operation) {
	for left := leastRounds; ; left-- {
		r.settle()
		r.insist(o, 1)
		if r.ends(o).Code != fabric.ErrNoMessage || left == 0 {
			return
		}
		r.again(o)
	}
}

func (r *Runner) cancel(o *operation) {
	for i := range o.posted {
		request := host.Cancel{Port: o.ep.id, Op: cmp.Or(o.context, o.first+i)}
		r.await("fi_cancel to stop returning -FI_EAGAIN", func() bool {
			reply := r.ask(o.ep.side, request)
			if reply.Returned(fabric.ErrNoSys, fabric.ErrNotSupported) {
				r.succeeded(request, reply)
			}
			// psm3 goes on refusing to cancel a matched receive.
			return !reply.Returned(fabric.ErrAgain) || len(o.entries) > i
		})
	}
}
