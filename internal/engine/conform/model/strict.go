package model

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"fabt/internal/work/program"
)

// Witness is the run that a strict audit questions.
type Witness interface {
	// Require ends the program unless the statement holds. subject names what it is about, in a word.
	Require(subject string, s program.Statement)
	// Value computes a condition over what has been observed.
	Value(program.Condition) uint64
}

// strictAudit is one strict audit.
type strictAudit struct {
	*Forecast
	Witness
}

// AuditStrictly is the audit of a strict program. Each demand holds for every provider that follows the manual.
func (m *Model) AuditStrictly(w Witness) {
	q := strictAudit{m.forecast, w}
	for _, o := range q.live {
		if !o.doubt && o.outcome != refused && len(m.ops[o.Op].each) < o.Count() {
			q.spoil(q.endpoints[o.EP], true)
		}
	}
	due := q.due()
	// With automatic progress, an endpoint that makes no call holds up no other.
	q.wake(func(e *endpointState) bool { return !e.Auto })
	if slices.ContainsFunc(due, func(o *opState) bool { return o.outcome == dropped }) {
		w.Require("", program.Settle{})
	}
	var later []*opState
	for _, o := range due {
		if q.endpoints[o.EP].attends() && o.outcome != overrun {
			q.await(o)
		} else {
			later = append(later, o)
		}
	}
	q.wake(func(*endpointState) bool { return true })
	for _, o := range later {
		q.await(o)
	}
	for _, o := range due {
		q.judge(o)
	}
	q.retire(due)
	for _, e := range q.order {
		q.counters(e)
	}
}

func (e *endpointState) attends() bool {
	return e.mode != program.NoProgress && e.mode != program.ProgressOnly
}

func (q strictAudit) wake(wanted func(*endpointState) bool) {
	for _, e := range q.order {
		if !e.closed && !e.attends() && wanted(e) {
			q.Require("", program.Attend{EP: e.EP})
		}
	}
}

func (q strictAudit) await(o *opState) {
	want, until := "a completion of "+o.String(), program.If("count(%v) > %d", o.Op, o.Count()-1)
	switch {
	case o.outcome == dropped, o.Call.Form().Injects(), o.outcome == overrun && o.message.Call.Form().Injects():
		return
	case o.outcome == overrun:
		want += ", or a failure of the send that overruns it"
		until = program.If("count(%[1]v) + releases(%[1]v) + failures(%[2]v) > %[3]d", o.Op, o.message.Op, len(o.taken))
	case o.outcome == refused:
		want, until = "an error completion of "+o.String(), program.If("count(%[1]v) == posted(%[1]v)", o.Op)
	case o.outcome == cancelled:
		want, until = "an FI_ECANCELED completion of "+o.String(), program.If("count(%v) >= %d", o.Op, len(o.taken)+o.Count())
	case o.isMultiRecv():
		want, until = want+" for each message", program.If("count(%v) >= %d", o.Op, len(o.taken))
	}
	q.Require("completion", program.Await{Until: until, Want: want})
}

func (q strictAudit) expect(subject, want, condition string, args ...any) {
	q.Require(subject, program.Expect{That: program.If(condition, args...), Want: want})
}

// rule is expect for what the program may have left out.
func (q strictAudit) rule(r program.Rule, want, condition string, args ...any) {
	if slices.Contains(q.rules, r) {
		q.expect(string(r), want, condition, args...)
	}
}

func (q strictAudit) judge(o *opState) {
	switch o.outcome {
	case dropped:
		q.rule(program.RuleSilence, "a closed endpoint's "+o.String()+" to be dropped without a completion", "count(%v) == 0", o.Op)
	case refused:
		q.expect("access", o.String()+" to fail, since its key, range or right is wrong", "failures(%[1]v) == posted(%[1]v)", o.Op)
	case cancelled:
		q.expect("result", "an FI_ECANCELED completion of "+o.String(), "cancelled(%v) == %d", o.Op, o.Count())
	case misses:
		q.expect("result", "FI_ENOMSG from a peek that no message fits", "%v[0].err == FI_ENOMSG", o.Op)
	case finds:
		q.expect("result", o.String()+" to succeed", "%v[0].err == 0", o.Op)
		if o.Flags&program.Discard == 0 {
			q.rule(program.RuleLength, fmt.Sprintf("len %d, the message's", o.message.size()), "%v[0].len == %d", o.Op, o.message.size())
			q.rule(program.RuleTag, fmt.Sprintf("tag %#x", o.message.Tag), "%v[0].tag == %#x", o.Op, o.message.Tag)
		}
	case overrun:
		q.overrun(o)
	case succeeds, waits:
		q.success(o)
	case ends:
	}
}

