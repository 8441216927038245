package compare

import (
	"fmt"
	"strings"
	"testing"

	"fabt/internal/result"
	"fabt/internal/work"
)

// sweepOf has six nodes whose links run at the median, but for a share of it at n0.
func sweepOf(median, share float64, suspects ...result.Suspect) *result.Document {
	const nodes = 6
	m := result.Matrix{Measure: work.Bandwidth, Median: median, Limit: median / 1.15}
	s := &result.Sweep{Contention: []result.Contention{{Group: result.Group{Switch: "leaf", Nodes: []string{"n0", "n1"}}, Flows: 2, Together: 200}}}
	for from := range nodes {
		values := make([]float32, nodes)
		for to := range nodes {
			if from != to {
				values[to] = float32(median)
			}
			if from == 0 {
				values[to] *= float32(share)
			}
		}
		s.Nodes, m.Values, m.States = append(s.Nodes, fmt.Sprint("n", from)), append(m.Values, values), append(m.States, strings.Repeat(".", nodes))
	}
	s.Matrices = []result.Matrix{m}
	return &result.Document{Suite: "sweep", State: result.RunFinished, Sweep: s, Suspects: suspects}
}

func TestSweepsAreCompared(t *testing.T) {
	node := result.Suspect{Kind: "node", Nodes: []string{"n0"}, Symptom: "slow"}
	link := result.Suspect{Kind: "link", Nodes: []string{"n0", "n2"}, Symptom: "down"}
	gone := result.Suspect{Kind: "node", Nodes: []string{"n9"}, Symptom: "down"}
	thinner, sample := sweepOf(100, 1), sweepOf(100, 1)
	thinner.Sweep.Contention[0].Together, sample.Sweep.Matrices[0].States[0] = 100, "------"
	for _, c := range []struct {
		base, next *result.Document
		want       string
	}{
		{sweepOf(100, 1), sweepOf(88, 1), ""},
		{sweepOf(100, 1), sweepOf(50, 1), "bandwidth of the good links: slower!"},
		{sweepOf(100, 1), sweepOf(100, 0.5, node), "node n0: newly-failing!; bandwidth from n0: slower!"},
		{sweepOf(100, 0.5, node), sweepOf(100, 1), "node n0: fixed; bandwidth from n0: faster"},
		{sweepOf(100, 0.5, node, link), sweepOf(100, 0.5, node), "node n0: still-failing; link n[0,2]: missing"},
		{sweepOf(100, 1, link, gone), sample, "link n[0,2]: missing; node n9: missing"},
		{sweepOf(100, 1), thinner, "uplink of leaf: slower!"},
	} {
		comparison, err := Runs(c.base, c.next, DefaultThreshold)
		if err != nil {
			t.Fatal(err)
		}
		var changes []string
		for _, d := range comparison.Steps {
			if d.Change != result.Unchanged {
				changes = append(changes, fmt.Sprintf("%s: %s%s", d.Name, d.Change, map[bool]string{true: "!"}[d.Regression]))
			}
		}
		if got := strings.Join(changes, "; "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
