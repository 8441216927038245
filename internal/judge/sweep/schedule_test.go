package sweep

import (
	"reflect"
	"slices"
	"testing"
)

func TestRoundsHoldEveryPairOnceAndNoNodeTwice(t *testing.T) {
	sizes := []int{255, 256}
	for n := 2; n <= 33; n++ {
		sizes = append(sizes, n)
	}
	for _, n := range sizes {
		s := newSchedule(n, uint64(n))
		if want := n - 1 + n%2; s.rounds() != want {
			t.Fatalf("%d nodes take %d rounds, want %d", n, s.rounds(), want)
		}
		met := make([]int, n*n)
		for round := range s.rounds() {
			used := make([]bool, n)
			for _, p := range s.pairs(round) {
				if used[p.from] || used[p.to] || p.from == p.to {
					t.Fatalf("%d nodes: round %d uses a node of %v twice", n, round, p)
				}
				used[p.from], used[p.to] = true, true
				met[p.from*n+p.to]++
				met[p.to*n+p.from]++
			}
		}
		for i, times := range met {
			if (times == 1) == (i/n == i%n) {
				t.Fatalf("%d nodes: %d meets %d %d times", n, i/n, i%n, times)
			}
		}
	}
}

func TestEveryLinkIsTestedOncePerDirectionAndDevice(t *testing.T) {
	for n := 2; n <= 17; n++ {
		r := cluster{nodes: n, noise: 0.01, rails: []string{"a", "b"}}.sweep(t, uint64(n))
		r.stages = slices.DeleteFunc(r.stages, func(stage *Stage) bool { return stage.Tests[0].Brief })
		seen := map[Test]bool{}
		for _, stage := range r.stages {
			for _, test := range stage.Tests {
				if test.Latency {
					l := link{test.Client, test.Server}.unordered()
					test.Client, test.Server = l.from, l.to
				}
				if seen[test] || test.Purpose != first || test.Try != 0 {
					t.Fatalf("%d nodes: %+v is a repeat", n, test)
				}
				seen[test] = true
			}
		}
		if want := 2 * testsPerPair * n * (n - 1) / 2; len(seen) != want || len(r.stages) != n-1+n%2 {
			t.Fatalf("%d nodes: %d tests in %d stages, want %d tests", n, len(seen), len(r.stages), want)
		}
	}
}

func TestASampleTouchesEveryNodeAndFollowsItsSeed(t *testing.T) {
	for n := 4; n <= 21; n++ {
		c := cluster{nodes: n, cfg: Config{Rounds: 1}}
		r := c.sweep(t, 1)
		for node := range n {
			sends := r.count(func(t Test) bool { return t.Client == node && !t.Latency })
			receives := r.count(func(t Test) bool { return t.Server == node && !t.Latency })
			if sends == 0 || receives == 0 {
				t.Fatalf("%d nodes: n%d sends %d times and receives %d times", n, node, sends, receives)
			}
		}
		const halvings = 2
		if s := r.doc.Sweep; !s.Sampled || s.Tests-calibrations-halvings > testsPerPair*(n+1)/2 {
			t.Fatalf("%d nodes: sampled is %v, with %d tests", n, s.Sampled, s.Tests)
		}
		if !reflect.DeepEqual(r.stages, c.sweep(t, 1).stages) || n > 8 && reflect.DeepEqual(r.stages, c.sweep(t, 2).stages) {
			t.Fatalf("%d nodes: the sample does not follow the seed", n)
		}
	}
}

func TestRoundsThatCrossedTheHalvesAtOnceNeedNoSecondLook(t *testing.T) {
	brief := func(t Test) bool { return t.Brief }
	for n := 4; n <= mostFitted; n += 2 {
		flat := fabric{leaves: 1, perLeaf: n}
		if got := (cluster{nodes: n, noise: 0.005, fabric: &flat}).sweep(t, uint64(n)).count(brief); got != 0 {
			t.Errorf("%d nodes: %d more flows", n, got)
		}
		flat.staggered = true
		if got := (cluster{nodes: n, noise: 0.005, fabric: &flat}).sweep(t, uint64(n)).count(brief); got != n {
			t.Errorf("%d nodes whose flows never met: %d more flows", n, got)
		}
	}
}
