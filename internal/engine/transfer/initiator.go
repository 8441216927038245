package transfer

import (
	"math"
	"slices"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// initiator writes or reads the buffers that the peer advertises, and reports
// its progress. It is the source of writes and the sink of reads.
type initiator struct {
	*session
	segmenter
	rma  queue
	keys keyring
	// ends holds the stream offset that each operation in the ring reaches.
	ends    []int64
	retired int
	// Offsets in the stream: the provider has taken, and completed, this much,
	// and the peer knows of this much.
	postedBytes, retiredBytes, reported int64

	kind  fabric.Kind
	flags uint64
	// ordered: a report may follow a write without waiting for its completion.
	// writeData: a write is its own report.
	ordered, writeData bool
	// batch is the bytes between two reports; a C peer hears of every completion.
	batch, window int64
	// ending is the mark that the source will end with, once it has decided.
	ending wire.Mark
	// tripStart is when the round trip in flight began, or zero.
	tripStart time.Duration
}

func (s *session) openInitiator() error {
	w, ack := *s.spec(), s.handshake.ack
	i := &initiator{
		session: s, segmenter: newSegmenter(s.info, w), ending: wire.More,
		rma:  queue{first: opPayload, size: len(s.pending) - opPayload},
		kind: fabric.OpWrite, flags: fabric.DeliveryComplete, ordered: ack.Ordered, writeData: ack.WriteData,
		batch: batchBytes(w), window: window(w),
	}
	i.ends = make([]int64, i.rma.size)
	if s.hello.Needs.RawKeys {
		// Each key has a buffer that is still to be used, or that an operation in flight ends.
		i.keys = keyring{domain: s.worker.domain, ring: make([]mappedKey, len(i.remoteRing)+i.rma.size*i.remotes+1)}
	}
	switch {
	case w.Op == work.Read:
		i.kind, i.flags = fabric.OpRead, 0
	case i.writeData:
		i.flags = fabric.RemoteCQData
	case i.ordered:
		i.flags = 0
	}
	if (i.ordered || i.writeData) && injectable(s.info, w, w.Size) {
		i.kind, w.Depth = fabric.OpInjectWrite, injectDepth(w)
	}
	s.initiator, s.role, s.pool.access = i, i, fabric.Write
	if w.Op == work.Read {
		s.pool.access = fabric.Read
	}
	return s.pool.open(newLayout(w, s.info.LocalSegments, true))
}

func (i *initiator) encode(space []byte, mark wire.Mark) []byte {
	progress := wire.Progress{Mark: mark}
	if mark == wire.End || mark == wire.Stopped {
		progress.Bytes, progress.RoundTrips = i.postedBytes-i.reported, i.meter.roundTrips()
	}
	return progress.Encode(space)
}

func (i *initiator) receive(message []byte) (wire.Mark, error) {
	decode := wire.DecodeVector
	if i.hello.Needs.RawKeys {
		decode = i.decodeKeyed
	}
	vector, mark, err := decode(message, i.hello.Extended)
	if err != nil {
		return 0, err
	}
	if i.heard != wire.More && vector.Count() > 0 && !i.source() {
		return 0, lifecycle.Failf(result.Violation, "the peer advertised buffers after its end")
	}
	return mark, i.grant(vector)
}

// decodeKeyed is wire.DecodeVector for raw keys, which it maps.
func (i *initiator) decodeKeyed(message []byte, extended bool) (wire.Vector, wire.Mark, error) {
	message, raw, err := wire.CutRawKey(message)
	if err != nil {
		return nil, 0, err
	}
	vector, mark, err := wire.DecodeVector(message, extended)
	if err == nil && raw.Key != nil {
		err = i.keys.add(raw, i.granted)
	}
	if err != nil {
		return nil, 0, err
	}
	return vector, mark, i.keys.apply(vector)
}

// closeKeys must precede the closing of the endpoint.
func (i *initiator) closeKeys() error {
	return i.keys.close(slices.Contains(i.pending[opPayload:], true))
}

func (i *initiator) advance() (bool, error) {
	before := i.postedBytes + i.retiredBytes + i.meter.bytes
	if err := i.retire(); err != nil {
		return true, err
	}
	if i.said == wire.More {
		if err := i.issue(); err != nil {
			return true, err
		}
		if err := i.reportProgress(); err != nil {
			return true, err
		}
	}
	i.confirm(i.arrived())
	if i.source() && i.heard != wire.More {
		return true, i.finish(i.postedBytes, i.said)
	}
	return i.postedBytes+i.retiredBytes+i.meter.bytes != before, nil
}

// arrived is how much of the stream is known to have reached the sink. Where a
// completion does not say so, the buffers that the sink advertises again do.
func (i *initiator) arrived() int64 {
	if i.ordered || i.writeData {
		return min(max(i.granted-i.window, 0), i.postedBytes)
	}
	return i.retiredBytes
}

// retire releases the buffers of the oldest operations that have completed.
func (i *initiator) retire() error {
	for i.retired < i.rma.posted && !i.pending[opPayload+i.rma.slot(i.retired)] {
		i.retiredBytes = i.ends[i.rma.slot(i.retired)]
		i.retired++
	}
	if err := i.keys.release(i.retiredBytes); err != nil {
		return err
	}
	return i.pool.release(i.retiredBytes)
}

// issue builds up to one batch of operations, and posts them.
func (i *initiator) issue() error {
	if i.spec().Latency && !i.timeTrip() {
		return i.post()
	}
	for start := i.offset; i.offset-start < i.batch && i.rma.built-i.retired < i.rma.size; {
		if i.source() && i.ending == wire.More && (i.atBoundary() || i.offset == i.spec().Bytes) {
			i.ending = i.sourceEnd(i.offset)
		}
		size := i.next(&i.pool, i.remaining())
		if size == 0 {
			break
		}
		if i.writeData && int64(size) < i.spec().Size {
			// A partly filled buffer is never advertised again, so only delivery can confirm it.
			i.writeData, i.kind, i.flags = false, fabric.OpWrite, fabric.DeliveryComplete
		}
		slot := i.rma.slot(i.rma.built)
		op := &i.ops.All[opPayload+slot]
		op.Reset(i.kind, i.channel.peer, i.flags, uint64(size))
		if err := i.cut(op, &i.pool, size, &i.meter.counts); err != nil {
			return nameLimit(i.info, err)
		}
		i.ends[slot] = i.offset
		i.rma.built++
		i.plant.operation(i.session, &i.rma, op)
		if size >= promptSize {
			// The peer can start on this one while the next is filled.
			if err := i.post(); err != nil || i.blocked {
				return err
			}
		}
	}
	return i.post()
}

// promptSize is the size from which filling an operation takes longer than posting it.
const promptSize = 16 << 10

func (i *initiator) post() error {
	err := i.flush(&i.rma)
	// The slot of a retired operation may already hold a new one.
	if i.rma.posted > i.retired {
		i.postedBytes = i.ends[i.rma.slot(i.rma.posted-1)]
	}
	return err
}

// remaining bounds the next operation by the stream's end.
func (i *initiator) remaining() int64 {
	switch total := i.spec().Bytes; {
	case !i.source():
	case i.ending != wire.More:
		return 0
	case total > 0:
		return total - i.offset
	}
	return math.MaxInt64
}

// timeTrip records a round trip that has ended, and says whether to build more.
// A write's trip ends when its buffer is advertised again, and a read's when it
// completes.
func (i *initiator) timeTrip() bool {
	if !i.atBoundary() {
		return true
	}
	back := i.retiredBytes == i.offset && (i.granted > i.offset || !i.source())
	if !back {
		return false
	}
	ready := i.granted > i.offset
	if i.tripStart == 0 && !ready {
		return false
	}
	now := i.worker.tick()
	if i.tripStart != 0 {
		i.meter.trip(now - i.tripStart)
	}
	i.tripStart = 0
	if ready && i.ending == wire.More {
		i.tripStart = now
	}
	return ready
}

// reportProgress reports progress when a batch is due or nothing else can happen, and
// ends the stream when it is over.
func (i *initiator) reportProgress() error {
	if i.writeData {
		i.reported = i.postedBytes
	}
	space := i.channel.space()
	if space == nil {
		return nil
	}
	settled := i.retired == i.rma.built
	if settled && i.source() && i.ending != wire.More && (!i.writeData || i.arrived() == i.offset) {
		_, err := i.say(i.ending)
		return err
	}
	if settled && !i.source() && i.heard != wire.More && i.offset == i.granted {
		if err := i.finish(i.offset, i.heard); err != nil {
			return err
		}
		_, err := i.say(i.heard)
		return err
	}
	safe := i.retiredBytes
	if i.ordered {
		safe = i.postedBytes
	}
	news := safe - i.reported
	if news <= 0 || (news < i.batch && safe < i.granted && i.hello.Extended) {
		return nil
	}
	i.reported = safe
	return i.channel.send(wire.Progress{Bytes: news, Mark: wire.More}.Encode(space), 0)
}
