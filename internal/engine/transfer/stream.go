package transfer

import (
	"fabt/internal/engine/pattern"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// payloadSlots is how many operations of its table a session needs for the payload.
func (s *session) payloadSlots() int {
	info, w := s.worker.domain.Info, *s.spec()
	switch {
	case s.refusal != nil:
	case w.Op.IsMessage() && w.Latency:
		return 2 * pingPongDepth
	case w.Op.IsMessage():
		return messageSlots(info, w, s.source())
	case s.initiates():
		return rmaSlots(info, w)
	}
	return 0
}

// openStream takes the session's role, and makes its buffers.
func (s *session) openStream() (err error) {
	w := s.spec()
	s.pool = s.newPool(s.source(), s.hello.Reverse)
	switch {
	case w.Op.IsMessage() && w.Latency:
		err = s.openPingPong()
	case w.Op.IsMessage() && s.source():
		err = s.openSender()
	case w.Op.IsMessage():
		err = s.openReceiver()
	case s.initiates():
		err = s.openInitiator()
	default:
		err = s.openTarget()
	}
	if err != nil {
		return nameLimit(s.info, err)
	}
	return nil
}

// newPool is for one end of a stream. That from fabtget to fabtput has a payload of its own.
func (s *session) newPool(source, reverse bool) pool {
	w := s.spec()
	verified := !bool(w.Unverified)
	p := pool{
		stream: pattern.Classic(), guard: sinkGuard, reregister: w.Modes.Has(work.Reregister), endpoint: s.port.Endpoint, plant: &s.plant,
		fill: source && verified, fillOnce: source && !verified, verify: !source && verified,
	}
	if source {
		p.guard = sourceGuard
	}
	if reverse {
		p.stream = pattern.Keyed(^w.Seed, s.number)
	} else if s.hello.Extended {
		p.stream = pattern.Keyed(w.Seed, s.number)
	}
	return p
}

func (s *session) startStream() {
	now := s.worker.tick()
	s.phase, s.movedAt, s.heardAt = streaming, now, now
	s.worker.startedAt = now
	s.meter.begin(*s.spec(), now)
	s.meter.method = s.method()
}

// method names what a round trip of this session would consist of.
func (s *session) method() result.Method {
	switch ack := s.handshake.ack; {
	case s.spec().Op.IsMessage():
		return result.PingPong
	case s.spec().Op == work.Read:
		return result.ReadCompletion
	case ack.WriteData:
		return result.WriteData
	case ack.Ordered:
		return result.WriteOrdered
	}
	return result.WriteDelivered
}

// injectable is true if operations of that size can do without a completion.
func injectable(info *fabric.Info, w work.Spec, size int64) bool {
	single := w.Modes.Has(work.Contiguous) || size == 1
	return single && size <= int64(info.InjectSize) && !w.Modes.Has(work.Reregister) && info.Quirks.Injects()
}

// injectDepth is the buffers that a source needs if each is free again once it
// is posted. A few stay in the nearest cache.
func injectDepth(w work.Spec) int {
	const hotBytes = 16 << 10
	return min(w.Depth, max(int(hotBytes/w.Size), pingPongDepth))
}
