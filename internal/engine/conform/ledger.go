package conform

import (
	"cmp"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
)

// mostComplaints is far more errors than a case has connections to break.
const mostComplaints = 64

// ledger holds every completion of a case against what was posted. It judges only
// whether an entry may exist, since each flag and field has a case of its own.
type ledger struct {
	contexts map[int]*postings
	// messages counts the untagged sends that no completed receive has taken,
	// and writes those with data that their target has yet to report.
	messages, writes int
	// provoked is set once the script has done something that may break a connection.
	// A provider may report that with an error entry that names no operation.
	provoked   bool
	complaints int
}

// postings is what has been posted with one context.
type postings struct {
	op    host.Op
	queue int
	// due counts the entries that may still end an operation.
	due      int
	released bool
}

// post notes operations that the provider has taken.
func (l *ledger) post(queue int, ops []host.Op) {
	if l.contexts == nil {
		l.contexts = map[int]*postings{}
	}
	for _, o := range ops {
		form := o.Call.Form
		switch {
		case o.Call.Kind == fabric.OpSend:
			l.messages++
		case o.Call.Kind != fabric.OpWrite:
		case form == fabric.FormData, form == fabric.FormInjectData, o.Call.Flags&fabric.RemoteCQData != 0:
			l.writes++
		}
		if form == fabric.FormInject || form == fabric.FormInjectData {
			continue
		}
		context := cmp.Or(o.Context, o.ID)
		if l.contexts[context] == nil {
			l.contexts[context] = &postings{queue: queue}
		}
		l.contexts[context].op = o
		l.contexts[context].due++
	}
}

// account takes an entry that was read from a queue. If nothing explains it, it says what was expected.
func (l *ledger) account(queue int, e host.Entry) (expected string) {
	const unposted = "no completion without an operation that was posted"
	p := l.contexts[e.Op]
	switch {
	case e.Op == 0 && e.Code != 0 && e.Context == 0 && l.provoked && l.complaints < mostComplaints:
		l.complaints++
		return ""
	case e.Op == 0 && l.writes > 0:
		l.writes--
		return ""
	case p == nil:
		return unposted
	case p.queue != queue:
		return "the completion of " + p.op.String() + " on its own endpoint's queue"
	case p.op.Call.Flags&fabric.MultiRecv != 0:
		return l.accountMultiRecv(p, e)
	case p.due == 0:
		return "one completion of " + p.op.String() + ", and no second"
	}
	p.due--
	if p.op.Call.Kind == fabric.OpRecv && e.Code == 0 {
		l.messages--
	}
	return ""
}

// accountMultiRecv allows an entry for each message, one release and one error, in any order.
func (l *ledger) accountMultiRecv(p *postings, e host.Entry) (expected string) {
	if isRelease(e) && p.released {
		return "one completion that releases " + p.op.String() + ", and no second"
	}
	p.released = p.released || isRelease(e)
	switch {
	case e.Code == 0 && e.Len == 0 && isRelease(e):
	case e.Code == 0, e.Code == fabric.ErrTruncated:
		l.messages--
		if l.messages < 0 {
			return "no more completions of " + p.op.String() + " than messages were sent"
		}
	case p.due == 0:
		return "one error completion of " + p.op.String() + ", and no second"
	default:
		p.due--
	}
	return ""
}
