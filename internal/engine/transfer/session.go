package transfer

import (
	"cmp"
	"fmt"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

type phase int

const (
	connecting phase = iota
	streaming
	closing
)

// role is one side's half of a stream.
type role interface {
	// receive takes the peer's next message, and returns its mark.
	receive(message []byte) (wire.Mark, error)
	// advance does what it can without waiting, and says whether it did anything.
	advance() (bool, error)
	// encode writes a message that holds only a mark.
	encode(space []byte, mark wire.Mark) []byte
}

// session is one stream between two endpoints. Its worker alone touches it.
type session struct {
	// hello is the initial message, to send or as received.
	hello  wire.Initial
	server bool
	// pair is hello.Pair, for the process to read.
	pair uint64
	// number names the session in reports. The server's number varies the payload.
	number int
	// refusal, on a server, is sent in place of a stream.
	refusal error
	// reserved is the session's share of the server's memory.
	reserved int64
	// extra marks a refused session that took none of the server's places.
	extra bool
	// gate, if set, has yet to let the stream begin.
	gate *gate
	// peerAddress is whom to greet.
	peerAddress []byte
	// classicOnly is true in a client for which a C server would do.
	classicOnly bool

	worker *worker
	link
	channel channel
	pool    pool
	// replies holds the answers of a ping-pong.
	replies pool
	meter   meter
	plant   plant

	role      role
	target    *target
	initiator *initiator
	// inbound is the payload's receives, if it has any.
	inbound   *messageRing
	answer    answer
	phase     phase
	handshake handshake
	closer    closer

	// said and heard are the two sides' last marks: More until they end.
	said, heard wire.Mark
	// stopping is set when either side has been cancelled, and askedStop once a sink has said so.
	stopping, askedStop bool
	// The last times that payload moved, that the peer spoke, and that Alive was sent.
	movedAt, heardAt, aliveAt time.Duration

	err       error
	cancelled bool
	// cutShort is set when the stream ended well before all its bytes had moved.
	cutShort bool
}

func (s *session) spec() *work.Spec { return &s.hello.Spec }

// source is true on the side that has the data.
func (s *session) source() bool { return s.server == s.hello.Reverse }

func (s *session) initiates() bool { return s.source() != (s.spec().Op == work.Read) }

func (s *session) flowing() bool { return s.phase == streaming && s.gate == nil }

func (s *session) mustPoll() bool { return s.spec().Size > 64<<10 || s.spec().Latency }

func (s *session) queue() *link { return &s.link }

// step implements task.
func (s *session) step() (busy, done bool) {
	s.blocked = false
	if s.phase == closing {
		return s.stepClosing()
	}
	busy, err := s.poll()
	if err == nil {
		var moved bool
		if s.phase == connecting {
			moved, err = s.stepHandshake()
		} else {
			moved, err = s.stepStream()
		}
		busy = busy || moved
	}
	if err == nil && s.phase != closing {
		err = s.applyOrder(s.worker.order())
	}
	if err != nil {
		s.end(err)
	}
	return busy || s.phase == closing, false
}

// answerTries keeps a session that has nothing to do but answer in C for a whole round trip.
const answerTries = 64

// poll reads one batch of completions.
func (s *session) poll() (bool, error) {
	tries := s.worker.tries
	if s.answer.from != nil && s.worker.lone() {
		tries = answerTries
	}
	completions, err := s.await(tries, &s.answer)
	if err != nil {
		return true, s.settleError(err)
	}
	completions = s.plant.completions(s, completions)
	for i := range completions {
		if err := s.complete(&completions[i]); err != nil {
			return true, err
		}
	}
	return len(completions) > 0, s.pollEvents(s.worker.now)
}

func (s *session) complete(c *fabric.Completion) error {
	if c.Flags&fabric.RemoteCQData != 0 && s.target != nil && s.target.writeData {
		s.heardAt = s.worker.now
		return s.target.report(int64(uint32(c.Data)))
	}
	n, err := s.settle(c.Context)
	switch {
	case err != nil:
		return err
	case n == opHelloRecv:
		s.handshake.answered, s.handshake.answerLength = true, int(min(c.Len, uintptr(s.helloSlot)))
	case n >= opRecvs && n < opSends:
		return s.channel.arrived(n, c.Len)
	case s.inbound != nil:
		s.heardAt = s.worker.now
		return s.inbound.check(n, c)
	}
	return nil
}

func (s *session) stepStream() (bool, error) {
	if err := s.readMessages(); err != nil {
		return true, err
	}
	if err := s.flush(&s.channel.sends); err != nil {
		return true, err
	}
	if s.gate != nil && s.held() {
		return false, cmp.Or(s.flush(&s.channel.recvs), s.watch())
	}
	busy, err := s.role.advance()
	if err != nil {
		return true, err
	}
	if s.said != wire.More && s.heard != wire.More {
		s.cancelled = s.said == wire.Stopped || s.heard == wire.Stopped
		s.end(nil)
		return true, nil
	}
	// Receives go back last, since nobody waits for them.
	if err := s.flush(&s.channel.recvs); err != nil {
		return true, err
	}
	if busy {
		s.movedAt = s.worker.now
		return true, nil
	}
	return false, s.watch()
}

func (s *session) readMessages() error {
	for {
		message, ok, err := s.channel.take()
		if !ok {
			return err
		}
		s.heardAt = s.worker.now
		mark, err := s.role.receive(message)
		switch {
		case err != nil:
			return err
		case mark == wire.Abort:
			s.heard = mark
			return lifecycle.Failf(result.PeerLost, "the peer failed or was stopped; its own output says why")
		case mark == wire.Stop:
			s.stopping = true
		case mark == wire.End || mark == wire.Stopped:
			if s.source() && s.said == wire.More {
				return lifecycle.Failf(result.Violation, "the peer ended the stream before it had all of it")
			}
			s.heard = mark
		}
	}
}

// say sends a mark alone, if there is room, and reports whether there was.
func (s *session) say(mark wire.Mark) (bool, error) {
	space := s.channel.space()
	if space == nil {
		return false, nil
	}
	var flags uint64
	if mark != wire.Alive && mark != wire.Stop {
		// The endpoint closes after the last mark, and a sink's at once.
		s.said, flags = mark, fabric.DeliveryComplete
		if s.info.Quirks.CloseDiscards && !s.source() && mark != wire.Abort {
			flags = fabric.TransmitComplete
		}
	}
	return true, s.channel.send(s.role.encode(space, mark), flags)
}

// errAborted is the failure of sessions that their own process stops. The
// process knows why, so this never becomes the outcome.
var errAborted = lifecycle.Failf(result.Cancelled, "stopped")

// applyOrder acts on what the process wants of its sessions.
func (s *session) applyOrder(o order) (err error) {
	switch {
	case o == proceed:
	case o == abort:
		return errAborted
	case s.phase == connecting && !s.server, !s.hello.Extended:
		// There is nobody to agree an early end with.
		s.cancelled = true
		s.end(nil)
	case s.source():
		s.stopping = true
	case s.phase == streaming && !s.askedStop && s.said == wire.More:
		s.askedStop, err = s.say(wire.Stop)
	}
	return err
}

// confirm records that the stream has arrived up to offset.
func (s *session) confirm(offset int64) {
	if offset <= s.meter.bytes {
		return
	}
	if s.meter.bytes == 0 {
		s.worker.reports <- report{flowing: halves(&s.hello)}
		if w := s.spec(); w.Size > 0 && !w.Latency && !w.Soak {
			s.worker.gauge.start()
		}
	}
	s.worker.moved += offset - s.meter.bytes
	s.meter.record(offset, s.worker.now)
}

func (s *session) failure() error {
	if s.err == nil || s.extra {
		return nil
	}
	if s.hello.Reverse {
		return fmt.Errorf("session %d, from fabtget: %w", s.number, s.err)
	}
	return fmt.Errorf("session %d: %w", s.number, s.err)
}
