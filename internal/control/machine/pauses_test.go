package machine

import (
	"fmt"
	"testing"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/work"
)

func TestAPauseSpoilsOnlyWhatDependsOnTime(t *testing.T) {
	for _, c := range []struct {
		measure work.Measure
		first   result.Outcome
		want    string
		retaken int
	}{
		{work.Bandwidth, result.Outcome{Result: result.OK}, "a ok [n1]", 1},
		{"", result.Outcome{Result: result.OK}, "a ok [n1]", 0},
		{"", failed(result.Hang, ""), "a ok [n1]", 1},
		{"", failed(result.Crash, ""), "a fail [n1] crash on n1", 0},
		{work.Bandwidth, failed(result.Corrupt, ""), "a fail [n1] corrupt on n1", 0},
	} {
		settings := steps("a")
		settings.Steps[0].Measure = c.measure
		w := newWorld(t, 1, 1, settings)
		w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
			o, ticks := passing(node, params)
			if w.machine.attempts == 1 && params.Role.Program == work.Put {
				o, ticks = c.first, 0
				o.Provider, o.Paused = "tcp", 5
			}
			return o, ticks
		}
		doc := w.finish()
		if got := summary(doc)[1]; got != c.want || doc.Steps[0].Retaken != c.retaken {
			t.Errorf("%+v gives %q after %d retakes", c, got, doc.Steps[0].Retaken)
		}
	}
}

func TestAStepThatIsAlwaysPausedEndsAndSaysSo(t *testing.T) {
	settings := steps("a")
	settings.Steps[0].Measure = work.Bandwidth
	w := newWorld(t, 1, 1, settings)
	w.ending = func(string, *protocol.Params) (result.Outcome, int) {
		return result.Outcome{Result: result.OK, Paused: 1, Stats: result.Stats{BytesPerSecond: 1}}, 1
	}
	step := w.finish().Steps[0]
	expectText(t, fmt.Sprint(step.Result, step.Retaken, step.Unchecked), "ok10 [its speed: a pause fell into each of 11 attempts]")
}

func TestASuspendedNodeUsesUpNoLimit(t *testing.T) {
	settings := steps("a", "b")
	settings.StepTimeout = 10 * time.Second
	w := newWorld(t, 1, 2, settings)
	w.options.Timeout = time.Minute
	failing(w, func(string, string) bool { return false })
	w.coordinate()
	w.untilRunning("a")
	client := w.agents[1]
	client.suspended = true
	w.tick()
	client.dead = true
	later := w.now.Add(30 * time.Minute)
	w.until("half an hour", func() bool { return w.now.After(later) })
	client.dead, client.suspended = false, false
	expectSummary(t, w.finish(), "finished pass", "a ok [n1 n2]", "b ok [n1 n2]")
}

func TestTheClientThatDidNotFinishIsBlamed(t *testing.T) {
	w := newWorld(t, 1, 3, steps("a"))
	w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
		switch node {
		case "n1":
			return failed(result.PeerLost, "one session stalled"), 8
		case "n3":
			return result.Outcome{}, -1
		}
		return passing(node, params)
	}
	expectSummary(t, w.finish(), "finished fail", "a fail [n1 n2 n3] peer-lost on n3")
}

func TestAResumedRunRemembersEachStepsVariables(t *testing.T) {
	w := newWorld(t, 1, 1, steps("a", "b"))
	size := "128"
	w.survey = func(string) result.Survey {
		survey := offering("tcp")
		survey.Env = map[string]string{"FI_TCP_TX_SIZE": size}
		return survey
	}
	failing(w, func(string, string) bool { return true })
	w.coordinate()
	w.until("a's end", func() bool { return w.machine.StepDone(1) })
	size = "512"
	w.coordinate()
	doc := w.finish()
	expectText(t, doc.Steps[0].Failure.Repeat, "FI_TCP_TX_SIZE=128")
	expectText(t, doc.Steps[1].Failure.Repeat, "FI_TCP_TX_SIZE=512")
}
