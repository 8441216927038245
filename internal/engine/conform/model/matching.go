package model

import (
	"slices"

	"fabt/internal/work/program"
)

// messageAlignment is the most that a provider is expected to skip between the messages in a multi-receive buffer.
const messageAlignment = 64

// takes is true if the receive may match the message.
func takes(recv, send program.Post) bool {
	tagged := send.Call.Kind().IsTagged()
	return send.Peer == recv.EP && (recv.Peer == 0 || recv.Peer == send.EP) &&
		tagged == recv.Call.Kind().IsTagged() && (!tagged || (send.Tag^recv.Tag)&^recv.Ignore == 0)
}

func (e *endpointState) messageFor(recv program.Post) int {
	return slices.IndexFunc(e.messages, func(m *opState) bool {
		if recv.Context != 0 {
			return m.claim == recv.Context
		}
		return m.claim == 0 && takes(recv, m.Post)
	})
}

func (e *endpointState) receiveFor(send program.Post) int {
	return slices.IndexFunc(e.receives, func(r *opState) bool { return takes(r.Post, send) })
}

// Message gives the one that a receive would take, if that waits already.
func (f *Forecast) Message(recv program.Post) (send program.Post, waits bool) {
	e := f.endpoints[recv.EP]
	at := e.messageFor(recv)
	if at < 0 {
		return program.Post{}, false
	}
	return e.messages[at].Post, true
}

// Room gives the receive that would take a message, if that is posted already, and the bytes that it is sure to have free.
func (f *Forecast) Room(send program.Post) (recv program.Post, room int, posted bool) {
	e := f.endpoints[send.Peer]
	at := e.receiveFor(send)
	if at < 0 {
		return program.Post{}, 0, false
	}
	return e.receives[at].Post, e.receives[at].size() - e.receives[at].most, true
}

func (f *Forecast) post(o *opState) {
	e := f.endpoints[o.EP]
	f.touch(o.Buffer, o)
	f.touch(o.Window, o)
	f.live = append(f.live, o)
	if o.Call.Kind().IsRecv() {
		o.doubt = e.broken
		f.receive(e, o)
		return
	}
	target := f.endpoints[o.Peer]
	e.met[o.Peer], target.met[o.EP], e.sent = true, true, e.sent+o.Count()
	o.known = target.home.peers[o.EP]
	target.strangers[o.EP] = target.strangers[o.EP] || !o.known
	if e.broken || target.broken || target.closed || e.Selective || target.Selective {
		f.spoil(e, false)
	}
	switch {
	case o.outcome == refused:
		f.spoilAround(false, o)
	case o.isMessage():
		f.send(target, o)
	default:
		o.outcome = succeeds
	}
}

func (f *Forecast) send(target *endpointState, o *opState) {
	at := target.receiveFor(o.Post)
	f.doubtRaces(target)
	if at < 0 {
		target.messages = append(target.messages, o)
	} else if f.pair(target.receives[at], o) {
		target.receives = slices.Delete(target.receives, at, at+1)
	}
}

func (f *Forecast) receive(e *endpointState, o *opState) {
	if o.Flags&(program.MultiRecv|program.Peek|program.Claim) != 0 {
		e.uncounted = true
	}
	f.doubtRaces(e)
	if o.Flags&(program.Peek|program.Discard) != 0 {
		f.peek(e, o)
		return
	}
	for at := e.messageFor(o.Post); at >= 0; at = e.messageFor(o.Post) {
		message := e.messages[at]
		e.messages = slices.Delete(e.messages, at, at+1)
		if f.pair(o, message) {
			return
		}
	}
	e.receives = append(e.receives, o)
}

// doubtRaces looks for a match that timing decides: between two senders, with a cancel,
// or with the insertion of the sender that a receive names.
func (f *Forecast) doubtRaces(e *endpointState) {
	for _, r := range f.live {
		if r.EP != e.EP || !r.Call.Kind().IsRecv() || r.doubt && r.outcome != waits {
			continue
		}
		var sender program.EP
		for _, m := range f.live {
			if !m.isMessage() || !takes(r.Post, m.Post) {
				continue
			}
			if sender != 0 && sender != m.EP || r.outcome == cancelled || r.Peer != 0 && e.strangers[m.EP] || r.doubt && !e.clogged {
				f.spoil(e, true)
				return
			}
			sender = m.EP
		}
	}
}

// peek knows that a message has been found only of one that seeks, and is assumed not to have missed.
func (f *Forecast) peek(e *endpointState, o *opState) {
	at := e.messageFor(o.Post)
	if at < 0 {
		o.outcome = misses
		return
	}
	o.outcome, o.message = finds, e.messages[at]
	switch {
	case o.How != program.Seek && o.Context == 0:
		f.spoil(e, true)
	case o.Flags&program.Discard != 0:
		o.message.outcome, f.endpoints[o.message.EP].uncounted = ends, true
		e.messages = slices.Delete(e.messages, at, at+1)
	case o.Flags&program.Claim != 0:
		o.message.claim = o.Op
	}
}

// pair gives a receive its message, and reports whether that uses the receive up.
func (f *Forecast) pair(r, m *opState) bool {
	e := f.endpoints[r.EP]
	r.message, m.outcome, e.received = m, succeeds, e.received+m.Count()
	switch {
	case r.Times != m.Times || r.Times > 0 && (r.Ignore != 0 || m.size() > r.size()):
		f.spoil(e, true)
	case m.size() > r.size()-r.least:
		// fi_domain(3) leaves it to the provider which end is told, and whether the connection lives.
		r.outcome, m.outcome = overrun, ends
		f.spoilAround(r.isMultiRecv(), r, m)
		return true
	case r.isMultiRecv():
		return f.fill(e, r, m)
	}
	r.outcome = succeeds
	return true
}

func (f *Forecast) fill(e *endpointState, r, m *opState) bool {
	fits := m.size() <= r.size()-r.most
	r.taken, r.least, r.most = append(r.taken, m), r.least+m.size(), r.most+m.size()+messageAlignment
	r.released = r.size()-r.least < e.threshold
	if !fits || m.size() == 0 || e.threshold == 0 || !r.released && r.size()-r.most <= e.threshold {
		f.spoil(e, true)
	}
	return r.released
}
