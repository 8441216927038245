package transfer

import "fabt/internal/engine/wire"

// receiver is the sink of a stream of messages. It verifies each, posts its
// receive again, and tells the source how far it may send.
type receiver struct {
	*session
	in messageRing
	// told is the last credit, and batch the bytes between two.
	told  wire.Credit
	batch int64
	// length is what the source says that it has sent.
	length int64
}

func (s *session) openReceiver() error {
	w := *s.spec()
	e := &receiver{session: s, in: newMessageRing(s, &s.pool, opPayload, false)}
	w.Depth = min(w.Depth, e.in.size)
	s.role, s.inbound, e.batch = e, &e.in, batchBytes(w)
	return e.in.open(w, w.Depth)
}

func (e *receiver) credit(mark wire.Mark) wire.Credit {
	return wire.Credit{Posted: e.in.offset(e.in.posted), Checked: e.meter.bytes, Mark: mark}
}

func (e *receiver) encode(space []byte, mark wire.Mark) []byte { return e.credit(mark).Encode(space) }

func (e *receiver) receive(message []byte) (wire.Mark, error) {
	progress, err := wire.DecodeProgress(message, true)
	e.length = progress.Bytes
	return progress.Mark, err
}

func (e *receiver) advance() (bool, error) {
	before := e.pool.released + int64(e.in.posted)
	if err := e.pool.release(min(e.in.collect(), e.pool.released+max(e.batch, e.in.bytes))); err != nil {
		return true, err
	}
	e.confirm(e.pool.released)
	if e.heard != wire.More {
		// The source's last word may overtake its payload.
		if whole, err := e.in.whole(e.length); err != nil {
			return true, err
		} else if whole {
			return e.answerEnd(e.length)
		}
	}
	if err := e.in.buildReceives(); err != nil {
		return true, err
	}
	if err := e.flush(&e.in.queue); err != nil {
		return true, err
	}
	return e.pool.released+int64(e.in.posted) != before, e.grant()
}

// grant sends a credit for each batch, and for the last receives that can be posted.
func (e *receiver) grant() error {
	now := e.credit(wire.More)
	starved := now.Posted > e.told.Posted && (now.Posted == e.in.total || now.Checked >= e.told.Posted)
	if !starved && max(now.Posted-e.told.Posted, now.Checked-e.told.Checked) < e.batch {
		return nil
	}
	space := e.channel.space()
	if space == nil {
		return nil
	}
	e.told = now
	return e.channel.send(now.Encode(space), 0)
}
