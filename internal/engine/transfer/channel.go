package transfer

import (
	"bytes"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// The table of a session's operations.
const (
	opHelloSend = iota
	opHelloRecv
	opRecvs
	opSends   = opRecvs + wire.Tags
	opPayload = opSends + wire.Tags
)

// Each buffer is larger than its longest message, so that an oversized one
// shows even where the provider truncates silently.
const (
	shortHelloSlot = 1024
	longHelloSlot  = shortHelloSlot + wire.MaxLongAddress
	vectorSlot     = wire.MaxVectorSize + 56
	progressSlot   = wire.MaxProgressSize + 16
	streamBytes    = wire.Tags * (vectorSlot + progressSlot)

	notArrived = -1
)

// channel carries a session's messages, in the order of their numbers. Without
// tags, any receive may get any message, so each carries its number.
type channel struct {
	*link
	peer fabric.Addr

	recvs, sends      queue
	inbox, outbox     []byte
	inSlot, outSlot   int
	lengths           [wire.Tags]int
	taken, injectSize int
	sendKind          fabric.Kind

	// early holds the untagged messages that came before number due.
	early map[uint32][]byte
	due   uint32
}

// markReceives is enough for a side that hears only marks. A provider may compare
// each tagged message of the payload with all the receives that were posted before its own.
const markReceives = 2

// start divides the message memory, and readies the receives, of which it keeps that many posted.
func (c *channel) start(l *link, initiator bool, receives int) {
	c.link, c.inSlot, c.outSlot = l, progressSlot, vectorSlot
	if initiator {
		c.inSlot, c.outSlot = vectorSlot, progressSlot
	}
	c.inbox = l.messages.Bytes[2*l.helloSlot:]
	c.outbox = c.inbox[wire.Tags*c.inSlot:]
	c.recvs = queue{first: opRecvs, size: wire.Tags, built: receives}
	c.sends = queue{first: opSends, size: wire.Tags}
	recvKind := fabric.OpTaggedRecv
	c.sendKind = fabric.OpTaggedSend
	if untagged(l.info) {
		c.sendKind, recvKind = fabric.OpSend, fabric.OpRecv
		c.early = map[uint32][]byte{}
	} else if l.info.Quirks.Injects() {
		c.injectSize = l.info.InjectSize
	}
	for tag := range wire.Tags {
		c.lengths[tag] = notArrived
		l.prepare(opRecvs+tag, recvKind, fabric.AnyAddr, 0, uint64(tag), c.inbox[tag*c.inSlot:][:c.inSlot])
	}
}

// arrived records the completion of receive operation n.
func (c *channel) arrived(n int, length uintptr) error {
	if length >= uintptr(c.inSlot) {
		return lifecycle.Failf(result.Violation, "oversized message: %d bytes or more", length)
	}
	c.lengths[n-opRecvs] = int(length)
	return nil
}

// mostEarly exceeds the messages that a peer can send without hearing from this side.
const mostEarly = 8 * work.MaxDepth

// take returns the next message if it has come. It lasts until recvs is flushed.
func (c *channel) take() ([]byte, bool, error) {
	if c.early == nil {
		message, ok := c.nextReceived()
		return message, ok, nil
	}
	message, ok := c.early[c.due]
	for !ok {
		numbered, received := c.nextReceived()
		if !received {
			return nil, false, nil
		}
		body, number, err := wire.CutNumber(numbered)
		_, again := c.early[number]
		switch {
		case err != nil:
			return nil, false, err
		case again || number-c.due > mostEarly:
			return nil, false, lifecycle.Failf(result.Violation, "message %d came twice or out of all order, while %d was due", number, c.due)
		case number == c.due:
			message, ok = body, true
		default:
			c.early[number] = bytes.Clone(body)
		}
	}
	delete(c.early, c.due)
	c.due++
	return message, true, nil
}

// nextReceived returns what the oldest receive got, and readies that for another post.
func (c *channel) nextReceived() ([]byte, bool) {
	tag := c.recvs.slot(c.taken)
	length := c.lengths[tag]
	if length == notArrived {
		return nil, false
	}
	c.lengths[tag] = notArrived
	c.taken++
	c.recvs.built++
	return c.inbox[tag*c.inSlot:][:length], true
}

// space returns the buffer for the next message, or nil while all are in use.
func (c *channel) space() []byte {
	tag := c.sends.slot(c.sends.built)
	if c.sends.built-c.sends.posted == wire.Tags || c.pending[opSends+tag] {
		return nil
	}
	return c.outbox[tag*c.outSlot:][:c.outSlot]
}

// send posts a message that lies in the buffer from space.
func (c *channel) send(message []byte, flags uint64) error {
	kind, tag := c.sendKind, c.sends.slot(c.sends.built)
	if c.early != nil {
		message = wire.AppendNumber(message, c.sends.built)
	}
	if flags == 0 && len(message) <= c.injectSize {
		kind = fabric.OpTaggedInject
	}
	c.prepare(opSends+tag, kind, c.peer, flags, uint64(tag), message)
	c.sends.built++
	return c.flush(&c.sends)
}
