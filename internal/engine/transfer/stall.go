package transfer

import (
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/result"
)

// slowStart is longer than any step of a session that only waits.
const slowStart = 100 * time.Millisecond

// excuse takes the time since began, which went into starting one task, out of the
// stalls of the others. An endpoint may take 100 MB, a pool must be registered, and
// psm3's first send waits for its connection.
func (w *worker) excuse(starting task, began time.Duration) {
	held := w.tick() - began
	if held < slowStart {
		return
	}
	w.heartbeat.Store(int64(w.now))
	for _, t := range w.tasks {
		if s, ok := t.(*session); ok && t != starting {
			s.movedAt, s.heardAt = s.movedAt+held, s.heardAt+held
		}
	}
}

// opened counts a new session as progress, for the others and for fabtrun.
func (w *worker) opened(t task, began time.Duration) {
	w.excuse(t, began)
	if _, ok := t.(*session); !ok {
		return
	}
	w.startedAt = w.now
	if w.now-began >= slowStart {
		w.reports <- report{slowStart: true}
	}
}

// waitingSince is when the session last saw progress. A peer starts its sessions one after
// another and hardly serves the rest meanwhile, so each start counts. A soak's never stop coming.
func (s *session) waitingSince() time.Duration {
	if s.spec().Soak {
		return s.movedAt
	}
	return max(s.movedAt, s.worker.startedAt)
}

// watch runs when a step had nothing to do. Two of our programs tell each other
// that they live, which shows a dead peer early, and tells it from a hang.
func (s *session) watch() error {
	now, timeout := s.worker.now, s.worker.config.StallTimeout
	if now-s.waitingSince() >= beforeTimeout(timeout) {
		if s.hello.Extended && now-s.heardAt < timeout/2 {
			return lifecycle.Failf(result.Hang, "no data moved for %v although the peer lives, after %d bytes, with %d operations pending",
				timeout, s.meter.bytes, s.inFlight-s.receiving)
		}
		return lifecycle.Failf(result.PeerLost, "the peer has been silent for %v, after %d bytes", timeout, s.meter.bytes)
	}
	if s.hello.Extended && s.said == wire.More && now-max(s.movedAt, s.aliveAt) >= min(timeout/8, aliveInterval) {
		s.aliveAt = now
		_, err := s.say(wire.Alive)
		return err
	}
	return nil
}

const aliveInterval = 250 * time.Millisecond

// beforeTimeout leaves time to close down within the timeout.
func beforeTimeout(timeout time.Duration) time.Duration {
	return timeout - min(timeout/10, 500*time.Millisecond)
}
