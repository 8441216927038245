package result

import (
	"fmt"
	"strings"
	"testing"

	"fabt/internal/work"
)

func TestFlowsAddUpOverOneWindow(t *testing.T) {
	receiver := func(name string, seconds float64, shares ...Share) Task {
		return Task{
			Role:    work.Role{Name: name, Node: name, Program: work.Get},
			Outcome: Outcome{Bytes: 80, TransferSeconds: seconds, Stats: Stats{BytesPerSecond: 80 / seconds}, Shares: shares},
		}
	}
	// Each sender had the link to itself for a moment, and saw a rate that the link cannot keep up.
	sender := func(peer string, seed uint64, bytes int64) Task {
		return Task{
			Role:    work.Role{Node: "c", Program: work.Put, Peer: peer, Spec: work.Spec{Seed: seed}},
			Outcome: Outcome{Bytes: bytes, Stats: Stats{BytesPerSecond: 1000, OpsPerSecond: 100}},
		}
	}
	for want, tasks := range map[string][]Task{
		"40 4: c>a 30, c>a 10": {receiver("a", 2, Share{2, 20, 10}, Share{1, 60, 30}), sender("a", 1, 60), sender("a", 2, 20)},
		"40 4: c>a 20, c>b 20": {receiver("a", 1), receiver("b", 4), sender("a", 1, 80), sender("b", 2, 80)},
		"1000 100: ":           {receiver("a", 1), sender("a", 1, 80)},
	} {
		sample := (&Attempt{Tasks: tasks}).Digest().Sample
		var flows []string
		for _, f := range sample.Flows {
			flows = append(flows, fmt.Sprintf("%s>%s %g", f.From, f.To, f.BytesPerSecond))
		}
		if got := fmt.Sprintf("%g %g: %s", sample.BytesPerSecond, sample.OpsPerSecond, strings.Join(flows, ", ")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnUnknownFindingIsAFailure(t *testing.T) {
	if got := (&Attempt{Findings: []Finding{{Result: "banana"}}}).First().Result; got != Fail {
		t.Errorf("it is %s", got)
	}
}
