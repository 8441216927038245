package machine

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// cases has twelve that may share a node, and in their midst a transfer that may not.
func cases() Settings {
	settings := steps("timed")
	for i := range 12 {
		step := suite.Step{Name: fmt.Sprint("case", i), Clients: 1, Parallel: true, Reuse: true}
		step.Spec.Case = "cancel/msg/once"
		settings.Steps = slices.Insert(settings.Steps, i%2*len(settings.Steps), step)
	}
	return settings
}

func TestOnlyParallelStepsShareANode(t *testing.T) {
	for _, c := range []struct {
		provider             string
		nodes, asked, widest int
	}{{"tcp", 1, 0, 4}, {"tcp", 2, 0, 4}, {"tcp", 1, 1, 1}, {"verbs", 2, 0, 1}, {"verbs", 2, 3, 3}} {
		w := newWorld(t, 1, c.nodes, cases())
		w.options.Parallel, w.trouble = c.asked, 0.05
		w.survey = func(string) result.Survey {
			survey := offering(c.provider)
			survey.Processors = 2
			return survey
		}
		w.ending = func(string, *protocol.Params) (result.Outcome, int) {
			return result.Outcome{Result: result.OK, Provider: c.provider}, 1
		}
		widest := 0
		w.watch = func(*Record) {
			active := w.machine.active
			widest = max(widest, len(active))
			if len(active) > 1 && slices.ContainsFunc(active, func(x *execution) bool { return !x.step.Parallel }) {
				t.Errorf("%+v: the transfer shares its nodes", c)
			}
		}
		doc := w.finish()
		if n := result.Count(doc.Steps); n.OK != 13 || widest != c.widest {
			t.Errorf("%+v: %d steps ran at once, and gave %q", c, widest, summary(doc))
		}
	}
}

func TestFreshProcessesDecideACaseThatFailedInUsedOnes(t *testing.T) {
	for _, fresh := range []result.Outcome{
		{Result: result.OK}, failed(result.Violation, "in a fresh process"), {Result: result.Skip, Cause: result.Unsupported},
	} {
		settings := cases()
		settings.Steps = settings.Steps[:1]
		w := newWorld(t, 1, 1, settings)
		w.ending = func(_ string, params *protocol.Params) (result.Outcome, int) {
			if !params.Fresh {
				return failed(result.Crash, "in a used process"), 1
			}
			return fresh, 1
		}
		step := w.finish().Steps[0]
		if step.Result != fresh.Result || step.Cause != fresh.Cause {
			t.Errorf("fresh processes do not decide: %+v", step)
		}
		inSight := len(step.Unrepeated) == 1 && step.Unrepeated[0].Detail == "in a used process"
		if inSight == (fresh.Result == result.Fail) {
			t.Errorf("after %s, the first failure is kept as %+v", fresh.Result, step.Unrepeated)
		}
	}
}

func TestACasesVerdictCountsOnce(t *testing.T) {
	verdict := failed(result.Violation, "expected a flag")
	for _, atGet := range []result.Outcome{verdict, failed(result.Crash, "SIGSEGV")} {
		most := 0
		for ticks := range 8 { // with one of these, both end at once
			settings := cases()
			settings.Steps = settings.Steps[:1]
			settings.Steps[0].Reuse = false
			w := newWorld(t, 1, 1, settings)
			w.ending = func(_ string, params *protocol.Params) (result.Outcome, int) {
				if params.Role.Program == work.Get {
					return atGet, ticks
				}
				return verdict, 1
			}
			most = max(most, len(w.finish().Steps[0].Failures))
		}
		if want := map[result.Cause]int{result.Violation: 1, result.Crash: 2}[atGet.Cause]; most != want {
			t.Errorf("with a %s at fabtget, there are up to %d failures", atGet.Cause, most)
		}
	}
}

func TestASlowCaseIsNotHungWhileItGetsFurther(t *testing.T) {
	for ticks, want := range map[int]result.Cause{int(3 * time.Minute / simTick): "", -1: result.Hang} {
		settings := cases()
		settings.Steps = settings.Steps[:1]
		settings.Steps[0].Reuse = false
		w := newWorld(t, 1, 1, settings)
		w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
			outcome, _ := passing(node, params)
			return outcome, ticks
		}
		if step := w.finish().Steps[0]; step.Cause != want {
			t.Errorf("after %d ticks: %s %s", ticks, step.Result, step.Detail)
		}
	}
}
