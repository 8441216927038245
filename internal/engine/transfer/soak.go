package transfer

import (
	"math/rand/v2"
	"time"

	"fabt/internal/engine/wire"
)

const (
	// soakSessions is the most sessions that a soak has at a time.
	soakSessions = 3
	// soakOperations bounds a session, so that many come and go.
	soakOperations = 2000
	soakBytes      = 32 << 20
)

// soaker is fabtput --soak: groups of random sessions, one group after another.
// Between groups nothing is open, which makes the samples of growth comparable.
type soaker struct {
	*client
	random   *rand.Rand
	until    time.Duration
	opened   int
	lastSent bool
}

func newSoaker(c *client) *soaker {
	c.expected = 1
	return &soaker{client: c, random: rand.New(rand.NewPCG(c.Workload.Seed, 0))}
}

func (s *soaker) begin() error {
	if err := s.prepare(soakSessions); err != nil {
		return err
	}
	s.until = clock() + s.Workload.Duration
	s.startGroup()
	return nil
}

func (s *soaker) admitting() bool { return !s.lastSent }

func (s *soaker) handle(r report) {
	if r.ended == nil {
		return
	}
	s.halt(r.ended.err)
	s.sampleGrowth()
	if s.live == 0 && !s.halted && !s.lastSent {
		s.startGroup()
	}
}

// startGroup starts a few sessions, or the last one alone once time is up.
func (s *soaker) startGroup() {
	count := 1 + s.random.IntN(soakSessions)
	if s.lastSent = clock() >= s.until; s.lastSent {
		count = 1
	}
	for range count {
		next := s.newSession(s.opened, randomWorkload(s.random))
		next.hello.Soak, next.hello.Last = true, s.lastSent
		next.reregister = next.reregister || s.random.IntN(4) == 0
		s.opened++
		s.start(next)
	}
}

// soakReregisters picks a quarter of a server's sessions, repeatably.
func soakReregisters(w wire.Workload) bool { return w.Seed%4 == 0 }

// randomWorkload draws the mode, and a size from 1 B to 4 MiB.
func randomWorkload(r *rand.Rand) wire.Workload {
	w := wire.Workload{Seed: r.Uint64(), Read: r.IntN(2) == 0, Contiguous: r.IntN(3) == 0, Depth: 1 + r.IntN(64)}
	unit := classicCycle
	if r.IntN(5) > 0 {
		w.Size = 1 + r.IntN(1<<r.IntN(23))
		w.Latency = r.IntN(8) == 0
		w.Depth = min(w.Depth, defaultDepth(w.Size))
		unit = w.Size
	}
	w.Bytes = 1 + r.Int64N(min(int64(unit)*soakOperations, soakBytes))
	return withDefaults(w, false)
}
