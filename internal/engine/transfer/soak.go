package transfer

import (
	"cmp"
	"math/rand/v2"
	"time"

	"fabt/internal/work"
)

const (
	// soakSessions is the most sessions that a soak has at a time.
	soakSessions = 3
	// soakOperations bounds a session, so that many come and go.
	soakOperations = 2000
	soakBytes      = 32 << 20
)

// soakClient is fabtput --soak: groups of random sessions, one group after another.
// Between groups nothing is open, which makes the samples of growth comparable.
type soakClient struct {
	*client
	random   *rand.Rand
	until    time.Duration
	opened   int
	lastSent bool
}

func newSoakClient(c *client) *soakClient {
	c.expected = 1
	return &soakClient{client: c, random: rand.New(rand.NewPCG(c.Spec.Seed, 0))}
}

func (s *soakClient) begin() error {
	if err := s.prepare(soakSessions); err != nil {
		return err
	}
	s.until = clock() + s.Spec.WithDefaults().Duration
	s.startGroup()
	return nil
}

func (s *soakClient) admitting() bool { return !s.lastSent }

func (s *soakClient) handle(r report) {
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
func (s *soakClient) startGroup() {
	count := 1 + s.random.IntN(soakSessions)
	s.lastSent = clock() >= s.until
	if s.lastSent {
		count = 1
	}
	for range count {
		next := s.newSession(s.opened, randomSpec(s.random))
		next.hello.Spec.Soak, next.hello.Last = true, s.lastSent
		next.hello.Spec.Modes |= s.Spec.Modes
		if !s.config.has(work.Reregister) && s.random.IntN(4) == 0 {
			next.hello.Spec.Modes |= work.Reregister
		}
		s.opened++
		s.start(next)
	}
}

// randomSpec draws the mode, and a size from 1 B to 4 MiB.
func randomSpec(r *rand.Rand) work.Spec {
	w := work.Spec{Seed: r.Uint64()}
	if r.IntN(2) == 0 {
		w.Op = work.Read
	}
	if r.IntN(3) == 0 {
		w.Modes = work.Contiguous
	}
	w.Depth = 1 + r.IntN(64)
	if r.IntN(5) > 0 {
		w.Size = int64(1 + r.IntN(1<<r.IntN(23)))
		w.Latency = r.IntN(8) == 0
		w.Depth = min(w.Depth, work.Spec{Size: w.Size}.WithDefaults().Depth)
	}
	w.Bytes = 1 + r.Int64N(min(cmp.Or(w.Size, classicCycle)*soakOperations, soakBytes))
	return w.WithDefaults()
}
