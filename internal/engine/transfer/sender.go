package transfer

import (
	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/result"
)

// sender is the source of a stream of messages. It sends only those for which
// the sink has posted a receive, so none is unexpected.
type sender struct {
	*session
	out    messageRing
	credit wire.Credit
	// batch bounds the bytes filled before the queue is read again.
	batch int64
	// ending is the mark that the stream will end with, once that is decided.
	ending wire.Mark
}

func (s *session) openSender() error {
	w := *s.spec()
	e := &sender{session: s, out: newMessageRing(s, &s.pool, opPayload, true), batch: batchBytes(w), ending: wire.More}
	s.role = e
	return e.out.open(w, w.Depth)
}

func (e *sender) encode(space []byte, mark wire.Mark) []byte {
	return wire.Progress{Bytes: e.out.offset(e.out.posted), Mark: mark}.Encode(space)
}

func (e *sender) receive(message []byte) (wire.Mark, error) {
	credit, err := wire.DecodeCredit(message)
	if err != nil {
		return 0, err
	}
	if sent := e.out.offset(e.out.posted); credit.Checked > sent {
		return 0, lifecycle.Failf(result.Violation, "the peer received %d bytes, but only %d were sent", credit.Checked, sent)
	}
	e.credit = credit
	return credit.Mark, nil
}

func (e *sender) advance() (bool, error) {
	out := &e.out
	before := int64(out.posted+out.completed) + e.meter.bytes
	if err := e.pool.release(out.collect()); err != nil {
		return true, err
	}
	if err := e.issue(); err != nil {
		return true, err
	}
	e.confirm(e.credit.Checked)
	if e.heard != wire.More {
		return true, e.finish(out.offset(out.posted), e.said)
	}
	if e.said == wire.More && e.ending != wire.More && out.completed == out.built {
		return e.say(e.ending)
	}
	return int64(out.posted+out.completed)+e.meter.bytes != before, nil
}

// issue builds up to one batch of messages, and posts them.
func (e *sender) issue() error {
	out := &e.out
	for start := out.offset(out.built); e.ending == wire.More; {
		offset := out.offset(out.built)
		e.ending = e.sourceEnd(offset)
		if e.ending != wire.More || offset >= e.credit.Posted || offset-start >= e.batch || !out.room() {
			break
		}
		op, err := out.build(e.channel.peer, &e.meter.counts)
		if err != nil {
			return err
		}
		e.plant.operation(e.session, &out.queue, op)
		if out.bytes >= promptSize {
			if err := e.flush(&out.queue); err != nil || e.blocked {
				return err
			}
		}
	}
	return e.flush(&out.queue)
}
