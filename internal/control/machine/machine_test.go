package machine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/work"
)

func expectSummary(t *testing.T, doc *result.Document, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, summary(doc)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func expectText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%q lacks %q", got, want)
	}
}

// failing makes the processes that match crash. The others wait for
// them, as a real counterpart would.
func failing(w *world, match func(node, step string) bool) {
	w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
		if match(node, params.Role.Env["FI_STEP"]) {
			return failed(result.Crash, "simulated"), 0
		}
		o, _ := passing(node, params)
		return o, 6
	}
}

func (w *world) starts() []string {
	var starts []string
	for _, r := range w.journal {
		if r.Start != nil {
			starts = append(starts, fmt.Sprint(r.Start.Step))
		}
	}
	return starts
}

func TestTheFirstCauseIsReported(t *testing.T) {
	lost, skip := new(failed(result.PeerLost, "gone")), &result.Outcome{Result: result.Skip, Cause: result.Unsupported}
	ok := &result.Outcome{Result: result.OK, Provider: "tcp"}
	for _, c := range []struct {
		get, put *result.Outcome
		want     string
	}{
		{lost, new(failed(result.Crash, "")), "a fail [n1 n2] crash on n2"},
		{new(failed(result.Corrupt, "")), new(failed(result.Hang, "")), "a fail [n1 n2] corrupt on n1"},
		{lost, lost, "a fail [n1 n2] peer-lost on n1"},
		{lost, skip, "a skip [n1 n2]"},
		{skip, new(failed(result.Crash, "")), "a fail [n1 n2] crash on n2"},
		{&result.Outcome{Result: result.OK, Provider: "tcp", Bytes: 999}, ok, "a fail [n1 n2] corrupt on n2"},
		{&result.Outcome{Result: result.OK, Provider: "udp"}, ok, "a fail [n1 n2] setup on n2"},
		{&result.Outcome{Result: "fine"}, ok, "a fail [n1 n2] violation on n1"},
	} {
		w := newWorld(t, 1, 2, steps("a"))
		w.ending = func(_ string, params *protocol.Params) (result.Outcome, int) {
			if params.Role.Program == work.Get {
				return *c.get, 1 // it started a tick earlier, so the two end together
			}
			return *c.put, 0
		}
		expectSummary(t, w.finish(), "finished fail", c.want)
	}
}

func TestAPassOnRetryIsFlakyAndMovesToOtherNodes(t *testing.T) {
	settings := steps("a", "b")
	settings.Retries, settings.Steps[0].Clients = 2, 1
	w := newWorld(t, 1, 3, settings)
	failing(w, func(node, step string) bool { return node == "n2" && step == "a" })
	doc := w.finish()
	expectSummary(t, doc, "finished pass", "a flaky [n1 n3] crash on n2", "b ok [n1 n2 n3]")
	if earlier := doc.Steps[0].Earlier; len(earlier) != 1 || earlier[0].Cause != result.Crash {
		t.Errorf("the earlier attempts are %+v", earlier)
	}
}

func TestRetriesBackOffAndEnd(t *testing.T) {
	settings := steps("a")
	settings.Retries = 4
	w := newWorld(t, 1, 1, settings)
	failing(w, func(string, string) bool { return true })
	var ended Millis
	var rests []Millis
	w.watch = func(r *Record) {
		if r.End != nil {
			ended = r.At
		} else if r.Start != nil && ended != 0 {
			rests = append(rests, r.At-ended)
		}
	}
	expectSummary(t, w.finish(), "finished fail", "a fail [n1] crash on n1")
	if want := []Millis{250, 500, 1000, 2000}; !slices.Equal(rests, want) {
		t.Errorf("the rests were %v ms, want %v", rests, want)
	}
}

func TestABrokenNodeIsSuspended(t *testing.T) {
	for retries, early := range []string{"fail [n1 n2 n3 n4] crash on n3", "flaky [n1 n2 n4] crash on n3"} {
		settings := steps("a", "b", "c", "d", "e", "f")
		settings.Retries = retries
		w := newWorld(t, 1, 4, settings)
		failing(w, func(node, _ string) bool { return node == "n3" })
		expectSummary(t, w.finish(), "finished fail", "a "+early, "b "+early, "c "+early,
			"d ok [n1 n2 n4]", "e ok [n1 n2 n4]", "f ok [n1 n2 n4]", "n3 is suspended")
	}
}

func TestBrokenStepsConvictNoNode(t *testing.T) {
	w := newWorld(t, 1, 3, steps("a", "b", "c", "good"))
	failing(w, func(_, step string) bool { return step != "good" })
	bad := " fail [n1 n2 n3] crash on n1"
	expectSummary(t, w.finish(), "finished fail", "a"+bad, "b"+bad, "c"+bad, "good ok [n1 n2 n3]")
}

