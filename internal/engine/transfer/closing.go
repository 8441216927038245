package transfer

import (
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/result"
	"fabt/internal/work"
)

// How long a closing session waits for its last messages to complete. The peer
// may have left first, so one that does not is no failure: closing the endpoint
// discards it.
const (
	lingerAfterFailure = 100 * time.Millisecond
	lingerAfterSuccess = time.Second
)

// closer is the state of a session whose work has ended.
type closer struct {
	since, linger time.Duration
	// nextCancel is the first operation not yet considered for fi_cancel.
	nextCancel int
}

// end stops the work, for the given reason if any, and starts to close.
func (s *session) end(err error) {
	if s.phase == closing {
		return
	}
	s.worker.gauge.stop()
	s.closer = closer{since: s.worker.tick(), linger: min(lingerAfterSuccess, s.worker.config.StallTimeout)}
	if err != nil && s.lostToCancellation(err) {
		err, s.cancelled = nil, true
	}
	switch {
	case err != nil && lifecycle.CauseOf(err) == result.PeerLost:
		s.closer.linger = 0
	case err != nil && s.refusal == nil, s.cancelled && !s.hello.Extended:
		s.closer.linger = lingerAfterFailure
	}
	if err != nil && s.meter.bytes == 0 {
		err = nameSilentLimit(err)
	}
	s.phase, s.err = closing, err
	if err != nil {
		// The process must know before the peer does, whose exit may bring a signal here.
		s.worker.reports <- report{failing: s.failure()}
	}
	if err != nil && s.role != nil && s.refusal == nil && s.hello.Extended && s.said == wire.More && s.closer.linger > 0 {
		_, _ = s.say(wire.Abort) // a courtesy: the peer would time out without it
	}
}

// lostToCancellation is true when a C peer has left while a signal is expected.
// It leaves without a word when its own signal comes first.
func (s *session) lostToCancellation(err error) bool {
	return s.worker.config.has(work.Cancel) && !s.hello.Extended && lifecycle.CauseOf(err) == result.PeerLost
}

// stepClosing cancels the receives and waits for a completion of each operation.
func (s *session) stepClosing() (busy, done bool) {
	if s.port == nil {
		return true, true
	}
	c := &s.closer
	c.nextCancel = s.cancelReceives(c.nextCancel)
	sends := &s.channel.sends
	if s.flush(sends) != nil {
		sends.built = sends.posted // the peer has gone
	}
	busy, err := s.drain()
	if err != nil {
		s.fail(err)
		return true, true
	}
	sending := s.inFlight > s.receiving || sends.posted < sends.built
	waited := s.worker.now - c.since
	switch {
	case s.receivesEnded() && !sending:
		return true, true
	case busy || waited < c.linger:
		return busy, false
	case s.receivesEnded() || s.err != nil:
		return true, true
	case waited >= s.worker.config.StallTimeout:
		s.fail(s.uncancelled())
		return true, true
	}
	return false, false
}

// fail keeps the first error.
func (s *session) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// close implements task.
func (s *session) close() report {
	s.plant.leak()
	if s.initiator != nil {
		s.fail(s.initiator.closeKeys())
	}
	if err := s.link.close(&s.pool, &s.replies); err != nil {
		s.fail(err)
	}
	ended := &ending{
		session: s, err: s.failure(), cancelled: s.cancelled, extra: s.extra, refused: s.refusal != nil, spec: *s.spec(),
		meter: s.meter, registrations: s.pool.registrations + s.replies.registrations, initiated: s.role != nil && s.initiates(),
		pair: s.hello.Pair, reverse: s.hello.Reverse,
	}
	return report{ended: ended}
}
