package judge

import (
	"fmt"
	"slices"
	"testing"

	"fabt/internal/result"
	"fabt/internal/work"
)

// healthyNode has passed a check of each of its two adapters.
func healthyNode() *result.Document {
	doc := &result.Document{State: result.RunFinished, Nodes: []result.Node{{Name: "n1"}}}
	for i, name := range []string{"mlx5_0", "mlx5_1"} {
		doc.Nodes[0].Adapters = append(doc.Nodes[0].Adapters, result.Adapter{
			Name: name, Rail: name, Kind: result.AdapterInfiniBand, State: result.AdapterUp, BitsPerSecond: 200e9, NUMANode: new(i),
			PCIe: result.PCIe{Speed: 16, Width: 16, MaxSpeed: 16, MaxWidth: 16},
		})
		doc.Steps = append(doc.Steps, result.Step{
			Name: "health/write", Scenario: work.HealthScenario, Result: result.OK, Nodes: []string{"n1"}, Device: name, MinBandwidth: 10e9,
		})
	}
	return doc
}

func TestHealthBlamesTheAdapter(t *testing.T) {
	for want, spoil := range map[string]func(*result.Adapter, *result.Step){
		"": func(_ *result.Adapter, s *result.Step) { s.Result, s.Cause = result.Flaky, result.Slow },
		"device mlx5_1 down [its link is down (polling)] [the link is down (polling), but up on 1 of 1 peers]": func(a *result.Adapter, _ *result.Step) {
			a.State = "down (polling)"
		},
		"device mlx5_1 slow [its link of 50 Gb/s cannot carry the floor of 10 GB/s] [the link's rate is 50 Gb/s, but 200 Gb/s on 1 of 1 peers]": func(a *result.Adapter, _ *result.Step) {
			a.BitsPerSecond = 50e9
		},
		"device mlx5_1 slow [its PCIe link is 16 GT/s x8, of a possible 16 GT/s x16] [PCIe is 16 GT/s x8, but 16 GT/s x16 on 1 of 1 peers]": func(a *result.Adapter, _ *result.Step) {
			a.PCIe.Width = 8
		},
		"device mlx5_1 corrupt [health/write: offset 7] []": func(_ *result.Adapter, s *result.Step) {
			s.Result, s.Cause, s.Detail = result.Fail, result.Corrupt, "offset 7"
		},
	} {
		doc := healthyNode()
		spoil(&doc.Nodes[0].Adapters[1], &doc.Steps[1])
		Run(doc, Criteria{})
		Run(doc, Criteria{}) // as fabtrun report does to a saved one
		got := ""
		for _, s := range doc.Suspects {
			got += fmt.Sprint(s.Kind, " ", s.Device, " ", s.Symptom, " ", s.Evidence, " ", s.Adapters[0].Differences)
		}
		if got != want || (doc.Verdict == result.VerdictPass) != (want == "") {
			t.Errorf("%s, with\n%s\nwant\n%s", doc.Verdict, got, want)
		}
	}
}

func TestHealthBlamesNoAdapterForOtherThings(t *testing.T) {
	doc := healthyNode()
	doc.Steps[0].Result, doc.Steps[0].Cause = result.Fail, result.Limit
	unused := &doc.Nodes[0].Adapters[1]
	unused.Rail, unused.State = "", "down (disabled)"
	Run(doc, Criteria{})
	if len(doc.Suspects) > 0 || doc.Verdict != result.VerdictFail {
		t.Errorf("%s, with %+v", doc.Verdict, doc.Suspects)
	}
}

// Dead adapters may use up the time, which then ends in a good one's test.
func TestTheRunsTimeLimitAccusesNoAdapter(t *testing.T) {
	for detail, suspects := range map[string]int{"the run's time limit of 45s passed": 0, "the step's time limit of 5s passed": 1} {
		doc := healthyNode()
		doc.State, doc.Reason = result.RunTimedOut, "the run's time limit of 45s passed"
		s := &doc.Steps[1]
		s.Result, s.Cause, s.Detail = result.Fail, result.Timeout, detail
		Run(doc, Criteria{})
		if len(doc.Suspects) != suspects || doc.Verdict != result.VerdictFail {
			t.Errorf("%s: %s, with %+v", detail, doc.Verdict, doc.Suspects)
		}
	}
}

func TestAFloorThatTheProcessorMissedAccusesNoLink(t *testing.T) {
	for detail, suspects := range map[string]int{"too slow": 1, "too slow; " + result.NotTheLink: 0} {
		doc := healthyNode()
		s := &doc.Steps[0]
		s.Result, s.Cause, s.Detail, s.Nodes = result.Fail, result.Slow, detail, []string{"n1", "n2"}
		Run(doc, Criteria{})
		if len(doc.Suspects) != suspects || doc.Verdict != result.VerdictFail {
			t.Errorf("%s: %s, with %+v", detail, doc.Verdict, doc.Suspects)
		}
	}
}

func TestOfAGroupOnlyTheAdaptersThatStandOutAreShown(t *testing.T) {
	doc := &result.Document{Suspects: []result.Suspect{{Kind: result.KindLink, Nodes: []string{"n0", "n1", "n2", "n3"}}}}
	for i := range 9 {
		doc.Nodes = append(doc.Nodes, result.Node{Name: fmt.Sprint("n", i), Adapters: []result.Adapter{{
			Name: "eth0", Rail: "eth0", MTU: 9000, Counters: result.Counters{Loss: map[string]int64{"tcp_retransmits": 3}},
		}}})
	}
	doc.Nodes[1].Adapters[0].Counters.Loss["tcp_retransmits"] = 700
	doc.Nodes[2].Adapters[0].Counters.Loss["tcp_retransmits"] = 5
	doc.Nodes[3].Adapters[0].MTU = 1500
	explain(doc)
	var shown []string
	for _, a := range doc.Suspects[0].Adapters {
		shown = append(shown, a.Node)
	}
	if !slices.Equal(shown, []string{"n3", "n1"}) {
		t.Errorf("shown: %q", shown)
	}
}

func TestAFloorThatWasExcusedIsUnchecked(t *testing.T) {
	doc := healthyNode()
	doc.Strict = true
	doc.Steps[0].Samples, doc.Steps[1].Samples = []result.Sample{{BytesPerSecond: 11e9}}, []result.Sample{{BytesPerSecond: 4e9}}
	Run(doc, Criteria{})
	if len(doc.Steps[0].Unchecked) != 0 || len(doc.Steps[1].Unchecked) != 1 || len(doc.Suspects) > 0 || doc.Verdict != result.VerdictFail {
		t.Errorf("%s, with %+v", doc.Verdict, doc.Steps)
	}
}