func TestResumeTakesANodeBack(t *testing.T) {
	w := newWorld(t, 1, 3, steps("a", "b", "c", "d", "e"))
	mended := false
	failing(w, func(node, _ string) bool { return node == "n3" && !mended })
	w.coordinate()
	w.untilRunning("d")
	mended = true
	w.machine.Resume()
	bad := " fail [n1 n2 n3] crash on n3"
	expectSummary(t, w.finish(), "finished fail", "a"+bad, "b"+bad, "c"+bad, "d ok [n1 n2]", "e ok [n1 n2 n3]")
}

func TestALostNodeNeverLeavesOneNodeToPassAlone(t *testing.T) {
	w := newWorld(t, 1, 2, steps("a", "b", "c"))
	failing(w, func(string, string) bool { return false })
	w.coordinate()
	w.untilRunning("b")
	w.agents[1].dead = true
	doc := w.finish()
	expectSummary(t, doc, "finished fail", "a ok [n1 n2]", "b fail [n1 n2] node-lost on n2", "c not-run []", "n2 is lost")
	expectText(t, doc.Steps[2].Detail, "too few usable nodes")

	w.coordinate()
	expectSummary(t, w.finish(), "finished fail", "a ok [n1 n2]", "b fail [n1 n2] node-lost on n2", "c ok [n1 n2]")
	w.coordinate(w.replay().Failed()...)
	expectSummary(t, w.finish(), "finished pass", "a ok [n1 n2]", "b ok [n1 n2]", "c ok [n1 n2]")
}

func TestAnAgentWithoutItsTaskHasFailedIt(t *testing.T) {
	w := newWorld(t, 1, 2, steps("a", "b"))
	failing(w, func(string, string) bool { return false })
	w.coordinate()
	w.untilRunning("a")
	w.agents[1].tasks = nil
	expectSummary(t, w.finish(), "finished fail", "a fail [n1 n2] node-lost on n2", "b ok [n1 n2]")
}

func TestNeedsAndPriority(t *testing.T) {
	settings := steps("base", "after", "later", "urgent")
	settings.Steps[1].Needs, settings.Steps[2].Needs, settings.Steps[3].Priority = []string{"base"}, []string{"after"}, 5
	w := newWorld(t, 1, 1, settings)
	failing(w, func(_, step string) bool { return step == "base" })
	doc := w.finish()
	expectSummary(t, doc, "finished fail", "base fail [n1] crash on n1", "after not-run []", "later not-run []", "urgent ok [n1]")
	expectText(t, doc.Steps[1].Detail, "it needs base, which failed")
	expectText(t, doc.Steps[2].Detail, "it needs after, which did not run")

	w.ending = passing
	w.coordinate(1)
	expectSummary(t, w.finish(), "finished pass", "base ok [n1]", "after ok [n1]", "later ok [n1]", "urgent ok [n1]")
	w.coordinate(2)
	w.finish()
	expectText(t, strings.Join(w.starts(), " "), "4 1 1 2 3 2 3")
}

func TestEligibleNodes(t *testing.T) {
	settings := steps("low", "high", "nowhere")
	settings.Steps[0].Nodes, settings.Steps[1].Nodes, settings.Steps[2].Nodes = []string{"n[12]"}, []string{"n3", "n4"}, []string{"gpu*"}
	w := newWorld(t, 1, 4, settings)
	most := 0
	w.watch = func(*Record) { most = max(most, len(w.machine.running)) }
	expectSummary(t, w.finish(), "finished fail", "low ok [n1 n2]", "high ok [n3 n4]", "nowhere not-run []")
	if most != 2 {
		t.Errorf("%d steps ran at once on disjoint nodes, want 2", most)
	}
}

func TestRepetitionsAndLibrariesTakeTurns(t *testing.T) {
	settings := steps("a", "b")
	settings.Repeat, settings.Libraries = 2, []string{"/old", "/new"}
	w := newWorld(t, 1, 1, settings)
	w.survey = func(string) result.Survey {
		return result.Survey{Probes: slices.Repeat(offering("tcp").Probes, 2)}
	}
	doc := w.finish()
	if got := strings.Join(w.starts(), " "); got != "1 2 3 4 2 1 4 3" || len(doc.Steps[3].Samples) != 2 {
		t.Errorf("the order was %s, and the document %s", got, asJSON(t, doc))
	}
}

func TestPauseStopsTheClock(t *testing.T) {
	w := newWorld(t, 1, 1, steps("a", "b"))
	w.options.Timeout = 20 * time.Second
	w.coordinate()
	w.untilRunning("a")
	w.machine.Pause()
	later := w.now.Add(time.Minute)
	w.until("a minute", func() bool { return w.now.After(later) })
	if status := w.replay().Status(result.Alive, ToMillis(w.now)); status.State != result.RunPaused || status.Done != 1 || status.TimeoutIn < 15 {
		t.Errorf("the status is %+v", status)
	}
	w.machine.Resume()
	expectSummary(t, w.finish(), "finished pass", "a ok [n1]", "b ok [n1]")
}

