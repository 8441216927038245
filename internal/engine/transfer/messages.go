package transfer

import (
	"cmp"
	"math"
	"math/bits"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// messageSize is the bytes in a payload message. A classic one holds a cycle of buffers.
func messageSize(w work.Spec) int64 { return cmp.Or(w.Size, classicCycle) }

// messageSlots is how many payload messages one side may have pending, a power of two.
func messageSlots(info *fabric.Info, w work.Spec, sends bool) int {
	if w.Latency {
		return pingPongDepth
	}
	most := info.RxSize - wire.Tags - 1
	if sends {
		most = min(info.TxSize, cmp.Or(info.Quirks.MostInFlight, mostInFlight))
	}
	return min(1<<bits.Len(uint(w.Depth-1)), 1<<(bits.Len(uint(max(most, 1)))-1))
}

// messageRing is the sends, or the receives, of a stream's payload. Message n
// holds the stream from n times the size on, in one cycle of the pool's buffers.
type messageRing struct {
	queue
	link *link
	pool *pool
	kind fabric.Kind
	// bytes is the size of a message, and total that of the stream, if it is known.
	bytes, total int64
	// completed counts the messages up to the first that is pending.
	completed int
	lengths   []uintptr
}

func newMessageRing(s *session, p *pool, first int, sends bool) messageRing {
	w := *s.spec()
	r := messageRing{
		queue: queue{first: first, size: messageSlots(s.info, w, sends)}, link: &s.link, pool: p,
		bytes: messageSize(w), total: cmp.Or(w.Bytes, math.MaxInt64),
	}
	r.lengths = make([]uintptr, r.size)
	recv, send, inject := fabric.OpRecv, fabric.OpSend, fabric.OpInject
	if w.Op == work.Tagged {
		recv, send, inject = fabric.OpTaggedRecv, fabric.OpTaggedSend, fabric.OpTaggedInject
	}
	switch {
	case !sends:
		r.kind = recv
	case injectable(s.info, w, r.bytes):
		r.kind = inject
	default:
		r.kind = send
	}
	return r
}

// open gives the pool its buffers, for at most depth messages.
func (r *messageRing) open(w work.Spec, depth int) error {
	sends, segments := !receives(r.kind), r.link.info.ReceiveSegments
	r.pool.access = fabric.Recv
	if sends {
		r.pool.access, segments = fabric.Send, r.link.info.LocalSegments
	}
	w.Size, w.Depth = r.bytes, min(depth, r.size)
	if r.kind.Injects() {
		w.Depth = injectDepth(w)
	}
	return r.pool.open(newLayout(w, max(segments, 1), sends))
}

// offset is where in the stream message n starts.
func (r *messageRing) offset(n int) int64 { return min(int64(n)*r.bytes, r.total) }

// room is true if the stream has another message, and the pool buffers for it.
func (r *messageRing) room() bool {
	return r.pool.free() >= r.pool.cycle && r.offset(r.built) < r.total
}

// build readies the next message, which a send thereby fills.
func (r *messageRing) build(peer fabric.Addr, counts *counts) (*fabric.Op, error) {
	slot, size := r.slot(r.built), int(r.offset(r.built+1)-r.offset(r.built))
	op := &r.link.ops.All[r.first+slot]
	op.Reset(r.kind, peer, 0, wire.PayloadTag(r.built))
	for left := size; left > 0; counts.locals++ {
		b, err := r.pool.claim()
		if err != nil {
			return nil, nameLimit(r.link.info, err)
		}
		n := min(left, len(b.data))
		op.AddLocal(b.data[:n], b.mr)
		left -= n
	}
	counts.operations++
	r.lengths[slot] = uintptr(size)
	r.built++
	return op, nil
}

// buildReceives readies one for each free cycle of buffers.
func (r *messageRing) buildReceives() error {
	var uncounted counts
	for r.room() {
		if _, err := r.build(fabric.AnyAddr, &uncounted); err != nil {
			return err
		}
	}
	return nil
}

// check holds the completion of operation n to what was posted, if it is one of these receives.
func (r *messageRing) check(n int, c *fabric.Completion) error {
	slot := n - r.first
	switch {
	case slot < 0 || slot >= r.size:
	case c.Len != r.lengths[slot]:
		return lifecycle.Failf(result.Corrupt, "a message has %d bytes, not %d, soon after offset %d", c.Len, r.lengths[slot], r.pool.released)
	case r.kind == fabric.OpTaggedRecv && c.Tag != r.link.ops.All[n].Tag():
		return lifecycle.Failf(result.Violation, "a receive for tag %#x completed with tag %#x", r.link.ops.All[n].Tag(), c.Tag)
	}
	return nil
}

// collect counts the messages that have completed, and returns the offset that they reach.
func (r *messageRing) collect() int64 {
	for r.completed < r.posted && !r.link.pending[r.first+r.slot(r.completed)] {
		r.completed++
	}
	return r.offset(r.completed)
}

// whole is true once all of a stream of that length has been received.
func (r *messageRing) whole(length int64) (bool, error) {
	received := r.collect()
	if received > length {
		return false, lifecycle.Failf(result.Violation, "%d bytes of messages arrived, but the peer sent %d", received, length)
	}
	return received == length, nil
}
