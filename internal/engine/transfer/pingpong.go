package transfer

import (
	"time"

	"fabt/internal/engine/wire"
)

// pingPongDepth lets each side ready its next message while the last is in use.
const pingPongDepth = 2

// pingPong is either side of a latency stream of messages. The sink answers each
// message with one of the same size, and the source answers that with the next.
// Each side answers first, and checks, refills and reads the clock afterwards.
type pingPong struct {
	*session
	out, in messageRing
	// lead is how many messages this side may have sent beyond those that it has received.
	lead int
	// ending is the mark that the source will end with, and length what it tells the sink that it sent.
	ending wire.Mark
	length int64
	// sentAt is when the trip that follows the first timed ones began.
	sentAt time.Duration
	timed  int
}

func (s *session) openPingPong() error {
	p := &pingPong{session: s, ending: wire.More}
	s.replies = s.newPool(!s.source(), true)
	out, in := &s.replies, &s.pool
	if s.source() {
		out, in, p.lead = in, out, 1
	}
	p.out, p.in = newMessageRing(s, out, opPayload, true), newMessageRing(s, in, opPayload+pingPongDepth, false)
	s.role, s.inbound = p, &p.in
	if err := p.out.open(*s.spec(), pingPongDepth); err != nil {
		return err
	}
	return p.in.open(*s.spec(), pingPongDepth)
}

func (p *pingPong) encode(space []byte, mark wire.Mark) []byte {
	return wire.Progress{Bytes: p.out.offset(p.out.posted), Mark: mark}.Encode(space)
}

func (p *pingPong) receive(message []byte) (wire.Mark, error) {
	progress, err := wire.DecodeProgress(message, true)
	p.length = progress.Bytes
	return progress.Mark, err
}

func (p *pingPong) steps() int { return p.out.built + p.out.posted + p.out.completed + p.in.completed }

// rallyTrips is how many short trips a lone session makes before the worker's other duties.
const rallyTrips = 16

func (p *pingPong) advance() (bool, error) {
	busy, err := p.turn()
	if !busy || p.out.bytes >= promptSize || !p.worker.lone() {
		return busy, err
	}
	for n := 1; n < rallyTrips && err == nil && p.answer.from != nil && p.said == wire.More; n++ {
		if arrived, err := p.poll(); !arrived || err != nil {
			return true, err
		}
		_, err = p.turn()
	}
	return true, err
}

// turn follows the arrival of a message: it answers, checks and refills.
func (p *pingPong) turn() (bool, error) {
	before, received := p.steps(), p.in.collect()
	if p.source() && p.out.built == 0 {
		p.sentAt = p.worker.tick()
	}
	if p.out.posted < p.in.completed+p.lead {
		if err := p.flush(&p.out.queue); err != nil {
			return true, err
		}
	}
	if p.source() {
		p.timeTrip()
	}
	if err := p.in.pool.release(received); err != nil {
		return true, err
	}
	p.confirm(received)
	if err := p.in.buildReceives(); err != nil {
		return true, err
	}
	if err := p.prepareNext(); err != nil {
		return true, err
	}
	if ended, err := p.conclude(); ended || err != nil {
		return true, err
	}
	return p.steps() != before, nil
}

// timeTrip times from one send to the next, so that the samples add up to the
// whole stream. The last trip ends in no send, and counts only if it is the only one.
func (p *pingPong) timeTrip() {
	only := p.ending != wire.More && p.out.built == 1
	if p.in.completed > p.timed && (p.out.posted > p.in.completed || only) {
		now := p.worker.tick()
		p.meter.trip(now - p.sentAt)
		p.sentAt, p.timed = now, p.in.completed
	}
}

// prepareNext fills the next message, and has it posted as soon as it is due, and the receives before it.
func (p *pingPong) prepareNext() error {
	out := &p.out
	if err := out.pool.release(out.collect()); err != nil {
		return err
	}
	if p.source() && p.ending == wire.More && out.built == out.posted {
		p.ending = p.sourceEnd(out.offset(out.built))
	}
	if p.ending == wire.More && out.built == out.posted && out.room() {
		op, err := out.build(p.channel.peer, &p.meter.counts)
		if err != nil {
			return err
		}
		p.plant.operation(p.session, &out.queue, op)
	}
	p.answer = answer{}
	if out.built > out.posted && out.posted == p.in.completed+p.lead && p.in.completed < p.in.posted {
		p.answer = answer{after: p.in.first + p.in.slot(p.in.completed), from: &out.queue, receives: &p.in.queue}
		return nil
	}
	return p.flush(&p.in.queue)
}

// conclude ends the stream once every message has been answered.
func (p *pingPong) conclude() (bool, error) {
	sent := p.out.offset(p.out.posted)
	switch {
	case p.out.completed < p.out.posted:
	case p.source() && p.heard != wire.More:
		return true, p.finish(sent, p.said)
	case p.source() && p.said == wire.More && p.ending != wire.More && p.in.completed == p.out.built:
		return p.say(p.ending)
	case !p.source() && p.heard != wire.More:
		if whole, err := p.in.whole(p.length); !whole {
			return false, err
		}
		return p.answerEnd(p.length)
	}
	return false, nil
}