func TestATimedOutRunResumesWithItsUnfinishedSteps(t *testing.T) {
	w := newWorld(t, 1, 2, steps("a", "slow", "c"))
	w.options.Timeout = 10 * time.Second
	w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
		o, ticks := passing(node, params)
		if params.Role.Env["FI_STEP"] == "slow" {
			ticks = 60
		}
		return o, ticks
	}
	expectSummary(t, w.finish(), "timed-out fail", "a ok [n1 n2]", "slow fail [n1 n2] timeout on n1", "c not-run []")
	w.options.Timeout = 0
	w.coordinate()
	expectSummary(t, w.finish(), "finished pass", "a ok [n1 n2]", "slow ok [n1 n2]", "c ok [n1 n2]")
	expectText(t, strings.Join(w.starts(), " "), "1 2 2 3")
}

func TestStepsThatStandStillAreStopped(t *testing.T) {
	settings := steps("limited", "unlimited")
	settings.Steps[0].Timeout = 5 * time.Second
	w := newWorld(t, 1, 1, settings)
	w.ending = func(string, *protocol.Params) (result.Outcome, int) { return result.Outcome{}, -1 }
	expectSummary(t, w.finish(), "finished fail", "limited fail [n1] timeout on n1", "unlimited fail [n1] hang on n1")
}

func TestACancelDoesNotWaitForDeadAgents(t *testing.T) {
	w := newWorld(t, 1, 2, steps("a"))
	w.options.NodeTimeout = time.Minute
	failing(w, func(string, string) bool { return false })
	w.coordinate()
	w.untilRunning("a")
	w.agents[1].dead = true
	w.machine.Cancel("cancelled by SIGTERM")
	asked := w.now
	expectSummary(t, w.finish(), "cancelled fail", "a fail [n1 n2] cancelled on n1")
	if took := w.now.Sub(asked); took > endLimit+2*simTick {
		t.Errorf("it took %v", took)
	}
}

func TestRandomFailHitsAboutHalf(t *testing.T) {
	names := make([]string, 200)
	for i := range names {
		names[i] = fmt.Sprint(i)
	}
	w := newWorld(t, 7, 1, steps(names...))
	w.options.RandomFail = true
	if failed := strings.Count(strings.Join(summary(w.finish()), "\n"), "injected"); failed < 75 || failed > 125 {
		t.Errorf("%d of 200 failed", failed)
	}
}

func TestVetting(t *testing.T) {
	withVNI := func(vni string) result.Survey {
		survey := offering("cxi")
		survey.Env = map[string]string{"SLINGSHOT_VNIS": vni}
		return survey
	}
	withAdapter := offering("tcp")
	withAdapter.Probes[0].RDMADevices = []string{"mlx5_0"}
	for name, c := range map[string]struct {
		provider string
		nodes    []result.Survey
		want     string
	}{
		"dead adapter": {"", []result.Survey{offering("tcp"), offering("verbs", "tcp"), offering("verbs", "tcp")}, "going on without n1: it does not offer verbs"},
		"software":     {"", []result.Survey{offering("tcp"), withAdapter}, "tcp is a software provider, although n2 has the RDMA device mlx5_0"},
		"layering":     {"tcp", []result.Survey{offering("tcp"), offering("tcp;ofi_rxm")}, `could not start: n2: "tcp" means tcp;ofi_rxm there and tcp elsewhere`},
		"VNI":          {"", []result.Survey{withVNI("7,9"), withVNI("8,9")}, "could not start: n2: its first VNI in SLINGSHOT_VNIS is 8 and the others' 7"},
		"no program":   {"", []result.Survey{offering("tcp"), {Problem: "fabtput is missing"}}, "could not start: n2: fabtput is missing"},
		"only shm":     {"", []result.Survey{offering("shm"), offering("shm")}, "could not start: n1: it offers only shm, which cannot reach another node"},
		"named shm":    {"shm", []result.Survey{offering("shm"), offering("shm")}, "shm works only within one node, so nothing crosses the network"},
		"not shm":      {"", []result.Survey{offering("shm", "udp"), offering("shm", "udp")}, "--provider udp"},
	} {
		t.Run(name, func(t *testing.T) {
			settings := steps("a")
			settings.Providers = strings.Fields(c.provider)
			w := newWorld(t, 1, len(c.nodes), settings)
			w.survey = func(node string) result.Survey { return c.nodes[node[1]-'1'] }
			failing(w, func(string, string) bool { return true })
			doc := w.finish()
			expectText(t, strings.Join(w.notices, "\n")+doc.Reason+strings.ReplaceAll(asJSON(t, doc), `\"`, `"`), c.want)
		})
	}
}

