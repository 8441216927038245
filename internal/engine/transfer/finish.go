package transfer

import (
	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/result"
)

// sourceEnd tells a source that has reached offset, between two operations,
// whether to end the stream and how.
func (s *session) sourceEnd(offset int64) wire.Mark {
	w := s.spec()
	switch {
	case w.Bytes > 0 && offset >= w.Bytes:
		return wire.End
	case s.stopping:
		return wire.Stopped
	case w.Duration > 0 && offset > 0 && s.worker.now-s.meter.start >= w.Duration, offset > 0 && s.overdue():
		return wire.End
	}
	return wire.More
}

// overdue is true once a source should cut its stream short. A C peer takes only a whole one.
func (s *session) overdue() bool {
	limit := s.worker.config.Spec.CutAfter
	return limit > 0 && s.hello.Extended && s.worker.now-s.meter.start >= limit
}

// acceptCut notes a stream that ended early because its time was up. The two sides
// start their clocks apart, so half the time is proof enough.
func (s *session) acceptCut(length int64) bool {
	limit := s.worker.config.Spec.CutAfter
	s.cutShort = limit > 0 && s.hello.Extended && length < s.spec().Bytes && s.worker.now-s.meter.start >= limit/2
	return s.cutShort
}

// finish checks the end of the stream, and counts it.
func (s *session) finish(length int64, mark wire.Mark) error {
	if want := s.spec().Bytes; mark == wire.End && want > 0 && length != want && !s.acceptCut(length) {
		return lifecycle.Failf(result.Corrupt, "the stream ended after %d bytes, not %d", length, want)
	}
	if err := s.pool.finish(length); err != nil {
		return err
	}
	if s.replies.ring != nil {
		if err := s.replies.finish(length); err != nil {
			return err
		}
	}
	s.confirm(length)
	return nil
}

// answerEnd has a sink finish the stream and say so, once there is room for that.
func (s *session) answerEnd(length int64) (bool, error) {
	if s.channel.space() == nil {
		return false, nil
	}
	if err := s.finish(length, s.heard); err != nil {
		return true, err
	}
	return s.say(s.heard)
}
