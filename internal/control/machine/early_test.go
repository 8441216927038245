package machine

import (
	"slices"
	"strings"
	"testing"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/judge/sweep"
	"fabt/internal/result"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// sweepWorld's processes take so many ticks. It counts the servers that start early, and the others.
func sweepWorld(t *testing.T, seed uint64, ticks int) (*world, map[bool]int) {
	settings := steps()
	settings.Suite, settings.Sweep = suite.Sweep, &sweep.Config{Rules: sweep.Rules, Duration: simTick}
	w, servers := newWorld(t, seed, 3, settings), map[bool]int{}
	w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
		o, _ := passing(node, params)
		o.Stats.BytesPerSecond, o.Stats.Latency.P50 = 1e9, 1e-6
		if params.Role.Program == work.Get {
			servers[params.Early]++
		}
		return o, ticks
	}
	return w, servers
}

func TestTheNextServerStartsDuringATestOfBandwidth(t *testing.T) {
	for ticks, want := range map[int][2]int{2: {3, 6}, int(4 * time.Second / simTick): {9, 6}} {
		w, servers := sweepWorld(t, 1, ticks)
		doc := w.finish()
		if servers[false] != want[0] || servers[true] != want[1] || result.Count(doc.Steps).OK != 9 || len(doc.Suspects) > 0 {
			t.Errorf("tests of %d ticks: %d servers started on time and %d early: %q", ticks, servers[false], servers[true], summary(doc))
		}
	}
}

func TestAServerThatCrashesEarlyFailsItsOwnTest(t *testing.T) {
	w, _ := sweepWorld(t, 1, 2)
	usual, crashed := w.ending, false
	w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
		if params.Early && !crashed {
			crashed = true
			return failed(result.Crash, "planted"), 0
		}
		return usual(node, params)
	}
	steps := w.finish().Steps
	if steps[0].Result != result.OK || steps[1].Cause != result.Crash || result.Count(steps).Failed != 1 {
		t.Errorf("got %+v", steps[:2])
	}
}

func TestEarlyServersSurviveLostMessagesPausesAndNewCoordinators(t *testing.T) {
	for seed := range uint64(50) {
		w, _ := sweepWorld(t, seed, 2)
		w.trouble, w.options.NodeTimeout = 0.1, time.Minute
		w.coordinate()
		for _, upset := range []func(){func() { w.machine.Pause() }, func() { w.machine.Resume() }, func() { w.coordinate() }} {
			for range 1 + w.rng.IntN(10) {
				w.tick()
			}
			upset()
		}
		doc := w.finish()
		if result.Count(doc.Steps).OK != 9 || slices.ContainsFunc(doc.Steps, func(s result.Step) bool { return strings.Contains(s.Name, "retest") }) {
			t.Fatalf("seed %d: %q", seed, summary(doc))
		}
	}
}
