package sweep

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// plant makes a noisy cluster with random faults, each on nodes of its own, and
// says what should be blamed. Most nodes stay good.
func plant(nodes int, seed uint64) (cluster, []string) {
	random := rand.New(rand.NewPCG(seed, 2))
	c := cluster{nodes: nodes, hiccups: random.Float64() * min(0.2, 10/float64(nodes))}
	var want []string
	order := random.Perm(nodes)
	for i := range random.IntN(min(nodes/4, 6) + 1) {
		a, b := order[2*i], order[2*i+1]
		kind := random.IntN(3)
		e, symptom := []effect{effect(0.1 + 0.4*random.Float64()), dead, corrupts}[kind], []string{"slow", "down", "corrupt"}[kind]
		shape := random.IntN(4)
		c.faults = append(c.faults, []fault{badNode(a, e), badSender(a, e), badOneWay(a, b, e), badLink(a, b, e)}[shape])
		want = append(want, []string{
			fmt.Sprintf("node n%d ", a), fmt.Sprintf("node n%d ", a),
			fmt.Sprintf("link n%d>n%d ", a, b), fmt.Sprintf("link n%d,n%d ", min(a, b), max(a, b)),
		}[shape]+symptom)
	}
	return c, want
}

func checkRandomFaults(t *testing.T, nodes int, seeds ...uint64) {
	t.Helper()
	for _, seed := range seeds {
		c, want := plant(nodes, seed)
		c.sweep(t, seed).expect(t, seed, want...)
	}
}

func upTo(n int) []uint64 {
	seeds := make([]uint64, n)
	for i := range seeds {
		seeds[i] = uint64(i)
	}
	return seeds
}

func TestRandomFaultsAreNamedExactly(t *testing.T) {
	for nodes, seeds := range map[int]int{4: 50, 5: 50, 8: 50, 13: 30, 32: 10} {
		t.Run(fmt.Sprint(nodes), func(t *testing.T) { checkRandomFaults(t, nodes, upTo(seeds)...) })
	}
}

// Two hiccups beside one slow link made three of the four between the halves slow.
func TestOneLinkCannotSpeakForAnUplink(t *testing.T) { checkRandomFaults(t, 4, 1478) }

// A bad switch slows a sixteenth of all links, between nodes that are all good.
func TestManyBadLinksBlameNoNodeAndEnd(t *testing.T) {
	r := cluster{nodes: 48, faults: []fault{where(0.5, func(t Test) bool { return !t.Latency && (t.Client+3*t.Server)%16 == 0 })}}.sweep(t, 1)
	for _, s := range r.doc.Suspects {
		if s.Kind != "link" {
			t.Errorf("blamed %+v", s)
		}
	}
	if n := len(r.doc.Suspects); n > mostLinks+1 || !r.doc.Suspects[n-1].Undecided || len(r.stages) > 48+10*mostLinks {
		t.Errorf("%d suspects after %d stages", n, len(r.stages))
	}
}
