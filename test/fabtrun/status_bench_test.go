package fabtrun

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fabt/internal/control/machine"
	"fabt/internal/control/scenario"
	"fabt/internal/control/store"
	"fabt/internal/result"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// BenchmarkStatus times the whole command on journals of made-up steps, whose
// records are as long as real ones.
func BenchmarkStatus(b *testing.B) {
	for _, steps := range []int{10_000, 100_000, 200_000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			dir := b.TempDir()
			if err := recordSteps(dir, steps); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				out, err := exec.Command(filepath.Join(bin, "fabtrun"), "status", dir).CombinedOutput()
				if err != nil || !strings.Contains(string(out), fmt.Sprintf("%d finished", steps)) {
					b.Fatalf("%v\n%s", err, out)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*steps), "µs/step")
		})
	}
}

func recordSteps(path string, steps int) error {
	dir, err := store.Create(path)
	if err != nil {
		return err
	}
	epoch, err := dir.Claim("bench", nil)
	if err != nil {
		return err
	}
	const at = 1_800_000_000_000
	stats := result.Stats{
		BytesPerSecond: 2612345678.1234, OpsPerSecond: 39861.23456789, Operations: 63334, LocalSegments: 253334,
		RemoteSegments: 253334, Registrations: 1, CPUSeconds: 0.512345, PeakMemory: 51234567,
	}
	var tasks []result.Task
	for _, role := range scenario.New(scenario.Setting{Step: &suite.Step{}}).Roles([]string{"node0001", "node0002"}) {
		tasks = append(tasks, result.Task{
			Role: role, Seconds: 0.551234567, Log: "epoch-0001/logs/step01-1.0-fabtget-node0001.log",
			Outcome: result.Outcome{
				Result: result.OK, Provider: "tcp", Device: "eth0", Libfabric: "2.6", Library: "/usr/lib64/libfabric.so.1", Released: true,
				Bytes: 7_600_000, TransferSeconds: 0.501234567, Sessions: result.Sessions{Completed: 1}, Stats: stats,
			},
		})
	}
	plan := &machine.Plan{RunID: "bench"}
	records := []machine.Record{{At: at, Plan: plan}, {At: at, Options: &machine.Options{}}}
	for i := 1; i <= steps; i++ {
		plan.Settings.Steps = append(plan.Settings.Steps, suite.Step{
			Name: fmt.Sprint("bandwidth/write/", i), Measure: work.Bandwidth, Spec: work.Spec{Op: work.Write, Size: int64(i)},
		})
		records = append(records,
			machine.Record{At: at, Start: &machine.Start{Attempt: i, Step: i, Nodes: []string{"node0001", "node0002"}}},
			machine.Record{At: at, End: &machine.End{Number: i, Attempt: result.Attempt{Tasks: tasks}}})
	}
	return errors.Join(epoch.Write(nil, records), epoch.Close())
}
