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
	if !s.handshake.connected && !s.pending[opHelloSend] {
		s.handshake.connected = true
		s.gate.absent.Add(-int64(halves(&s.hello)))
	}
	w := s.worker
	if s.gate.absent.Load() > 0 && w.order() == proceed && w.now-s.meter.start < w.config.StallTimeout/4 {
		return true
	}
	// It counts as connected from now on, since nobody will ask again.
	if !s.handshake.connected {
		s.gate.absent.Add(-int64(halves(&s.hello)))
	}
	s.gate = nil
	s.startStream()
	return false
}