func (q strictAudit) overrun(o *opState) {
	if o.isMultiRecv() || q.endpoints[o.EP].home.Format != "" {
		return
	}
	m, lost := o.message, o.message.size()-o.size()
	q.rule(program.RuleLength, fmt.Sprintf("len to count the bytes placed, at most %d", o.size()), "%v[0].len <= %d", o.Op, o.size())
	q.rule(program.RuleOverflow, fmt.Sprintf("olen %d, the bytes that did not fit", lost),
		"%[1]v[0].err != FI_ETRUNC || %[1]v[0].olen == %[2]d || %[1]v[0].olen > %[2]d && %[1]v[0].olen + %[1]v[0].len == %[3]d", o.Op, lost, m.size())
	if m.HasData() {
		q.rule(program.RuleData, fmt.Sprintf("data %#x", m.Data), "%[1]v[0].flags & FI_REMOTE_CQ_DATA == 0 || %[1]v[0].data == %#[2]x", o.Op, m.Data)
	}
}

var kindFlags = map[program.Kind]program.Flags{
	program.KindSend: program.Send | program.Msg, program.KindRecv: program.Recv | program.Msg,
	program.KindTaggedSend: program.Send | program.Tagged, program.KindTaggedRecv: program.Recv | program.Tagged,
	program.KindWrite: program.Write | program.RMA, program.KindRead: program.Read | program.RMA,
}

func (q strictAudit) success(o *opState) {
	q.expect("result", o.String()+" to succeed", "failures(%v) == 0", o.Op)
	kind, detailed := o.Call.Kind(), q.endpoints[o.EP].home.Format == ""
	flags := kindFlags[kind]
	if detailed && flags != 0 && !o.Call.Form().Injects() && !o.isMultiRecv() {
		q.rule(program.RuleFlags, flags.String()+" in the flags of "+o.String(), "%[1]v[0].flags & (%[2]v) == (%[2]v)", o.Op, flags)
	}
	switch {
	case kind.IsRMA():
		q.access(o)
	case !kind.IsRecv():
	case o.isMultiRecv() && detailed:
		q.filled(o)
	case !o.isMultiRecv():
		if !o.message.spoiled {
			q.holds(o, o.Buffer, o.local, program.Scatter(o.message.payload(), o.whole(o.Local, o.Step)), false)
		}
		if detailed {
			q.received(o)
		}
	}
}

// whole gives the segments of every operation of a series.
func (f *opState) whole(segments []program.Segment, step int) (all []program.Segment) {
	if len(segments) == 1 && segments[0].Size == step {
		return []program.Segment{{Offset: segments[0].Offset, Size: step * f.Count()}}
	}
	for i := range f.Count() {
		for _, s := range segments {
			all = append(all, program.Segment{Offset: s.Offset + i*step, Size: s.Size})
		}
	}
	return all
}

func (f *opState) payload() []program.Piece { return program.Gather(f.local, f.whole(f.Local, f.Step)) }

// holds demands that a buffer be as it was before an operation, but for what that has brought.
func (q strictAudit) holds(o *opState, b program.Buffer, before, brought []program.Piece, eventually bool) {
	if o.spoiled || b == 0 || o.Times > 0 && o.Call.Kind().IsRecv() && o.size() != o.message.size() {
		return
	}
	verify := program.Verify{Buffer: b, Content: slices.Concat(before, brought), Eventually: eventually}
	if eventually {
		verify.Want = "the bytes of " + o.String() + " to arrive"
	}
	q.Require("bytes", verify)
}

func (q strictAudit) received(o *opState) {
	m, e := o.message, q.endpoints[o.EP]
	q.rule(program.RuleLength, fmt.Sprintf("len %d, the bytes placed", m.size()), "%v[0].len == %d", o.Op, m.size())
	if o.Times > 0 { // a series may complete in any order
		return
	}
	if o.Call.Kind().IsTagged() {
		q.rule(program.RuleTag, fmt.Sprintf("tag %#x", m.Tag), "%v[0].tag == %#x", o.Op, m.Tag)
	}
	if m.HasData() {
		q.rule(program.RuleData, fmt.Sprintf("FI_REMOTE_CQ_DATA, with data %#x", m.Data), "%[1]v[0].flags & FI_REMOTE_CQ_DATA != 0 && %[1]v[0].data == %#[2]x", o.Op, m.Data)
	}
	if e.Caps&program.Source != 0 && e.mode == program.ReadingFrom && !e.home.shared && !e.unsourced && !e.strangers[m.EP] {
		q.rule(program.RuleSource, "the sender's address as the source", "%v[0].source == addr(%v, %v)", o.Op, o.EP, m.EP)
	}
}

