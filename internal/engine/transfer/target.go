package transfer

import (
	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// target advertises its buffers, and takes them back as the peer reports
// progress. It is the sink of writes and the source of reads.
type target struct {
	*session
	// writeData: each write reports itself, through remote CQ data.
	writeData bool
	// advertised and reported are offsets in the stream.
	advertised, reported int64
	// A vector holds between fewest and most buffers.
	fewest, most int
	// batch bounds the bytes filled or verified before the queue is read again.
	batch int64
	// untilBoundary counts the buffers left in the current cycle.
	untilBoundary int
	// keyDue is set while the next buffer needs a raw key sent with it.
	keyDue bool
}

func (s *session) openTarget() error {
	e := &target{session: s, writeData: s.handshake.ack.WriteData, fewest: 1, most: wire.ExtendedVector, batch: batchBytes(*s.spec())}
	e.keyDue = s.hello.Needs.RawKeys
	if !s.hello.Extended {
		e.fewest, e.most = wire.ClassicVector, wire.ClassicVector
	}
	s.target, s.role, s.pool.access = e, e, fabric.RemoteWrite
	if s.source() {
		s.pool.access = fabric.RemoteRead
	}
	return s.pool.open(newLayout(*s.spec(), s.info.RemoteSegments, false))
}

// batchBytes is a quarter of the window, so that both sides always have work.
func batchBytes(w work.Spec) int64 { return max(window(w)/4, 1) }

func (e *target) encode(space []byte, mark wire.Mark) []byte { return wire.NewVector(space, mark) }

func (e *target) receive(message []byte) (wire.Mark, error) {
	progress, err := wire.DecodeProgress(message, e.hello.Extended)
	if err != nil {
		return 0, err
	}
	if progress.RoundTrips.Count > 0 && e.source() {
		e.meter.peerTrips = progress.RoundTrips
	}
	return progress.Mark, e.report(progress.Bytes)
}

// report takes the peer's word that it has moved that many more bytes.
func (e *target) report(bytes int64) error {
	if bytes > e.advertised-e.reported {
		return lifecycle.Failf(result.Violation, "the peer reported %d bytes, but only %d were advertised", bytes, e.advertised-e.reported)
	}
	e.reported += bytes
	return nil
}

func (e *target) advance() (bool, error) {
	before := e.pool.released + e.advertised
	if e.ended() {
		return e.conclude()
	}
	// At least one buffer goes back, however large.
	limit := e.pool.released + max(e.batch, int64(len(e.pool.ring[e.pool.tail].data)))
	if err := e.pool.release(min(e.reported, limit)); err != nil {
		return true, err
	}
	if e.said == wire.More {
		if err := e.advertise(); err != nil {
			return true, err
		}
	}
	e.confirm(min(e.pool.released, e.reported))
	return e.pool.released+e.advertised != before, nil
}

// ended is true once the peer has reported all that it will. A C peer may mark
// the end before its last report.
func (e *target) ended() bool {
	return e.heard != wire.More && (e.hello.Extended || e.reported >= work.ClassicBytes)
}

func (e *target) conclude() (bool, error) {
	if e.source() {
		if e.reported != e.advertised {
			return true, lifecycle.Failf(result.Violation, "the peer ended after reading %d of %d bytes", e.reported, e.advertised)
		}
		return true, e.finish(e.reported, e.said)
	}
	return e.answerEnd(e.reported)
}

// advertise offers the free buffers. A source fills them first, one batch at a time.
func (e *target) advertise() error {
	for start := e.advertised; e.advertised-start < e.batch || !e.source(); {
		if mark := e.endMark(); mark != wire.More {
			_, err := e.say(mark)
			return err
		}
		space := e.channel.space()
		if space == nil || e.pool.free() < e.fewest {
			return nil
		}
		vector, err := e.fillVector(wire.NewVector(space, wire.End))
		if err != nil {
			return nameLimit(e.info, err)
		}
		if err := e.channel.send(vector, 0); err != nil {
			return err
		}
	}
	return nil
}

// endMark is More unless this side is the source and should end the stream here.
func (e *target) endMark() wire.Mark {
	if !e.source() || (e.untilBoundary > 0 && e.advertised != e.spec().Bytes) {
		return wire.More
	}
	return e.sourceEnd(e.advertised)
}

func (e *target) fillVector(vector wire.Vector) (wire.Vector, error) {
	start, total := e.advertised, e.spec().Bytes
	for range min(e.pool.free(), e.most) {
		b, err := e.pool.claim()
		if err != nil {
			return nil, err
		}
		size := int64(len(b.data))
		if e.source() && total > 0 {
			size = min(size, total-e.advertised)
		}
		vector = vector.Add(wire.Buffer{Addr: b.mr.RemoteAddress(b.data), Len: uint64(size), Key: b.mr.Key})
		e.advertised += size
		e.untilBoundary--
		if e.untilBoundary < 0 {
			e.untilBoundary = e.pool.cycle - 1
		}
		if e.keyDue {
			e.keyDue = e.pool.reregister
			base, key, err := b.mr.RawKey(vector.KeySpace())
			return vector.WithKey(base, len(key)), err
		}
		if e.source() && (e.advertised == total || (e.untilBoundary == 0 && e.advertised-start >= e.batch)) {
			break
		}
	}
	return vector, nil
}
