package fuzz

import (
	"slices"

	"fabt/internal/work/program"
)

// wildcardBits are those of a tag that a receive may ignore.
const wildcardBits = 3

// envelope is a message without its bytes. A tag tells senders apart, unless the receive is to do that.
func (b *builder) envelope(r route) program.Post {
	p := program.Post{EP: r.from.EP, Peer: r.to.EP, Call: transmitKinds[r.Traits&kinds].Through(program.FormPlain)}
	if r.has(Tagged) {
		p.Tag = uint64(r.Pick % 3)
		if !b.directs(r) {
			p.Tag |= uint64(r.from.EP) << 2
		}
	}
	return p
}

func (b *builder) directs(r route) bool {
	return r.has(Directed) && r.to.peers[r.from.EP] && !b.Stranger(r.to.EP, r.from.EP)
}

func (b *builder) message(r route) {
	send := b.envelope(r)
	// Nothing orders the messages of two senders.
	rival := slices.ContainsFunc(b.Live(), func(p program.Post) bool {
		apart := b.directs(r) && b.wishes[p.Op].Traits.Has(Directed)
		return p.Call.Kind() == program.KindSend && p.Peer == r.to.EP && p.EP != r.from.EP && !apart
	})
	if r.has(Msg) && rival && !b.broken(r) {
		b.sync()
	}
	_, _, posted := b.Room(send)
	if !posted && !r.Traits.hasAny(Unexpected|Peek) {
		b.receive(r, send, 0)
	}
	recv, room, posted := b.Room(send)
	switch {
	case posted && r.has(Truncate) && uint64(program.Length(recv.Local)) < b.limits.MaxMessage:
		r.Size = max(r.Size, program.Length(recv.Local)+1)
	case posted && recv.Flags&program.MultiRecv != 0:
		r.Size = max(min(r.Size, room), 1)
	case posted:
		r.Size = min(r.Size, room)
	case r.has(MultiRecv):
		r.Size = max(r.Size, 1)
	}
	if b.Clogged(r.to.EP) || b.broken(r) && len(b.Backlog()) > 0 {
		return
	}
	p := b.newPost(r.from)
	var span int
	p.Local, span = b.layout(r, r.Size, b.limits.SendSegments)
	p.Tag, p.Buffer = send.Tag, b.alloc(r.from, span, program.Send, p.Local...)
	b.call(r, &p, send.Call.Kind())
	b.sized(r.Size)
	b.wishes[p.Op] = r.Action
	b.transmit(r, p)
	if !posted {
		b.Features |= Unexpected
		if r.Pick/8%4 != 3 {
			b.progress(r.to, false)
		}
	}
}

func (b *builder) prepost(r route) {
	send := b.envelope(r)
	probe := b.asking(r, send)
	_, waits := b.Message(probe)
	if r.has(Peek) && !waits {
		b.peek(probe, program.Peek, program.Insist)
		return
	}
	r.Traits &^= Truncate
	b.receive(r, send, 0)
}

// asking is a receive for a message, without its buffer.
func (b *builder) asking(r route, send program.Post) program.Post {
	p := program.Post{EP: r.to.EP, Call: (send.Call.Kind() + 1).Through(r.Form), Tag: send.Tag}
	if r.has(Wildcard) {
		p.Tag, p.Ignore, b.Features = p.Tag^1, wildcardBits, b.Features|Wildcard
	}
	if b.directs(r) {
		p.Peer = r.from.EP
	}
	return p
}

// receive posts one that fits the message, or an older one that it will take instead.
func (b *builder) receive(r route, send program.Post, claim program.Op) {
	p, size := b.asking(r, send), r.Size
	b.lastOp++
	p.Op, p.Context = b.lastOp, claim
	older, waits := b.Message(p)
	if waits {
		size = program.Length(older.Local)
	}
	room, most := size+[]int{13, 0, 4099}[r.Pick/32%3], b.limits.RecvSegments
	switch {
	case r.has(MultiRecv) && size > 0:
		// It is used up by this message, or has room for a few more.
		room, most = size+[]int{poolThreshold - 1, 3*size + 2*poolThreshold}[r.Pick/32%2], 1
		p.Flags = program.MultiRecv
		if r.has(Truncate) && size > 2*poolThreshold {
			room = size / 2
		}
	case r.has(Truncate) && size > 0:
		room = size / 2
	}
	if room == 0 {
		b.Features |= Empty
	}
	if claim != 0 {
		p.Flags = program.Claim
	}
	var span int
	p.Local, span = b.layout(r, min(room, hugeSize+4099), most)
	p.Buffer = b.alloc(r.to, span, program.Recv)
	if p.Flags != 0 {
		p.Call = p.Call.Kind().Through(program.FormMessage)
	} else if len(p.Local) > 1 {
		p.Call = p.Call.Kind().Through(max(r.Form, program.FormVector))
	}
	if b.Broken(p.EP) {
		p.How = program.Try
	}
	b.do(p)
	b.unread, b.Features = append(b.unread, p.Op), b.Features|r.Traits&kinds
}

// collect takes a message that waits, in the way that its action asked for.
func (b *builder) collect(send program.Post) {
	r := route{b.wishes[send.Op], b.all[send.EP-1], b.all[send.Peer-1]}
	probe := b.asking(r, send)
	if !r.has(Peek) {
		b.receive(r, send, 0)
		return
	}
	first := program.Flags(program.Peek)
	if r.has(Claim) {
		first |= program.Claim
	} else if r.has(Discard) {
		first |= program.Discard
	}
	// Only the oldest message need have arrived.
	found, _ := b.Message(probe)
	if found.Op != b.Backlog()[0].Op {
		b.receive(r, send, 0)
		return
	}
	b.wake()
	op := b.peek(probe, first, program.Seek)
	b.assume("%v[0].err != FI_ENOMSG", op)
	b.Features |= r.Traits & (Claim | Discard)
	switch {
	case r.has(Claim | Discard):
		probe.Context = op
		b.peek(probe, program.Claim|program.Discard, program.Insist)
	case r.has(Claim):
		_, another := b.Message(probe)
		if !another && r.Pick/2%2 == 1 {
			b.peek(probe, program.Peek, program.Insist)
		}
		b.receive(r, send, op)
	case !r.has(Discard):
		b.receive(r, send, 0)
	}
}

// peek is followed by an audit if it is to find nothing, lest a later message overtake it.
func (b *builder) peek(p program.Post, flags program.Flags, how program.How) program.Op {
	b.lastOp++
	p.Op, p.Call, p.Flags, p.How = b.lastOp, "fi_trecvmsg", flags, how
	b.do(p)
	if flags == program.Peek && how != program.Seek {
		b.audit()
	}
	b.Features |= Tagged | Peek
	return p.Op
}
