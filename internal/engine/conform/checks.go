package conform

import (
	"fmt"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
)

// role is an end of a transfer.
type role bool

const initiator, target role = true, false

var roles = map[string]role{"initiator": initiator, "target": target}

// sample is a completion, with what it should say.
type sample struct {
	host.Entry
	// op is nil for the target of an RMA write.
	op *op
	// allowed are the flags that describe the operation.
	allowed   uint64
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
	"flag-send": hasFlag(fabric.Send), "flag-recv": hasFlag(fabric.Recv),
	"flag-msg": hasFlag(fabric.Msg), "flag-tagged": hasFlag(fabric.Tagged), "flag-rma": hasFlag(fabric.RMA),
	"flag-write": hasFlag(fabric.Write), "flag-read": hasFlag(fabric.Read),
	"flag-remote-write": hasFlag(fabric.RemoteWrite), "flag-remote-cq-data": hasFlag(fabric.RemoteCQData),
	"no-stray-flags": noStrayFlags,
	"context":        hasContext,
	"length":         hasLength,
	"overflow":       hasOverflow,
	"tag":            hasTag,
	"data":           hasData,
	"payload":        func(_ *trial, s sample) { s.payload() },
}

func hasFlag(flag uint64) check {
	return func(t *trial, s sample) {
		t.expect(s.Flags&flag != 0, host.FlagNames(flag)+" in the completion's flags", "%v", s.Entry)
	}
}

// meaningful are the flags to which fi_cq(3) gives a meaning in a completion.
const meaningful = fabric.Send | fabric.Recv | fabric.Msg | fabric.Tagged | fabric.RMA | fabric.Read | fabric.Write |
	fabric.RemoteRead | fabric.RemoteWrite | fabric.RemoteCQData | fabric.MultiRecv

func noStrayFlags(t *trial, s sample) {
	stray := s.Flags & meaningful &^ s.allowed
	t.expect(stray == 0, "no "+host.FlagNames(stray)+" in the completion's flags", "%v", s.Entry)
}

// hasContext has little left to do: a completion is found by its context, and the ledger looks for a second.
func hasContext(t *trial, s sample) {
	if s.op == nil {
		t.expect(s.Context == 0, "a NULL op_context, since no operation was posted", "%v", s.Entry)
	}
	t.settle()
}

func hasLength(t *trial, s sample) {
	placed := min(s.size, s.room)
	if s.op == nil && s.Len == 0 { // older editions of fi_cq(3) give a write's target no length
		t.cannotCheck("len", "the provider gives the target of a write none")
		return
	}
	if s.Code != 0 { // a failed receive need not have placed anything
		t.expect(s.Len <= uintptr(placed), fmt.Sprintf("len to count the bytes placed, at most %d", placed), "%v", s.Entry)
		return
	}
	t.expect(s.Len == uintptr(placed), fmt.Sprintf("len %d, the bytes placed", placed), "%v", s.Entry)
}

func hasOverflow(t *trial, s sample) {
	if s.Code == fabric.ErrTruncated {
		lost := s.size - s.room
		t.expect(s.Overflow == lost || s.Overflow > lost && s.Overflow == s.size-int(s.Len),
			fmt.Sprintf("olen %d, the bytes that did not fit", lost), "%v", s.Entry)
	} else {
		t.cannotCheck("olen", "a truncated receive completed without FI_ETRUNC")
	}
}

func hasTag(t *trial, s sample) {
	t.expect(s.Tag == s.tag, fmt.Sprintf("tag %#x", s.tag), "%#x in %v", s.Tag, s.Entry)
}

// hasData leaves a missing flag to its own case: without it, the field means nothing.
func hasData(t *trial, s sample) {
	if s.Data != s.data && s.Flags&fabric.RemoteCQData == 0 {
		t.cannotCheck("data", "a completion had no FI_REMOTE_CQ_DATA")
		return
	}
	t.expect(s.Data == s.data, fmt.Sprintf("data %#x", s.data), "%#x in %v", s.Data, s.Entry)
}

// sample takes one end's completion of a transfer that has ended there.
func (x *transfer) sample(end role) sample {
	near, far := x.directions()
	s := sample{allowed: x.class, tag: x.send.Call.Tag, data: x.send.Call.Data, size: x.size, room: x.size, payload: x.verify}
	if x.data {
		s.allowed |= fabric.RemoteCQData
	}
	if x.class == fabric.Tagged { // a tagged message is a message too
		s.allowed |= fabric.Msg
	}
	if x.room != 0 {
		s.room = x.room
	}
	switch {
	case end == initiator:
		s.Entry, s.op, s.allowed = x.send.entries[0], x.send, s.allowed|near
	case x.recv != nil:
		s.Entry, s.op, s.allowed = x.recv.entries[0], x.recv, s.allowed|far
	default:
		s.Entry, s.allowed = x.to.log[x.logged], s.allowed|far
	}
	return s
}
