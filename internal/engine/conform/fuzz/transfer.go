package fuzz

import (
	"slices"

	"fabt/internal/work/program"
)

// mostBytes bounds what a program moves, one huge transfer apart.
const mostBytes = 2 << 20

// route is an action with its two endpoints.
type route struct {
	Action
	from, to *endpoint
}

func (r route) has(f Features) bool { return r.Traits.Has(f) }

func (b *builder) transfer(a Action) {
	if a.From == a.To || b.left && (sides[a.From] == program.Third || sides[a.To] == program.Third) {
		return
	}
	r := route{a, b.endpoint(a.From), b.endpoint(a.To)}
	broken := b.broken(r)
	if b.Clogged(r.from.EP) || b.Clogged(r.to.EP) || broken && (len(b.Backlog()) > 0 || r.has(Atomic)) {
		return
	}
	if broken {
		r.Traits &^= Flood | Refused | Reregister | Peek | Unexpected | Inject | Data
	}
	b.insert(r.from, r.to)
	if !r.has(Stranger) || r.has(Directed) {
		b.insert(r.to, r.from)
	} else if !r.to.peers[r.from.EP] {
		b.Features |= Stranger
	}
	if r.from.Side == r.to.Side {
		b.Features |= OneProcess
	}
	if b.bytes > mostBytes {
		r.Size = min(r.Size, 1021)
	}
	r.Size = int(min(uint64(r.Size), b.limits.MaxMessage))
	message := r.Traits.hasAny(Msg | Tagged)
	switch {
	case r.Verb == Prepost && message:
		b.prepost(r)
	case r.Verb == Prepost:
	case r.has(Flood):
		b.flood(r)
	case message:
		b.message(r)
	case r.has(Atomic):
		b.atomic(r)
	default:
		b.rma(r)
	}
}

func (b *builder) broken(r route) bool { return b.Broken(r.from.EP) || b.Broken(r.to.EP) }

// sized notes a transfer's size.
func (b *builder) sized(size int) {
	b.bytes += size
	switch {
	case size == 0:
		b.Features |= Empty
	case size > 1<<20:
		b.Features |= Huge
	case size > 1<<17:
		b.Features |= Large
	case size > 1<<12:
		b.Features |= Medium
	}
}

// layout cuts some bytes into segments with gaps between them. It gives their span too.
func (b *builder) layout(r route, size, most int) (segments []program.Segment, span int) {
	count := 1
	if r.has(Vector) {
		count = max(min(2+r.Pick%3, most, size), 1)
	}
	if count > 1 {
		b.Features |= Vector
	}
	for left := count; left > 0; left-- {
		part := size
		if left > 1 {
			part = 1 + (size-left)*(r.Pick%7)/8
		}
		segments, size, span = append(segments, program.Segment{Offset: span, Size: part}), size-part, span+part+5
	}
	return segments, span - 5
}

// alloc makes a buffer, with a pattern of its own in the segments.
func (b *builder) alloc(e *endpoint, size int, access program.Flags, filled ...program.Segment) program.Buffer {
	b.lastBuffer++
	b.do(program.Alloc{Buffer: b.lastBuffer, EP: e.EP, Size: size, Access: access, Content: program.Fill(program.Seed(b.lastBuffer), filled...)})
	return b.lastBuffer
}

func (b *builder) newPost(e *endpoint) program.Post {
	b.lastOp++
	return program.Post{Op: b.lastOp, EP: e.EP}
}

var transmitKinds = map[Features]program.Kind{Msg: program.KindSend, Tagged: program.KindTaggedSend, Write: program.KindWrite, Read: program.KindRead}

// call chooses the call and flags that carry the route's traits, for so many bytes in so many segments.
func (b *builder) call(r route, p *program.Post, kind program.Kind) {
	form, size := r.Form, program.Length(p.Local)
	injects := r.has(Inject) && size <= b.limits.InjectSize && len(p.Local) == 1
	delivers := r.has(Delivery) && kind != program.KindRead
	switch {
	case delivers || len(p.Remote) > 1 || len(p.Local) > 1 && r.has(Data):
		form = program.FormMessage
	case len(p.Local) > 1:
		form = max(form, program.FormVector)
	case form == program.FormMessage:
	case injects && r.has(Data):
		form = program.FormInjectData
	case injects:
		form = program.FormInject
	case r.has(Data):
		form = program.FormData
	}
	p.Call, p.Peer = kind.Through(form), r.to.EP
	b.Features |= r.Traits & (kinds | Data)
	if r.has(Data) {
		p.Data = uint64(p.Op) << 12
	}
	for _, option := range []struct {
		on      bool
		feature Features
		flag    program.Flags
	}{{injects, Inject, program.Inject}, {delivers, Delivery, program.DeliveryComplete}, {r.has(Data), Data, program.RemoteCQData}} {
		if option.on {
			b.Features |= option.feature
		}
		if option.on && form == program.FormMessage {
			p.Flags |= option.flag
		}
	}
}

