// Package model owns what is right for any program: which completions may exist, which
// operations must end, and what memory must hold. It follows the statements and makes
// no call. Each objection is a statement that fails, so it becomes part of the program.
package model

import (
	"fabt/internal/work/program"
)

// Model follows one program, up to a reset.
type Model struct {
	eps     map[program.EP]*endpoint
	buffers map[program.Buffer]*buffer
	ops     map[program.Op]*series
	// sent has every message that the provider took, in order.
	sent []*operation
	// messages counts the untagged sends, taken those that a completed receive has had, and
	// writes the writes with data. strays counts the entries that named no operation.
	messages, taken, writes, strays int
	// provoked is set once the program has done something that may break a connection.
	// Operations may then be lost, and error entries may name none.
	provoked   bool
	complaints int
	forecast   *Forecast
}

type endpoint struct {
	program.Open
	// queue is the first endpoint with this one's completion queue.
	queue program.EP
	// sends and receives are the messages for this endpoint, and its receives, that seem to be unmatched.
	sends, receives []*operation
	// intricate is set once a receive is more than a place in a queue.
	intricate bool
}

// series is what one Post has posted.
type series struct {
	program.Post
	each []*operation
	// inherited is the pending operation whose context it took over, if any.
	inherited *operation
	entries   int
	released  bool
}

// operation is one that the provider took.
type operation struct {
	program.Post
	// payload is what a send, write or read carries.
	payload       []program.Piece
	writes, ended bool
	// succeeded and placed come from its completion.
	succeeded bool
	placed    int
	// unsure is set if the operation may be refused or overrun, or shares its memory with another.
	unsure bool
}

// New returns the model of an empty program.
func New() *Model {
	return &Model{eps: map[program.EP]*endpoint{}, buffers: map[program.Buffer]*buffer{}, ops: map[program.Op]*series{}}
}

// Follow takes a statement that is about to run.
func (m *Model) Follow(statement program.Statement) {
	m.foresee(statement)
	switch s := statement.(type) {
	case program.Open:
		m.eps[s.EP] = &endpoint{Open: s, queue: s.EP}
		if s.Beside != 0 {
			m.eps[s.EP].queue = m.eps[s.Beside].queue
		}
	case program.Close:
		m.provoked = m.provoked || s.Part == ""
	case program.Remove:
		m.provoked = true
	case program.Cancel:
		m.provoked = m.provoked || !m.ops[s.Op].Call.Kind().IsRecv()
		m.eps[m.ops[s.Op].EP].intricate = true
	case program.Post:
		m.follow(s)
	default:
		m.followMemory(statement)
	}
}

func (m *Model) follow(p program.Post) {
	s := &series{Post: p}
	m.ops[p.Op] = s
	earlier := m.ops[p.Context]
	if earlier != nil && len(earlier.each) > 0 && !earlier.each[0].ended {
		s.inherited = earlier.each[0]
	}
	m.provoked = m.provoked || m.invalid(p)
	if p.Call.Kind().IsRecv() && (p.Peer != 0 || p.Context != 0 || p.Flags&(program.MultiRecv|program.Peek|program.Claim) != 0) {
		m.eps[p.EP].intricate = true
	}
}

// Posted takes the next operation of a series, which the provider has accepted.
func (m *Model) Posted(op program.Op) {
	s := m.ops[op]
	o := &operation{Post: s.Nth(len(s.each)), writes: s.Call.Kind() == program.KindWrite, ended: s.Call.Form().Injects()}
	s.each = append(s.each, o)
	switch kind := o.Call.Kind(); {
	case kind == program.KindSend:
		m.sent, m.messages = append(m.sent, o), m.messages+1
	case kind == program.KindTaggedSend:
		m.sent = append(m.sent, o)
	case kind == program.KindWrite && o.HasData():
		m.writes++
	}
	m.claim(o)
	m.match(o)
}

// Again forgets the attempt at an operation that is about to be posted once more.
func (m *Model) Again(op program.Op) { m.ops[op] = &series{Post: m.ops[op].Post} }

// match pairs messages with receives as an ordered provider would. That only serves to
// see a truncation coming, and to tell which operations have no reason to wait.
func (m *Model) match(o *operation) {
	kind := o.Call.Kind()
	if kind.IsRMA() || o.Flags&program.Peek != 0 {
		return
	}
	target := m.eps[o.EP]
	mine, theirs := &target.receives, &target.sends
	if !kind.IsRecv() {
		target = m.eps[o.Peer]
		mine, theirs = &target.sends, &target.receives
	}
	for i, other := range *theirs {
		send, recv := other, o
		if !kind.IsRecv() {
			send, recv = o, other
		}
		if recv.ended || !fits(send, recv) {
			continue
		}
		if recv.placed+program.Length(send.Local) > program.Length(recv.Local) && recv.Flags&program.Discard == 0 {
			m.provoked, recv.unsure = true, true // fi_domain(3) leaves an overrun to the provider
		}
		if recv.Flags&program.MultiRecv == 0 {
			*theirs = append((*theirs)[:i], (*theirs)[i+1:]...)
			return
		}
	}
	*mine = append(*mine, o)
}

// fits is true if the receive may take the message.
func fits(send, recv *operation) bool {
	tagged := send.Call.Kind().IsTagged()
	return send.Peer == recv.EP && tagged == recv.Call.Kind().IsTagged() && (!tagged || (send.Tag^recv.Tag)&^recv.Ignore == 0)
}

// silent is true of an operation that the endpoint's selective completion may leave without an entry.
func (m *Model) silent(o *operation) bool {
	return m.eps[o.EP].Selective && o.Flags&program.Completion == 0
}
