package machine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/work"
)

const schedules = 10_000

// TestSimulation drives the machine through seeded schedules of lost, doubled and
// late messages, deaths, restarts, pauses and cancels.
func TestSimulation(t *testing.T) {
	const shards = 4
	for shard := range shards {
		t.Run(strconv.Itoa(shard), func(t *testing.T) {
			t.Parallel()
			seen := map[string]int{}
			for seed := shard; seed < schedules; seed += shards {
				simulate(t, uint64(seed), seen)
			}
			// A simulation that never gets into trouble would prove nothing.
			for _, what := range []string{"ok", "flaky", "not-run", "node-lost", "cancelled", "corrupt", "paused", "suspended", "side by side"} {
				if seen[what] == 0 {
					t.Errorf("no schedule had %s", what)
				}
			}
		})
	}
}

func randomSettings(rng *rand.Rand) Settings {
	settings := steps("a", "b", "c", "d")
	settings.Steps = settings.Steps[:1+rng.IntN(4)]
	settings.Retries, settings.Repeat = rng.IntN(3), rng.IntN(3)
	for i := range settings.Steps {
		step := &settings.Steps[i]
		step.Clients, step.Priority = rng.IntN(2), rng.IntN(2)
		if rng.IntN(3) == 0 {
			step.Measure = work.Duration // so that several clients wait at a barrier
		}
		if i > 0 && rng.IntN(4) == 0 {
			step.Needs = []string{settings.Steps[rng.IntN(i)].Name}
		}
		if rng.IntN(6) == 0 {
			step.Spec.Modes, step.Measure = work.Cancel, ""
		}
	}
	return settings
}

// auditor checks the records as they are made, knowing nothing of the machine.
type auditor struct {
	*world
	seen    map[string]int
	open    map[int]*Start
	ends    map[int]bool
	decided map[[2]int]bool
	paused  bool
}

func (a *auditor) record(r *Record) {
	switch {
	case r.Options != nil:
		clear(a.open)
		a.paused = false
	case r.Node != nil:
		a.seen[string(r.Node.State)]++
	case r.Phase != nil:
		a.seen[string(r.Phase.State)]++
		a.paused = r.Phase.State != result.RunRunning
	case r.Start != nil:
		a.start(r.Start)
	case r.End != nil:
		start := a.open[r.End.Number]
		if start == nil || a.ends[r.End.Number] {
			a.t.Fatalf("seed %d: attempt %d ended twice", a.plan.Seed, r.End.Number)
		}
		delete(a.open, r.End.Number)
		a.ends[r.End.Number] = true
		a.seen[string(r.End.First().Cause)]++
		if r.End.Retry && r.End.First().Cause == result.Corrupt {
			a.t.Fatalf("seed %d: corruption is retried", a.plan.Seed)
		}
		if start.Without == "" && !r.End.Retry && !r.End.Interrupted {
			a.decided[[2]int{start.Step, start.Repetition}] = true
		}
	}
}

func (a *auditor) start(start *Start) {
	if a.paused || a.decided[[2]int{start.Step, start.Repetition}] && start.Without == "" {
		a.t.Fatalf("seed %d: step %d starts although it has ended or the run is paused", a.plan.Seed, start.Step)
	}
	for _, other := range a.open {
		a.seen["side by side"]++
		if slices.ContainsFunc(start.Nodes, func(node string) bool { return slices.Contains(other.Nodes, node) }) {
			a.t.Fatalf("seed %d: attempts on %v and %v share a node", a.plan.Seed, start.Nodes, other.Nodes)
		}
	}
	a.open[start.Attempt] = start
}

func (a *auditor) forget(taskID string) {
	attempt, _, _ := strings.Cut(taskID, ".")
	if n, _ := strconv.Atoi(attempt); !a.ends[n] {
		a.t.Fatalf("seed %d: task %s was acknowledged before its attempt was recorded", a.plan.Seed, taskID)
	}
}

func simulate(t *testing.T, seed uint64, seen map[string]int) {
	rng := rand.New(rand.NewPCG(seed, 2))
	w := newWorld(t, seed, 1+rng.IntN(5), randomSettings(rng))
	audit := &auditor{world: w, seen: seen, open: map[int]*Start{}, ends: map[int]bool{}, decided: map[[2]int]bool{}}
	w.watch, w.acknowledged, w.trouble = audit.record, audit.forget, 0.3*rng.Float64()
	broken := fmt.Sprint("n", rng.IntN(20))
	w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
		switch chance := rng.IntN(100); {
		case chance == 0:
			return failed(result.Corrupt, "simulated"), 0
		case chance < 4 || node == broken:
			return failed(result.Crash, "simulated"), 0
		}
		return passing(node, params)
	}
	w.coordinate()
	for range 25 {
		w.tick()
		disturb(w, rng)
	}
	// From here on the operator lets it finish.
	for range 20 {
		if w.machine.Resume(); w.machine.Over() {
			if state := w.machine.Phase.State; state == result.RunFinished {
				break
			}
			w.coordinate()
		}
		w.until("the end", w.machine.Over)
	}
	audit.conclude()
}

func disturb(w *world, rng *rand.Rand) {
	i := rng.IntN(len(w.agents))
	switch victim := w.agents[i]; rng.IntN(100) {
	case 0:
		victim.dead = !victim.serves
	case 1:
		if !victim.serves {
			w.agents[i] = w.newAgent(victim.name, false)
		}
	case 2:
		if victim.tasks != nil && rng.IntN(2) == 0 {
			victim.tasks = nil // it comes back without them
		}
	case 3, 4:
		w.coordinate()
	case 5, 6:
		w.machine.Pause()
	case 7, 8, 9, 10:
		w.machine.Resume()
	case 11:
		w.machine.Cancel("simulated")
	case 12:
		w.now = w.now.Add(time.Duration(rng.IntN(20)) * time.Second) // the coordinator stood still
	}
}

// conclude holds the final document against what the auditor saw.
func (a *auditor) conclude() {
	doc := a.finish()
	if doc.State != result.RunFinished {
		a.t.Fatalf("seed %d: the run is %s: %s", a.plan.Seed, doc.State, doc.Reason)
	}
	if live, _ := a.machine.Document("dir"); !slices.Equal(summary(live), summary(doc)) {
		a.t.Fatalf("seed %d: the journal gives %q, and the machine %q", a.plan.Seed, summary(doc), summary(live))
	}
	allPassed := true
	for _, step := range doc.Steps {
		a.seen[string(step.Result)]++
		decided := 0
		for repetition := range max(a.plan.Settings.Repeat, 1) {
			if a.decided[[2]int{step.ID, repetition}] {
				decided++
			}
		}
		passed := step.Result == result.OK || step.Result == result.Flaky
		if passed && (decided != max(a.plan.Settings.Repeat, 1) || len(step.Samples) != decided) || step.Result == result.NotRun && step.Detail == "" {
			a.t.Fatalf("seed %d: step %s is %s with %d results and %d samples", a.plan.Seed, step.Name, step.Result, decided, len(step.Samples))
		}
		allPassed = allPassed && passed
	}
	if doc.Verdict == result.VerdictPass && !allPassed {
		a.t.Fatalf("seed %d: %q passes", a.plan.Seed, summary(doc))
	}
}
