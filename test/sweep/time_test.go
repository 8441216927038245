//go:build cluster

package sweep

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"fabt/internal/control/machine"
	"fabt/test/lab"
)

// BenchmarkEightHosts times a default sweep, from the command to its report.
func BenchmarkEightHosts(b *testing.B) {
	s := up(b, lab.Options{Nodes: 8})
	for b.Loop() {
		s.blames(s.sweep())
	}
}

// BenchmarkRound times a round once the programs have started. Its few, faster links leave
// little to drain at the end of a test, as on a real fabric.
func BenchmarkRound(b *testing.B) {
	s := up(b, lab.Options{Nodes: 4})
	for _, node := range []string{"n1", "n2", "n3", "n4"} {
		s.Shape(node, "eth0", 10*rate)
	}
	var total time.Duration
	for b.Loop() {
		s.Must("head", "rm", "-rf", "run")
		s.blames(s.sweep("--listen", lab.Address("head", "eth0")+":0"))
		began := map[int]time.Time{}
		for line := range strings.Lines(s.ReadFile("run/epoch-0001/journal.jsonl")) {
			var r struct{ Data machine.Record }
			if json.Unmarshal([]byte(line), &r) == nil && r.Data.Stage != nil {
				began[r.Data.Stage.Round] = r.Data.At.Time()
			}
		}
		if began[3].IsZero() {
			b.Fatal("the journal has no third round")
		}
		total += began[3].Sub(began[2])
	}
	b.ReportMetric(total.Seconds()/float64(b.N), "s/round")
}
