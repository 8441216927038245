package model

import (
	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
	"fabt/internal/work/program"
)

// mostComplaints is far more errors than a program has connections to break.
const mostComplaints = 64

// Completion is an entry, with the operation that its context names.
type Completion struct {
	host.Entry
	// Of is zero if that is none. Index says which of a series.
	Of    program.Op
	Index int
	// Reader is the endpoint through whose queue it came.
	Reader program.EP
}

// Releases is true of an entry that gives a multi-receive buffer back.
func (c Completion) Releases() bool { return c.Flags&program.MultiRecv != 0 }

// OnlyReleases is true of one that does nothing else.
func (c Completion) OnlyReleases() bool {
	return c.Code == 0 && c.Len == 0 && c.Flags&program.Meaningful == program.MultiRecv
}

// Misplaced is true of an entry in another queue than its operation's.
func (m *Model) Misplaced(c Completion) bool {
	return c.Of != 0 && m.eps[m.ops[c.Of].EP].queue != m.eps[c.Reader].queue
}

// Account takes an entry that was read. It objects if nothing explains it. It judges
// only whether an entry may exist, since each flag and field has a case of its own.
func (m *Model) Account(c Completion) *program.Expect {
	s := m.ops[c.Of]
	switch {
	case s == nil:
		return m.accountStray(c)
	case m.Misplaced(c):
		return object("the completion of "+s.String()+" on its own endpoint's queue", "misplaced(%v) == 0", s.Op)
	case c.Index >= len(s.each) || s.Call.Form().Injects():
		return object(unposted, "count(%v) <= %d", s.Op, s.entries)
	case s.Flags&program.MultiRecv != 0:
		return m.accountMultiRecv(s, c)
	}
	o, most := s.each[c.Index], "posted("+s.Op.String()+")"
	if s.inherited != nil {
		most += " + 1"
		o.unsure, s.inherited.unsure = true, true
		if o.ended {
			o = s.inherited
		}
	}
	if o.ended {
		return object("one completion of "+s.String()+", and no second", "count(%v) <= %s", s.Op, most)
	}
	s.entries++
	o.ended, o.succeeded, o.placed = true, c.Code == 0, int(c.Len)
	if o.succeeded && o.Call.Kind() == program.KindRecv {
		m.taken++
	}
	return nil
}

// Event objects to an entry in an endpoint's event queue, unless a connection may have broken.
func (m *Model) Event(ep program.EP) *program.Expect {
	if m.provoked {
		return nil
	}
	return object("nothing in the event queue of a healthy FI_EP_RDM endpoint", "events(%v) == 0", ep)
}

const unposted = "no completion without an operation that was posted"

func object(want, condition string, args ...any) *program.Expect {
	return &program.Expect{That: program.If(condition, args...), Want: want}
}

func (m *Model) accountStray(c Completion) *program.Expect {
	switch {
	case c.Code != 0 && c.Context == 0 && m.provoked && m.complaints < mostComplaints:
		m.complaints++
	case m.strays < m.writes:
		m.strays++
	default:
		return object(unposted, "strays(%v) <= %d", c.Reader, m.writes+m.complaints)
	}
	return nil
}

// accountMultiRecv allows an entry for each message, one release and one error, in any order.
func (m *Model) accountMultiRecv(s *series, c Completion) *program.Expect {
	if c.Releases() && s.released {
		return object("one completion that releases "+s.String()+", and no second", "releases(%v) <= 1", s.Op)
	}
	s.released = s.released || c.Releases()
	switch o := s.each[0]; {
	case c.Code == 0 && c.Len == 0 && c.Releases():
	case c.Code == 0, c.Code == fabric.ErrTruncated:
		m.taken++
		if m.taken > m.messages {
			return object("no more completions of "+s.String()+" than messages were sent", "count(%v) <= %d", s.Op, s.entries)
		}
		s.entries++
		o.placed += int(c.Len)
	case o.ended:
		return object("one error completion of "+s.String()+", and no second", "failures(%v) <= 1", s.Op)
	default:
		s.entries++
		o.ended = true
	}
	return nil
}
