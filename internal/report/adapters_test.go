package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"fabt/internal/judge"
	"fabt/internal/result"
	"fabt/internal/work"
)

// suspectRun has four nodes alike, but for the adapter of n2, which is blamed.
func suspectRun() *result.Document {
	doc := document("classic", timedStep("put/default", 1))
	doc.Nodes = nil
	for i := range 4 {
		doc.Nodes = append(doc.Nodes, result.Node{Name: fmt.Sprint("n", i+1), Adapters: []result.Adapter{{
			Name: "mlx5_0", Kind: result.AdapterInfiniBand, Rail: "mlx5_0", State: result.AdapterUp, BitsPerSecond: 200e9,
			Firmware: "20.39.1002", Address: fmt.Sprint("0c42:a103:0000:000", i+1), NUMANode: new(0),
			PCIe:     result.PCIe{Address: "0000:41:00.0", Speed: 16, Width: 16, MaxSpeed: 16, MaxWidth: 16},
			Counters: result.Counters{Errors: map[string]int64{"symbol_error": 2}, Sent: 5000},
		}}})
	}
	bad := &doc.Nodes[1].Adapters[0]
	bad.Firmware, bad.PCIe.Width, bad.Counters.Errors["symbol_error"] = "20.31.1014", 4, 812
	doc.Suspects = []result.Suspect{{Kind: result.KindNode, Nodes: []string{"n2"}, Symptom: result.SymptomSlow}}
	judge.Run(doc, judge.Criteria{})
	return doc
}

func TestEveryFormatSaysWhy(t *testing.T) {
	for _, format := range []string{"text", "markdown", "html", "junit", "bench", "prometheus"} {
		page := strings.NewReplacer(`\`, "", "&#43;", "+").Replace(written(t, format, suspectRun(), Options{}))
		wantAll(t, page, "link up at 200 Gb/s", "16 GT/s x4, of a possible 16 GT/s x16", "address 0c42:a103:0000:0002", "NUMA node 0",
			"the firmware is 20.31.1014, but 20.39.1002 on 3 of 3 peers", "PCIe is 16 GT/s x4, but 16 GT/s x16 on 3 of 3 peers",
			"symbol_error +812 (peers +2), in 5000 packets sent")
	}
	wantAll(t, written(t, "prometheus", suspectRun(), Options{}),
		`fabt_suspect_info{suite="classic",kind="node",nodes="n2",symptom="slow"} 1`,
		`fabt_adapter_pcie_degraded{suite="classic",node="n2",adapter="mlx5_0"} 1`,
		`fabt_adapter_pcie_degraded{suite="classic",node="n3",adapter="mlx5_0"} 0`,
		`fabt_adapter_events{suite="classic",node="n2",adapter="mlx5_0",event="symbol_error",meaning="error"} 812`)
	if err := validate(schema(t), written(t, "json", suspectRun(), Options{})); err != nil {
		t.Error(err)
	}
}

func loadRun() *result.Document {
	flows := []result.Flow{{From: "n2", To: "n1", BytesPerSecond: 9e6, Share: 0.75}, {From: "n3", To: "n1", BytesPerSecond: 3e6, Share: 0.25}}
	incast := result.Sample{BytesPerSecond: 12e6, Flows: flows, Fairness: 0.8}
	victim := incast
	victim.QuietLatency, victim.Latency = result.Latency{RoundTrips: 9, P50: 20e-6, P99: 50e-6}, result.Latency{RoundTrips: 9, P50: 400e-6, P99: 600e-6}
	return document("load",
		result.Step{Name: "incast", Result: result.OK, Scenario: work.IncastScenario, Measure: work.Bandwidth, Samples: []result.Sample{incast}},
		result.Step{Name: "victim", Result: result.OK, Scenario: work.VictimScenario, Measure: work.RoundTrip, Samples: []result.Sample{victim}})
}

func TestALoadHasItsTotalSharesAndFairness(t *testing.T) {
	page := strings.Join(strings.Fields(render(t, "text", loadRun(), Options{})), " ")
	wantAll(t, page, "incast 12.0 2 0.80 3.00 9.00", "victim 12.0 20.0 -> 400 20.0x 50.0 -> 600 12.0x",
		"12.0 MB/s in all, fairness 0.80: n3->n1 3.00 (25.0%), n2->n1 9.00 (75.0%)")
	wantAll(t, render(t, "prometheus", loadRun(), Options{}),
		`fabt_step_fairness_ratio{suite="load",step="incast",provider="tcp",device="eth0"} 0.8`,
		`fabt_step_quiet_round_trip_seconds{suite="load",step="victim",provider="tcp",device="eth0",percentile="99"} 5e-05`)
}

// node_exporter drops a whole file for one bad line. make test-health has promtool read real ones.
func TestMetricsAreWellFormed(t *testing.T) {
	const label = `[a-z_]+="([^"\\\n]|\\["\\])*"`
	wellFormed := regexp.MustCompile(`^(# .*: .*|# HELP fabt_\w+ .+|# TYPE fabt_\w+ gauge|fabt_\w+\{` + label + `(,` + label + `)*\} [0-9.e+-]+)\n$`)
	for _, doc := range []*result.Document{hostileRun(), suspectRun(), loadRun(), mixedRun(), perfRun(1, 3, 1), providerRun(), libraryRun()} {
		for line := range strings.Lines(render(t, "prometheus", doc, Options{})) {
			if !wellFormed.MatchString(line) {
				t.Errorf("malformed: %q", line)
			}
		}
	}
}
