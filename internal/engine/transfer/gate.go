package transfer

import "sync/atomic"

// gate holds a server's streams until all its sessions have connected. Opening an endpoint
// takes a worker from the streams that have begun, and their rate would show the idle link.
type gate struct {
	// absent counts the halves of sessions that have yet to connect.
	absent atomic.Int64
}

func newGate(sessions int) *gate {
	g := &gate{}
	g.absent.Store(2 * int64(sessions))
	return g
}

// held is true while a session waits at its gate. Its client cannot tell that
// from a stall, so the wait ends well within the timeout.
func (s *session) held() bool {
	w := s.worker
	patient := w.order() == proceed && w.now-s.meter.start < w.config.StallTimeout/4
	if !s.handshake.counted && (!s.pending[opHelloSend] || !patient) {
		s.handshake.counted = true
		s.gate.absent.Add(-int64(halves(&s.hello)))
	}
	if patient && s.gate.absent.Load() > 0 {
		s.blocked = true // no descriptor tells a sleeping worker that the gate has opened
		return true
	}
	s.gate = nil
	s.startStream()
	return false
}
