package sweep

import (
	"math/rand/v2"
	"slices"

	"fabt/internal/result"
)

const (
	// testsPerPair is bandwidth each way, and one round trip for latency.
	testsPerPair = 3
	// firstTries bounds the offers of a test that keeps being given up.
	firstTries = 2
)

// schedule is a round-robin tournament over the nodes in a seeded order.
type schedule struct{ order []int }

func newSchedule(nodes int, seed uint64) schedule {
	return schedule{rand.New(rand.NewPCG(seed, 0)).Perm(nodes)}
}

// acrossHalves reorders a small cluster so that in one round its first half meets its second,
// and in another the odd nodes meet the even. Each node keeps a seat of its own half and parity.
func (s schedule) acrossHalves() {
	n := len(s.order)
	if n > mostFitted || n%2 == 1 {
		return
	}
	class := func(node int) int { return 2*node/n*2 + node%2 }
	var waiting [4][]int
	for _, node := range s.order {
		waiting[class(node)] = append(waiting[class(node)], node)
	}
	for seat := range s.order {
		next := &waiting[class(seat)]
		s.order[seat], *next = (*next)[0], (*next)[1:]
	}
}

func (s schedule) rounds() int {
	n := len(s.order)
	if n < 2 {
		return 0
	}
	return n - 1 + n%2
}

// pairs seats the nodes in a ring, which turns by one seat each round, and pairs
// them across it. The one at the top meets the node outside the ring, if any.
func (s schedule) pairs(round int) []link {
	ring := s.rounds()
	pairs := make([]link, 0, len(s.order)/2)
	if ring < len(s.order) {
		pairs = append(pairs, link{s.order[round], s.order[ring]})
	}
	for i := 1; i <= ring/2; i++ {
		pairs = append(pairs, link{s.order[(round+i)%ring], s.order[(round+ring-i)%ring]})
	}
	orient(pairs)
	return pairs
}

// orient turns the pairs so that they tend to load an uplink one way at a time, which shows a
// taper. Nodes are mostly cabled in the order of their names, or else odd and even apart.
func orient(pairs []link) {
	oddWithEven := !slices.ContainsFunc(pairs, func(l link) bool { return l.from%2 == l.to%2 })
	for i, l := range pairs {
		pairs[i] = l.unordered()
		if oddWithEven && pairs[i].from%2 == 1 {
			pairs[i] = pairs[i].reversed()
		}
	}
}

// untested lists the tests of a round that have no reading and can run now.
// Given each rail's diagnosis, it leaves out the links across a blamed uplink.
func (s *Sweep) untested(round int, absent []bool, diagnoses []*diagnosis) []Test {
	pairs := s.schedule.pairs(round)
	var tests []Test
	for i, r := range s.rails {
		add := func(p *plane, l link) {
			if diagnoses != nil && diagnoses[i].zones.across(l) == result.LinkDown {
				return
			}
			if ends := p.endsOf(l); p.awaited(l) && !absent[l.from] && !absent[l.to] && !p.excluded(ends[0]) && !p.excluded(ends[1]) {
				tests = append(tests, p.test(l, first))
			}
		}
		for _, pair := range pairs {
			add(r.bandwidth, pair)
		}
		for _, pair := range pairs {
			add(r.bandwidth, pair.reversed())
		}
		for _, pair := range pairs {
			add(r.latency, pair)
		}
	}
	return tests
}

// awaited reports whether the link still lacks its first reading.
func (p *plane) awaited(l link) bool {
	c := p.at(l)
	return c.state == unread && c.tries < firstTries
}

// catchUp runs the tests that a node missed while it was left out.
func (s *Sweep) catchUp(absent []bool, diagnoses []*diagnosis) *Stage {
	var tests []Test
	for round := 0; round < s.rounds && len(tests) < s.stageLimit(); round++ {
		tests = append(tests, s.untested(round, absent, diagnoses)...)
	}
	if len(tests) == 0 {
		return nil
	}
	return &Stage{Label: "catching up on missed links", Tests: tests}
}

// stageLimit keeps the later stages near the size of a round.
func (s *Sweep) stageLimit() int { return testsPerPair * len(s.nodes) }