// transmit posts in the only way that every provider must bear.
func (b *builder) transmit(r route, p program.Post) {
	met := b.Met(p.EP, p.Peer)
	switch {
	case p.How != program.Insist:
		b.wake()
		b.awake(r.from, p)
	case b.broken(r):
		b.wake()
		p.How = program.Try
		b.awake(r.from, p)
	case len(b.Backlog()) > 0:
		// Behind a message that waits, -FI_EAGAIN may last.
		p.How = program.Later
		b.do(p, program.Offer{Op: p.Op})
		if !met {
			b.do(program.Settle{}, program.Offer{Op: p.Op})
		}
		b.assume("posted(%v) == 1", p.Op)
	default:
		b.awake(r.from, p)
	}
	b.unread = append(b.unread, p.Op)
	if p.Call.Form().Injects() || p.Flags&program.Inject != 0 {
		b.do(program.Store{Buffer: p.Buffer, Content: program.Fill(program.Seed(p.Buffer)+1000, p.Local[0])})
	}
	if r.has(Withhold) && !b.broken(r) {
		b.withhold([]*endpoint{r.from, r.to}[r.Pick/targetStops%2], program.NoProgress)
		b.progress(r.from, false)
	}
}

func (b *builder) rma(r route) {
	if r.has(Refused) {
		b.refusal(r)
		return
	}
	if r.has(Reregister) { // only its bytes show that a write is done with its window
		r.Size = max(r.Size, 8)
	}
	p := b.access(r, nil)
	if b.broken(r) && r.Pick%2 == 0 {
		p.How = program.Retry
	}
	b.transmit(r, p)
	if !r.has(Reregister) {
		return
	}
	b.sync()
	if b.broken(r) {
		return
	}
	// The same addresses get other pages, and another key.
	b.do(program.Deregister{Buffer: p.Window}, program.Remap{Buffer: p.Window})
	b.do(program.Register{Buffer: p.Window, Access: rights(r)})
	b.Features |= Reregister
	b.transmit(r, b.access(r, &p))
}

func rights(r route) program.Flags {
	if r.has(Read) {
		return program.RemoteRead
	}
	return program.RemoteWrite
}

// access prepares a write or a read, with a window of its own or that of an earlier one.
func (b *builder) access(r route, earlier *program.Post) program.Post {
	p := b.newPost(r.from)
	var span, remoteSpan int
	p.Local, span = b.layout(r, r.Size, b.limits.SendSegments)
	p.Remote, remoteSpan = b.layout(r, r.Size, 1+r.Pick%2*(b.limits.RemoteSegments-1))
	var theirs []program.Piece
	if r.has(Read) {
		p.Buffer, theirs = b.alloc(r.from, span, program.Read), program.Fill(program.Seed(p.Op)+2000, p.Remote...)
	} else {
		p.Buffer = b.alloc(r.from, span, program.Write, p.Local...)
	}
	if earlier == nil {
		b.lastBuffer++
		p.Window = b.lastBuffer
		b.do(program.Alloc{Buffer: p.Window, EP: r.to.EP, Size: remoteSpan, Access: rights(r), Content: theirs, Apart: r.has(Reregister)})
	} else {
		p.Window = earlier.Window
		b.do(program.Store{Buffer: p.Window, Content: theirs})
	}
	b.call(r, &p, transmitKinds[r.Traits&kinds])
	b.sized(r.Size)
	return p
}

// refusal makes an access that its target must refuse. All that it names is mapped.
func (b *builder) refusal(r route) {
	b.sync()
	if b.broken(r) {
		return
	}
	r.Traits, r.Size = r.Traits&(kinds|Vector)|Delivery, max(r.Size, 1)
	had := b.Features
	p := b.access(r, nil)
	b.Features = b.Features&^Delivery | had | Refused
	switch way := r.Pick % 4; {
	case way == 0, way == 2 && r.has(Read): // hardware may let what is writable be read
		p.KeyMask = 0x5a5a
	case way == 1:
		p.Remote[len(p.Remote)-1].Offset += 8
	case way == 2:
		b.do(program.Deregister{Buffer: p.Window}, program.Register{Buffer: p.Window, Access: program.RemoteRead})
	default:
		b.do(program.Deregister{Buffer: p.Window})
	}
	p.How = program.Try
	b.transmit(r, p)
	b.audit()
}

