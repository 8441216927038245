package transfer

import (
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
)

// server is fabtget: it admits sessions as they ask, up to its limits.
type server struct {
	*process
	maxMemory int64
	gate      *gate
	// joined counts the sessions that took a place, and reserved their live buffers.
	joined   int
	reserved int64
	// full is set when no place is left; sessions under way go on.
	full bool
	// waitingSince is when the wait for sessions to join began, or zero.
	waitingSince time.Duration
	// unpaired holds the bidirectional sessions of which one direction has come.
	unpaired map[uint64]half
}

// Run serves the sessions and judges the result.
func (c Server) Run() result.Outcome {
	s := &server{process: newProcess(&c.Config, c.Total), maxMemory: c.MaxMemory, unpaired: map[uint64]half{}}
	if c.Together {
		s.gate = newGate(c.Total)
	}
	return s.run(s, nil)
}

func (s *server) begin() error {
	w, err := s.startWorker(-1)
	if err != nil {
		return err
	}
	w.assign(&listener{})
	if s.config.Spec.Soak {
		return s.startWorkers(soakSessions)
	}
	return s.startWorkers(s.config.Total)
}

func (s *server) admitting() bool { return !s.full || len(s.unpaired) > 0 }

func (s *server) handle(r report) {
	switch {
	case r.address != nil:
		s.waitingSince = clock()
		s.notify(result.Event{Address: wire.FormatAddress(r.address)})
	case r.hello != nil && !s.halted && s.live < 2*work.MaxSessions:
		s.admit(*r.hello)
	case r.listenerClosed:
		s.full = true
		clear(s.unpaired)
	case r.ended != nil:
		s.reserved -= r.ended.session.reserved
		if s.config.Spec.Soak {
			s.waitingSince = clock()
			s.halt(r.ended.err)
			s.sampleGrowth()
		}
	}
}

func serverSession(hello wire.Initial, number int, own work.Modes) *session {
	if !hello.Extended {
		hello.Spec = classicSpec
	}
	hello.Spec.Modes |= own
	// A quarter of a soak's sessions, picked repeatably.
	if hello.Spec.Soak && hello.Spec.Seed%4 == 0 {
		hello.Spec.Modes |= work.Reregister
	}
	return &session{hello: hello, server: true, peerAddress: hello.Address, number: number}
}

func (s *server) admit(hello wire.Initial) {
	next := serverSession(hello, s.joined, s.config.Spec.Modes)
	first, second := s.unpaired[hello.Pair]
	switch {
	case second && hello.Spec.Bidirectional && first.reverse != hello.Reverse:
		delete(s.unpaired, hello.Pair)
		next.number, next.refusal = first.number, s.reserve(next)
	case s.full:
		next.extra, next.refusal = true, lifecycle.Failf(result.Limit, "the session limit is reached (fabtget -n %d)", s.config.Total)
		if s.joined < s.config.Total && s.err != nil {
			next.refusal = s.err
		}
	case hello.Spec.Soak != s.config.Spec.Soak:
		s.full, next.refusal = true, lifecycle.Failf(result.Setup, "only one side was given --soak")
		s.fail(next.refusal)
	case !hello.Spec.Soak && hello.Sessions != s.config.Total:
		s.full, next.refusal = true, lifecycle.Failf(result.Setup, "wrong -n: fabtput has %d sessions in all, but fabtget expects %d", hello.Sessions, s.config.Total)
		s.fail(next.refusal)
	default:
		if hello.Spec.Bidirectional {
			s.unpaired[hello.Pair] = half{number: s.joined, reverse: hello.Reverse, since: clock()}
		}
		s.joined++
		s.full = hello.Last || (!hello.Spec.Soak && s.joined == s.config.Total)
		next.refusal = s.reserve(next)
	}
	next.gate = s.gate
	s.start(next)
}

func (s *server) reserve(next *session) error {
	size := footprint(*next.spec())
	need := s.reserved + size
	if need > s.maxMemory {
		return lifecycle.Failf(result.Limit, "%d bytes of buffers exceed the memory limit (fabtget --max-memory %s)", need, text.FormatSize(s.maxMemory))
	} else if err := checkLocked(s.info, need); err != nil {
		return err
	}
	s.reserved, next.reserved = need, size
	return nil
}

func (s *server) tick() {
	for pair, first := range s.unpaired {
		if clock()-first.since >= s.config.StallTimeout {
			delete(s.unpaired, pair)
			s.fail(lifecycle.Failf(result.PeerLost, "session %d: its other direction did not connect within %v", first.number, s.config.StallTimeout))
		}
	}
	if s.full || s.halted || s.waitingSince == 0 {
		return
	}
	waited := clock() - s.waitingSince
	switch {
	case s.config.Spec.Soak && s.joined > 0:
		if s.live == 0 && waited >= beforeTimeout(s.config.StallTimeout) {
			s.halt(lifecycle.Failf(result.PeerLost, "the client left before its last session"))
		}
	case waited >= s.config.JoinTimeout:
		s.full = true
		if s.err == nil {
			s.fail(lifecycle.Failf(result.Timeout, "only %d of %d sessions joined within the join timeout of %v", s.joined, s.config.Total, s.config.JoinTimeout))
		}
	}
}
