package model

import (
	"bytes"
	"maps"
	"slices"

	"fabt/internal/work/program"
)

// Due lists what must still complete: each RMA, and each message and receive
// that have met. Nothing must, once a connection may have broken.
func (m *Model) Due() (all []program.Await) {
	if m.provoked {
		return nil
	}
	for _, op := range slices.Sorted(maps.Keys(m.ops)) {
		s := m.ops[op]
		if slices.ContainsFunc(s.each, m.due) && !slices.ContainsFunc(s.each, m.mayWait) {
			all = append(all, program.Await{Until: program.If("count(%v) >= posted(%v)", op, op), Want: "a completion of " + s.String()})
		}
	}
	return all
}

func (m *Model) due(o *operation) bool { return !o.ended && !m.silent(o) }

// mayWait is true of a message or receive that may not have met the other. Where a
// receive is directed, shared, cancelled or a peek, match may have paired them wrongly.
func (m *Model) mayWait(o *operation) bool {
	kind := o.Call.Kind()
	if kind.IsRMA() {
		return false
	}
	target := m.eps[o.Peer]
	if kind.IsRecv() {
		target = m.eps[o.EP]
	}
	return target.intricate || slices.Contains(target.sends, o) || slices.Contains(target.receives, o)
}

// Buffers lists the memory that Bytes judges.
func (m *Model) Buffers() []program.Buffer { return slices.Sorted(maps.Keys(m.buffers)) }

// Bytes objects unless a buffer holds what was stored in it and moved to it, between
// blank guards. actual has the guards. A receive may hold any message that it fits.
func (m *Model) Bytes(handle program.Buffer, actual []byte) *program.Verify {
	b := m.buffers[handle]
	content := slices.Clone(b.content)
	next := 0
	for _, o := range b.claims {
		switch {
		case o.unsure || !o.visible() || o.Flags&(program.MultiRecv|program.Peek|program.Discard) != 0:
		case o.Call.Kind().IsRMA():
			content = append(content, program.Scatter(o.payload, o.landing())...)
		default:
			content = append(content, received(o, m.sent, &next, actual)...)
		}
	}
	whole := program.Segment{Offset: -program.Guard, Size: len(actual)}
	if bytes.Equal(program.Render(content, whole, actual), actual) {
		return nil
	}
	return &program.Verify{Buffer: handle, Content: content}
}

// received gives the message that a receive holds or, if it holds none, the last that it might.
// The search starts at next, after the message that was found before.
func received(recv *operation, messages []*operation, next *int, actual []byte) (content []program.Piece) {
	for range messages {
		send := messages[*next%len(messages)]
		*next++
		if !fits(send, recv) {
			continue
		}
		content = program.Scatter(send.payload, recv.Local)
		if holds(content, actual) {
			break
		}
	}
	return content
}

func holds(content []program.Piece, actual []byte) bool {
	const glance = 16 // most candidates differ at once
	for _, most := range []int{glance, len(actual)} {
		for _, p := range content {
			s := program.Segment{Offset: p.Offset, Size: min(p.Size, most)}
			part := actual[program.Guard+s.Offset:][:s.Size]
			if !bytes.Equal(program.Render(content, s, part), part) {
				return false
			}
		}
	}
	return true
}