// atomic keeps to the operations that only move bytes. Arithmetic has cases of its own.
func (b *builder) atomic(r route) {
	kind := []program.Kind{program.KindAtomic, program.KindFetch, program.KindCompare}[r.Pick%3]
	p := b.newPost(r.from)
	p.Datatype = []program.Datatype{"FI_UINT64", "FI_UINT32", "FI_UINT8"}[r.Pick/3%3]
	p.Operation, p.Peer = "FI_ATOMIC_WRITE", r.to.EP
	if kind == program.KindCompare {
		p.Operation = "FI_CSWAP"
	}
	count := 1 + r.Size/p.Datatype.Size()%32
	size, form := count*p.Datatype.Size(), r.Form
	if r.has(Inject) && kind == program.KindAtomic && size <= b.limits.InjectSize {
		form, b.Features = program.FormInject, b.Features|Inject
	}
	p.Call, p.Remote = kind.Through(form), []program.Segment{{Size: size}}
	b.do(program.Valid{EP: p.EP, Call: p.Call, Datatype: p.Datatype, Operation: p.Operation})
	b.assume("rc == 0 && size >= %d", count)
	for i := range kind.Operands() {
		p.Local = append(p.Local, program.Segment{Offset: i * (size + 32) &^ 15, Size: size})
	}
	p.Window = b.alloc(r.to, size, program.RemoteRead|program.RemoteWrite, p.Remote...)
	p.Buffer = b.alloc(r.from, p.Local[len(p.Local)-1].End(), program.Read|program.Write, p.Local[0])
	if kind == program.KindCompare {
		b.do(program.Store{Buffer: p.Buffer, Content: program.Fill(program.Seed(p.Window), p.Local[2])})
	}
	b.Features |= Atomic
	b.transmit(r, p)
}

// flood posts more than a queue holds, first without any progress.
func (b *builder) flood(r route) {
	const floodTag = 0x1000
	b.sync()
	r.Traits &^= Vector | Data
	size, times := 1+r.Size%64, 1500
	p, recv := b.newPost(r.from), b.newPost(r.to)
	p.Local, p.Tag, p.Step, p.How = []program.Segment{{Size: size}}, floodTag, size, program.Later
	if !r.has(Tagged) {
		p.Tag = 0
	}
	b.call(r, &p, transmitKinds[r.Traits&kinds])
	message := !p.Call.Kind().IsRMA()
	_, _, taken := b.Room(p)
	if message {
		times = min(b.limits.RecvDepth-2*mostActions, 600)
	}
	if b.broken(r) || message && taken || times < 2 {
		return
	}
	p.Times = times
	whole := program.Segment{Size: size * times}
	switch {
	case message:
		p.Buffer = b.alloc(r.from, whole.Size, program.Send, whole)
		recv.Call, recv.Buffer = (p.Call.Kind() + 1).Through(program.FormPlain), b.alloc(r.to, whole.Size, program.Recv)
		recv.Local, recv.Tag, recv.Times, recv.Step = p.Local, p.Tag, times, size
	case r.has(Read):
		p.Buffer, p.Window = b.alloc(r.from, whole.Size, program.Read), b.alloc(r.to, whole.Size, rights(r), whole)
	default:
		p.Buffer, p.Window = b.alloc(r.from, whole.Size, program.Write, whole), b.alloc(r.to, whole.Size, rights(r))
	}
	steps := []program.Statement{p, program.Offer{Op: p.Op}, program.Offer{Op: p.Op, Insist: true}}
	switch {
	case !message:
		p.Remote, p.RemoteStep = p.Local, size
		steps[0] = p
	case r.has(Unexpected):
		steps, b.Features = slices.Insert(steps, 2, []program.Statement{program.Settle{}, recv}...), b.Features|Unexpected
	default:
		steps = slices.Insert(steps, 0, program.Statement(recv))
	}
	// A queue that nobody reads may stay full.
	b.wake()
	b.awake(r.from, steps...)
	b.Features |= Flood
	b.audit()
}
