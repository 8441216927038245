package host

import (
	"cmp"
	"fmt"

	"fabt/internal/fabric"
	"fabt/internal/work/program"
)

// Segment is part of a region.
type Segment = program.Segment

// Op is one operation.
type Op struct {
	ID int
	// Context is an earlier operation whose context this one uses, if any.
	Context int
	Call    fabric.Call
	Region  int
	Local   []Segment
	// Remote lies in Window.
	Remote []Segment
	Window Window
	Atomic fabric.Atomic
}

// name is the call's. Programs number the kinds and forms as package fabric does.
func (o Op) name() program.Call {
	if o.Atomic.Name != "" {
		return program.Call(o.Atomic.Name)
	}
	return program.Kind(o.Call.Kind).Through(program.Form(o.Call.Form))
}

func (o Op) String() string {
	return program.Post{Call: o.name(), Local: o.Local, Remote: o.Remote, Tag: o.Call.Tag, Flags: program.Flags(o.Call.Flags)}.String()
}

// Post posts operations until one fails, and sets Number to how many were taken.
type Post struct {
	Port int
	Ops  []Op
}

func (r Post) String() string {
	first := r.Ops[0]
	text := fmt.Sprintf("op%d = %s on ep%d, peer %s", first.ID, first, r.Port, addrName(first.Call.Peer))
	if len(r.Ops) > 1 {
		text += fmt.Sprintf(", and up to %d more", len(r.Ops)-1)
	}
	return text
}

func (r Post) serve(h *Host, reply *Reply) error {
	p := h.ports[r.Port]
	p.queue.armed = false
	for _, op := range r.Ops {
		request, err := h.build(p, op)
		if err != nil {
			return err
		}
		context := h.requests[cmp.Or(op.Context, op.ID)]
		if op.Atomic.Name != "" {
			err = p.endpoint.IssueAtomic(op.Call, op.Atomic, request, context)
		} else {
			err = p.endpoint.Issue(string(op.name()), op.Call, request, context)
		}
		if err != nil {
			return err
		}
		reply.Number++
	}
	return nil
}

func (h *Host) build(p *port, op Op) (*fabric.Request, error) {
	request, err := h.request(op.ID)
	if err != nil {
		return nil, err
	}
	key, err := p.keyFor(op)
	if err != nil {
		return nil, err
	}
	request.ClearSegments()
	for _, s := range op.Local {
		region := h.regions[op.Region]
		request.AddLocal(region.memory, Guard+s.Offset, s.Size, &region.mr)
	}
	for _, s := range op.Remote {
		request.AddRemote(op.Window.Remote+uint64(s.Offset), s.Size, key)
	}
	return request, nil
}

// request gives each operation a context that no other ever has.
func (h *Host) request(id int) (*fabric.Request, error) {
	if request := h.requests[id]; request != nil {
		return request, nil
	}
	if len(h.spare) == 0 {
		requests, memory, err := fabric.AllocRequests(256)
		if err != nil {
			return nil, err
		}
		h.spare, h.owned = requests, append(h.owned, memory)
	}
	request := &h.spare[0]
	h.spare = h.spare[1:]
	h.requests[id], h.contexts[request.Context()] = request, id
	return request, nil
}

// Cancel cancels an operation.
type Cancel struct{ Port, Op int }

func (r Cancel) String() string { return fmt.Sprintf("fi_cancel(ep%d, op%d)", r.Port, r.Op) }

func (r Cancel) serve(h *Host, _ *Reply) error {
	p := h.ports[r.Port]
	p.queue.armed = false
	return p.endpoint.CancelRequest(h.requests[r.Op])
}
