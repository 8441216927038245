package cases

import (
	"fmt"

	"fabt/internal/work/program"
)

// role is an end of a transfer.
type role bool

const initiator, target role = true, false

var roles = map[string]role{"initiator": initiator, "target": target}

// sample is a completion, with what it should say.
type sample struct {
	// entry names it in a condition.
	entry string
	// unposted is true for the target of an RMA write.
	unposted bool
	// allowed are the flags that describe the operation.
	allowed   program.Flags
	tag, data uint64
	// size is the message's, and room the buffer's.
	size, room int
	// payload checks the bytes that moved.
	payload func()
}

// check judges one thing about a completion. Each is a case of its own, so that
// one known fault hides no other.
type check func(*trial, sample)

var checks = map[string]check{
	"flag-send": hasFlag(program.Send), "flag-recv": hasFlag(program.Recv),
	"flag-msg": hasFlag(program.Msg), "flag-tagged": hasFlag(program.Tagged), "flag-rma": hasFlag(program.RMA),
	"flag-write": hasFlag(program.Write), "flag-read": hasFlag(program.Read),
	"flag-remote-write": hasFlag(program.RemoteWrite), "flag-remote-cq-data": hasFlag(program.RemoteCQData),
	"no-stray-flags": noStrayFlags,
	"context":        hasContext,
	"length":         hasLength,
	"overflow":       hasOverflow,
	"tag":            hasTag,
	"data":           hasData,
	"payload":        func(_ *trial, s sample) { s.payload() },
}

func hasFlag(flag program.Flags) check {
	return func(t *trial, s sample) {
		t.expect(flag.String()+" in the completion's flags", "%s.flags & %v != 0", s.entry, flag)
	}
}

func noStrayFlags(t *trial, s sample) {
	forbidden := program.Meaningful &^ s.allowed
	stray := program.Flags(t.number("%s.flags", s.entry)) & forbidden
	if stray == 0 {
		stray = forbidden
	}
	t.expect("no "+stray.String()+" in the completion's flags", "%s.flags & (%v) == 0", s.entry, forbidden)
}

// hasContext has little left to do: a completion is found by its context, and the model looks for a second.
func hasContext(t *trial, s sample) {
	if s.unposted {
		t.expect("a NULL op_context, since no operation was posted", "%s.context == 0", s.entry)
	}
	t.settle()
}

func hasLength(t *trial, s sample) {
	placed := min(s.size, s.room)
	want, condition := fmt.Sprintf("len %d, the bytes placed", placed), "%[1]s.len == %[2]d"
	if s.size > s.room || s.unposted { // a failed receive need not have placed anything
		condition += " || %[1]s.err != 0 && %[1]s.len < %[2]d"
	}
	if s.unposted { // older editions of fi_cq(3) give a write's target no length
		condition += " || %[1]s.len == 0"
	}
	if s.unposted && t.sees("%s.len == 0", s.entry) {
		t.cannotCheck("len", "the provider gives the target of a write none")
	} else if t.sees("%s.err != 0", s.entry) {
		want = fmt.Sprintf("len to count the bytes placed, at most %d", placed)
	}
	t.expect(want, condition, s.entry, placed)
}

func hasOverflow(t *trial, s sample) {
	if t.sees("%s.err != FI_ETRUNC", s.entry) {
		t.cannotCheck("olen", "a truncated receive completed without FI_ETRUNC")
	}
	lost := s.size - s.room
	t.expect(fmt.Sprintf("olen %d, the bytes that did not fit", lost),
		"%[1]s.err != FI_ETRUNC || %[1]s.olen == %[2]d || %[1]s.olen > %[2]d && %[1]s.olen + %[1]s.len == %[3]d", s.entry, lost, s.size)
}

func hasTag(t *trial, s sample) {
	t.expect(fmt.Sprintf("tag %#x", s.tag), "%s.tag == %#x", s.entry, s.tag)
}

// hasData leaves a missing flag to its own case: without it, the field means nothing.
func hasData(t *trial, s sample) {
	if t.sees("%[1]s.data != %#[2]x && %[1]s.flags & FI_REMOTE_CQ_DATA == 0", s.entry, s.data) {
		t.cannotCheck("data", "a completion had no FI_REMOTE_CQ_DATA")
	}
	t.expect(fmt.Sprintf("data %#x", s.data), "%[1]s.data == %#[2]x || %[1]s.flags & FI_REMOTE_CQ_DATA == 0", s.entry, s.data)
}

// sample takes one end's completion of a transfer that has ended there.
func (x *transfer) sample(end role) sample {
	mine, theirs := x.directions()
	s := sample{allowed: program.Flags(x.class), tag: x.send.Tag, data: x.send.Data, size: x.size, room: x.size, payload: x.verify}
	if x.data {
		s.allowed |= program.RemoteCQData
	}
	if x.class == program.Tagged { // a tagged message is a message too
		s.allowed |= program.Msg
	}
	if x.room != 0 {
		s.room = x.room
	}
	switch {
	case end == initiator:
		s.entry, s.allowed = x.send.entry(0), s.allowed|mine
	case x.recv != nil:
		s.entry, s.allowed = x.recv.entry(0), s.allowed|theirs
	default:
		s.entry, s.allowed, s.unposted = fmt.Sprintf("%v[%d]", x.to.id, x.logged), s.allowed|theirs, true
	}
	return s
}
