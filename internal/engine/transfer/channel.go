package transfer

import (
	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// The table of a session's operations.
const (
	opHelloSend = iota
	opHelloRecv
	opRecvs
	opSends = opRecvs + wire.Tags
	opRMA   = opSends + wire.Tags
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
// tags, the provider's ordering matches each with its receive.
type channel struct {
	*link
	peer fabric.Addr

	recvs, sends      queue
	inbox, outbox     []byte
	inSlot, outSlot   int
	lengths           [wire.Tags]int
	taken, injectSize int
	sendKind          fabric.Kind
}

// start divides the message memory, and readies every receive.
func (c *channel) start(l *link, initiator bool) {
	c.link, c.inSlot, c.outSlot = l, progressSlot, vectorSlot
	if initiator {
		c.inSlot, c.outSlot = vectorSlot, progressSlot
	}
	c.inbox = l.messages.Bytes[2*l.helloSlot:]
	c.outbox = c.inbox[wire.Tags*c.inSlot:]
	c.recvs = queue{first: opRecvs, size: wire.Tags, built: wire.Tags}
	c.sends = queue{first: opSends, size: wire.Tags}
	recvKind := fabric.OpTaggedRecv
	c.sendKind = fabric.OpTaggedSend
	if untagged(l.info) {
		c.sendKind, recvKind = fabric.OpSend, fabric.OpRecv
	} else if !l.info.Quirks.NoBackPressure {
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

// take returns the next message if it has come. It lasts until recvs is flushed.
func (c *channel) take() ([]byte, bool) {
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

// send posts a message that lies in the buffer from space. The last one asks
// for delivery, since the endpoint closes after it.
func (c *channel) send(message []byte, last bool) error {
	kind, flags, tag := c.sendKind, uint64(0), c.sends.slot(c.sends.built)
	if last {
		flags = fabric.DeliveryComplete
	} else if len(message) <= c.injectSize {
		kind = fabric.OpTaggedInject
	}
	c.prepare(opSends+tag, kind, c.peer, flags, uint64(tag), message)
	c.sends.built++
	return c.flush(&c.sends)
}
