package transfer

import "time"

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