func TestIfaces(t *testing.T) {
	ifaces, err := ParseIfaces([]string{"ib0,ib1", "n2=mlx0, n2=mlx1"})
	rails := ifaces.rails()
	if got := ifaces.device("n1", 1, rails[1]) + " " + ifaces.device("n2.site", 1, rails[1]); got != "ib1 mlx1" || err != nil {
		t.Errorf("the second rail is %s (%v)", got, err)
	}
	if got := ifaces.device("n2#2", 1, rails[1]); got != "mlx1" {
		t.Errorf("a second agent of n2 gets %q", got)
	}
	for _, bad := range []string{"all,ib0", "ib0,ib1,n2=ib0", "n1=", "ib0,,ib1"} {
		if _, err := ParseIfaces([]string{bad}); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

func TestNoNodeIsForgivenUnchecked(t *testing.T) {
	w := newWorld(t, 1, 3, steps("a", "b"))
	w.survey = func(node string) result.Survey {
		if node == "n3" {
			return result.Survey{Problem: "fabtput is missing"}
		}
		return offering("tcp")
	}
	w.coordinate()
	w.untilRunning("a")
	w.machine.Resume()
	want := []string{"finished fail", "a ok [n1 n2]", "b ok [n1 n2]", "n3 is suspended"}
	expectSummary(t, w.finish(), want...)

	w.agents, w.options.Topology.Clients = w.agents[:2], 1
	w.coordinate(2)
	expectSummary(t, w.finish(), want...)
}

func TestAReplacementAgentIsVetted(t *testing.T) {
	for provider, want := range map[string][]string{
		"tcp": {"c ok [n1 n2 n3]"}, "udp": {"c ok [n1 n2]", "n3 is suspended"},
	} {
		w := newWorld(t, 1, 3, steps("a", "b", "c"))
		w.plan.Settings.Providers = []string{"tcp"}
		failing(w, func(string, string) bool { return false })
		w.coordinate()
		w.untilRunning("a")
		w.agents[2].dead = true
		w.untilRunning("b")
		w.agents[2], w.survey = w.newAgent("n3", false), func(string) result.Survey { return offering(provider) }
		doc := w.finish()
		expectSummary(t, doc, append([]string{"finished fail", "a fail [n1 n2 n3] node-lost on n3", "b ok [n1 n2]"}, want...)...)
		if provider == "tcp" {
			expectText(t, strings.Join(doc.Warnings, "\n"), "n3 missed steps while it was lost")
		}
	}
}

func TestARerunThatCannotStartChangesNothing(t *testing.T) {
	w := newWorld(t, 1, 2, steps("a"))
	w.finish()
	w.agents = w.agents[:1]
	w.coordinate(1)
	expectSummary(t, w.finish(), "finished pass", "a ok [n1 n2]")
	expectText(t, fmt.Sprint(w.machine.Err()), "0 of 1 clients joined")
}

func TestASkipMakesUpForNoFailure(t *testing.T) {
	settings := steps("a")
	settings.Repeat, settings.Retries = 2, 1
	w := newWorld(t, 1, 1, settings)
	w.ending = func(string, *protocol.Params) (result.Outcome, int) {
		if w.machine.attempts == 1 {
			return failed(result.Crash, "simulated"), 0
		}
		return result.Outcome{Result: result.Skip, Cause: result.Unsupported}, 0
	}
	expectSummary(t, w.finish(), "finished fail", "a fail [n1] crash on n1")
}

func TestAStepNeedsEveryRepetitionOfAnother(t *testing.T) {
	settings := steps("base", "after")
	settings.Steps[0].Samples, settings.Steps[1].Needs = 3, []string{"base"}
	w := newWorld(t, 1, 1, settings)
	failing(w, func(string, string) bool { return w.machine.attempts == 3 })
	expectSummary(t, w.finish(), "finished fail", "base fail [n1] crash on n1", "after not-run []")
}

func TestTheRepeatCommandRepeatsThePayload(t *testing.T) {
	seeds := func(seed uint64, repeat int, names ...string) (last uint64, command string) {
		settings := steps(names...)
		settings.Repeat = repeat
		w := newWorld(t, seed, 1, settings)
		w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
			last = params.Role.Spec.Seed
			if params.Role.Program == work.Put && w.machine.attempts == repeat*len(names) {
				return failed(result.Corrupt, "simulated"), 0
			}
			return passing(node, params)
		}
		doc := w.finish()
		return last, doc.Steps[len(names)-1].Failure.Repeat
	}
	failed, command := seeds(5, 2, "a", "b")
	if again, _ := seeds(6, 1, "b"); again != failed || command != "fabtrun --only b --provider tcp --seed 6" {
		t.Errorf("%s gives the payload %d, not %d", command, again, failed)
	}
}
