//go:build cluster

package cluster

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"fabt/test/lab"
)

// Each script runs $0 steps of one byte. Both roles share a host, so that the
// scripts differ only in what stands between the two programs.
const (
	piped = `for i in $(seq "$0"); do
		fabtget -w --provider tcp --iface lo | { read -r a && fabtput -w --provider tcp --iface lo --bytes 1 "$a"; } || exit
	done`
	orchestrated = `fabtrun client %s &
		fabtrun server --dir run$$ %s --suite ./step.yaml --provider tcp --iface lo --repeat "$0" && wait $!`
	oneStep = "steps:\n  - name: byte\n    bytes: 1\n"
)

// BenchmarkOrchestration reports what fabtrun adds to a step: the time of one more
// step under fabtrun, less that of the same two programs joined by a pipe. It takes
// the median over interleaved rounds.
func BenchmarkOrchestration(b *testing.B) {
	const few, many = 1, 11
	l := lab.Up(b, lab.Options{Nodes: 1})
	l.Env = append(l.Env, "FABTSUITE_SECRET="+secret)
	l.WriteFile("step.yaml", oneStep)
	perStep := func(script string) float64 {
		took := func(steps int) time.Duration {
			began := time.Now()
			l.Must("n1", "bash", "-o", "pipefail", "-c", script, fmt.Sprint(steps))
			return time.Since(began)
		}
		return (took(many) - took(few)).Seconds() * 1000 / (many - few)
	}

	var programs, dir, tcp []float64
	for b.Loop() {
		alone := perStep(piped)
		programs = append(programs, alone)
		dir = append(dir, perStep(fmt.Sprintf(orchestrated, "--dir run$$", ""))-alone)
		tcp = append(tcp, perStep(fmt.Sprintf(orchestrated, connect, listen))-alone)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(programs), "programs-ms/step")
	for _, added := range []struct {
		name       string
		ms, target float64
	}{{"dir", median(dir), 100}, {"tcp", median(tcp), 20}} {
		b.ReportMetric(added.ms, added.name+"-added-ms/step")
		if added.ms >= added.target {
			b.Errorf("%s adds %.1f ms a step; the target is under %.0f", added.name, added.ms, added.target)
		}
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
