package model

import (
	"maps"
	"slices"

	"fabt/internal/work/program"
)

type buffer struct {
	program.Alloc
	// content is what the program has stored, and then Any wherever an operation may have written.
	content []program.Piece
	// claims are those operations, unless a store has covered what they wrote.
	claims       []*operation
	deregistered bool
}

func (m *Model) followMemory(statement program.Statement) {
	switch s := statement.(type) {
	case program.Alloc:
		m.buffers[s.Buffer] = &buffer{Alloc: s, content: slices.Clone(s.Content)}
	case program.Register:
		b := m.buffers[s.Buffer]
		b.Access, b.deregistered = s.Access, s.Try
	case program.Deregister:
		m.buffers[s.Buffer].deregistered = true
	case program.Remap:
		b := m.buffers[s.Buffer]
		b.content, b.claims = nil, nil
	case program.Leave:
		m.provoked = true
		maps.DeleteFunc(m.buffers, func(_ program.Buffer, b *buffer) bool { return m.eps[b.EP].Side == program.Third })
	case program.Store:
		m.store(m.buffers[s.Buffer], s.Content)
	}
}

func (m *Model) store(b *buffer, content []program.Piece) {
	b.content = append(b.content, content...)
	for _, o := range b.claims {
		for _, p := range content {
			if overlap(o.landing(), []program.Segment{p.Span()}) {
				o.unsure = true
			}
		}
		if !o.ended {
			b.content = append(b.content, program.Fill(program.Any, o.landing()...)...)
		}
	}
}

// invalid is true of an RMA that its target must refuse.
func (m *Model) invalid(p program.Post) bool {
	if p.Window == 0 {
		return false
	}
	w, access := m.buffers[p.Window], program.Flags(program.RemoteWrite)
	if p.Call.Kind() == program.KindRead {
		access = program.RemoteRead
	}
	outside := func(s program.Segment) bool { return s.Offset < 0 || s.End() > max(w.Size, 1) }
	return p.KeyMask != 0 || w.deregistered || w.Access&access == 0 || slices.ContainsFunc(p.Remote, outside)
}

// landing is where the operation writes, in sink.
func (o *operation) landing() []program.Segment {
	if o.writes {
		return o.Remote
	}
	return o.Local
}

func (o *operation) sink() program.Buffer {
	switch kind := o.Call.Kind(); {
	case kind == program.KindWrite:
		return o.Window
	case kind == program.KindRead, kind.IsRecv():
		return o.Buffer
	}
	return 0
}

// claim notes what an operation carries, and where it may write.
func (m *Model) claim(o *operation) {
	switch kind := o.Call.Kind(); {
	case kind.Operands() > 0: // it is for the program to compute what an atomic leaves
		m.buffers[o.Window].spoil(o.Remote)
		m.buffers[o.Buffer].spoil(o.Local[1:min(len(o.Local), 2)])
	case kind == program.KindRead:
		o.payload = program.Gather(m.buffers[o.Window].content, o.Remote)
	case !kind.IsRecv() && o.Buffer != 0:
		o.payload = program.Gather(m.buffers[o.Buffer].content, o.Local)
	}
	b := m.buffers[o.sink()]
	if b == nil {
		return
	}
	o.unsure = m.invalid(o.Post)
	landing := o.landing()
	for _, earlier := range b.claims {
		if overlap(earlier.landing(), landing) {
			earlier.unsure, o.unsure = true, o.unsure || !earlier.visible()
		}
	}
	b.claims = append(b.claims, o)
	b.content = append(b.content, program.Fill(program.Any, o.landing()...)...)
}

// spoil lets the segments hold anything.
func (b *buffer) spoil(segments []program.Segment) {
	for _, earlier := range b.claims {
		earlier.unsure = earlier.unsure || overlap(earlier.landing(), segments)
	}
	b.content = append(b.content, program.Fill(program.Any, segments...)...)
}

// visible is true once the operation's bytes must be in place.
func (o *operation) visible() bool {
	return o.succeeded && (o.Call.Kind() != program.KindWrite || o.Flags&program.DeliveryComplete != 0)
}

func overlap(these, those []program.Segment) bool {
	for _, a := range these {
		for _, b := range those {
			if max(a.Offset, b.Offset) < min(a.End(), b.End()) {
				return true
			}
		}
	}
	return false
}
