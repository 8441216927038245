package machine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/work"
)

func TestClientsThatAreTimedTogetherStartFromABarrier(t *testing.T) {
	settings := steps("a")
	settings.Steps[0].Measure = work.Bandwidth
	w := newWorld(t, 1, 4, settings)
	w.ending = func(node string, _ *protocol.Params) (result.Outcome, int) {
		if node == "n3" {
			return result.Outcome{}, neverReady
		}
		return result.Outcome{}, -1
	}
	w.watch = func(r *Record) {
		if r.End != nil && slices.ContainsFunc(w.agents[1:], func(a *simAgent) bool { return a.tasks[0].Release }) {
			t.Error("a client was released before all were ready")
		}
	}
	doc := w.finish()
	expectSummary(t, doc, "finished fail", "a fail [n1 n2 n3 n4] hang on n3")
	expectText(t, doc.Steps[0].Detail, "fabtput on n3 never became ready")
}

func TestTheJournalKeepsEveryProcess(t *testing.T) {
	settings := steps("a")
	settings.Repeat, settings.Retries = 2, 1
	w := newWorld(t, 1, 3, settings)
	w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
		if cause := map[string]result.Cause{"n2": result.Hang, "n3": result.Crash}[node]; cause != "" && w.machine.attempts == 1 {
			return failed(cause, "simulated"), 0
		}
		o, _ := passing(node, params)
		return o, 3
	}
	doc := w.finish()
	var got []string
	for _, r := range w.journal {
		if r.End != nil {
			for _, task := range r.End.Tasks {
				got = append(got, fmt.Sprint(r.End.Number, " ", task.Role.Node, " ", task.Outcome.Result, " ", task.Outcome.Cause))
			}
		}
	}
	want := []string{"1 n1 fail cancelled", "1 n2 fail hang", "1 n3 fail crash", "2 n1 ok ", "2 n2 ok ", "2 n3 ok ", "3 n1 ok ", "3 n2 ok "}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if failures := doc.Steps[0].Failures; len(failures) != 2 || failures[0].Cause == failures[1].Cause {
		t.Errorf("the document's failures are %+v", failures)
	}
}

func TestAllProvidersSkipWhatTheyCannotRun(t *testing.T) {
	settings := steps("a", "own")
	settings.AllProviders, settings.Libraries, settings.Steps[1].Provider = true, []string{"/1", "/2"}, "tcp"
	w := newWorld(t, 1, 2, settings)
	w.survey = func(string) result.Survey {
		survey := result.Survey{Probes: append(offering("tcp", "net", "shm").Probes, offering("tcp", "shm").Probes...)}
		survey.Probes[1].Refusals = []result.Refusal{{Provider: "sm2", Reason: "no RMA"}, {Provider: "net", Reason: "gone"}}
		return survey
	}
	doc := w.finish()
	var got []string
	for _, step := range doc.Steps[:9] {
		got = append(got, strings.TrimSpace(fmt.Sprint(step.Name, " ", step.AskedProvider, " ", step.Library, " ", step.Result, " ", step.Detail)))
	}
	want := []string{
		"a tcp /1 ok", "a tcp /2 ok", "a net /1 ok", "a net /2 skip libfabric 2.6 does not offer net",
		"a shm /1 skip shm works only within one node", "a shm /2 skip shm works only within one node",
		"own tcp /1 ok", "own tcp /2 ok", "own net /1 skip the step is for the provider tcp",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(doc.Variants) != 6 || len(doc.Unusable) != 1 {
		t.Errorf("the variants are %v, without %v; -want +got:\n%s", doc.Variants, doc.Unusable, diff)
	}
}

func TestAListedProviderThatIsMissingStopsTheRun(t *testing.T) {
	settings := steps("a")
	settings.Providers = []string{"tcp", "verbs"}
	w := newWorld(t, 1, 1, settings)
	w.survey = func(string) result.Survey {
		return result.Survey{Probes: append(offering("tcp").Probes, result.Probe{Problem: "verbs has no device"})}
	}
	expectText(t, w.finish().Reason, "could not start: n1: verbs has no device")
}

func TestAStepsOwnProviderIsNeverPassedOver(t *testing.T) {
	for own, want := range map[string]string{"tcp": `"result":"ok"`, "verbs": "is for the provider verbs, which is not among"} {
		settings := steps("own")
		settings.AllProviders, settings.Steps[0].Provider = true, own
		w := newWorld(t, 1, 1, settings)
		w.survey = func(string) result.Survey { return offering("tcp;ofi_rxm", "shm") }
		expectText(t, asJSON(t, w.finish()), want)
	}
}