// filled judges a multi-receive buffer, whose messages may complete in any order.
func (q strictAudit) filled(o *opState) {
	q.expect("result", "one completion of "+o.String()+" for each message", "count(%v) == %d", o.Op, len(o.taken))
	news := o.taken[o.audited:]
	for i := o.audited; i < len(o.taken); i++ {
		entry := fmt.Sprintf("%v[%d]", o.Op, i)
		var sizes []string
		for _, m := range news {
			sizes = append(sizes, fmt.Sprintf("%s.len == %d", entry, m.size()))
		}
		slices.Sort(sizes)
		q.rule(program.RuleLength, "len to be that of a message", "%s", strings.Join(slices.Compact(sizes), " || "))
		size := int(q.Value(program.If("%s.len", entry)))
		alike := slices.DeleteFunc(slices.Clone(news), func(m *opState) bool { return m.size() != size })
		if len(alike) == 1 && !alike[0].spoiled && len(o.Local) == 1 {
			q.placed(o, entry, alike[0])
		}
	}
	switch {
	case !slices.Contains(q.rules, program.RuleRelease):
	case o.released:
		q.Require(string(program.RuleRelease), program.Await{Until: program.If("releases(%v) > 0", o.Op), Want: "FI_MULTI_RECV once less than the threshold is left", Violation: true})
		q.rule(program.RuleRelease, "no completion after the one with FI_MULTI_RECV", "late(%v) == 0", o.Op)
	default:
		q.rule(program.RuleRelease, "no FI_MULTI_RECV on a buffer with room to spare", "releases(%v) == 0", o.Op)
	}
}

// placed demands that a message lie where its completion says.
func (q strictAudit) placed(o *opState, entry string, m *opState) {
	offset, room := fmt.Sprintf("%s.buf - base(%v)", entry, o.Buffer), o.Local[0]
	q.expect("bytes", "buf to point at the message", "%[1]s >= %[2]d && %[1]s <= %[3]d", offset, room.Offset, room.End()-m.size())
	at := program.Segment{Offset: int(q.Value(program.If("%s", offset))), Size: m.size()}
	q.Require("", program.Assume{That: program.If("%s == %d && %s.len == %d", offset, at.Offset, entry, at.Size)})
	q.holds(o, o.Buffer, slices.Concat(o.local, program.Fill(program.Any, room)), program.Scatter(m.payload(), []program.Segment{at}), false)
}

// access judges a write, a read or an atomic that only moves bytes.
func (q strictAudit) access(o *opState) {
	kind, remote := o.Call.Kind(), o.whole(o.Remote, o.RemoteStep)
	old := program.Gather(o.window, remote)
	onItsWay := o.Flags&program.DeliveryComplete == 0
	switch {
	case kind == program.KindRead:
		q.holds(o, o.Buffer, o.local, program.Scatter(old, o.whole(o.Local, o.Step)), false)
	case kind == program.KindWrite:
		// Under a shared queue, the entry may have come through the other endpoint.
		if o.HasData() && !q.endpoints[o.Peer].home.shared && q.endpoints[o.Peer].home.Format == "" {
			q.Require("target", program.Await{Until: program.If("reported(%v, %v) == %d", o.Op, o.Peer, o.Count()), Want: "a completion with the data of " + o.String() + " at its target"})
			onItsWay = false
		}
		q.holds(o, o.Window, o.window, program.Scatter(o.payload(), remote), onItsWay)
	case o.Times == 0:
		if kind != program.KindAtomic {
			q.holds(o, o.Buffer, o.local, program.Scatter(old, o.Local[1:2]), false)
		}
		if o.Operation == "FI_ATOMIC_WRITE" || o.Operation == "FI_CSWAP" && kind == program.KindCompare &&
			bytes.Equal(program.Render(o.local, o.Local[2], nil), program.Render(o.window, o.Remote[0], nil)) {
			q.holds(o, o.Window, o.window, program.Scatter(program.Gather(o.local, o.Local[:1]), remote), onItsWay)
		}
	}
}

// counters judges an endpoint that has nothing under way.
func (q strictAudit) counters(e *endpointState) {
	underWay := slices.ContainsFunc(q.live, func(o *opState) bool { return !o.Call.Kind().IsRecv() && (o.EP == e.EP || o.Peer == e.EP) })
	if !e.Counted || e.closed || e.broken || e.uncounted || underWay || e.mode == program.Sleeping || e.Caps&program.RMAEvent != 0 ||
		!slices.Contains(q.rules, program.RuleCount) || e.sent+e.received == 0 {
		return
	}
	want := fmt.Sprintf("the counters of %v to read %d transmits and %d receives", e.EP, e.sent, e.received)
	q.Require(string(program.RuleCount), program.Await{Until: program.If("sent(%[1]v) >= %[2]d && received(%[1]v) >= %[3]d", e.EP, e.sent, e.received), Want: want})
	q.rule(program.RuleCount, want, "sent(%[1]v) == %[2]d && received(%[1]v) == %[3]d && senterrors(%[1]v) + receivederrors(%[1]v) == 0", e.EP, e.sent, e.received)
}
