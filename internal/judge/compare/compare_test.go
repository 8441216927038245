package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"fabt/internal/result"
	"fabt/internal/work"
)

// The samples here are synthetic and seeded.

func run(steps ...result.Step) *result.Document {
	return &result.Document{Suite: "classic", State: result.RunFinished, Steps: steps}
}

// noisyRun has log-normal durations. Its first step takes factor times as long as the others.
func noisyRun(random *rand.Rand, steps, samples int, sigma, factor float64) *result.Document {
	doc := run()
	for i := range steps {
		s := result.Step{Name: fmt.Sprint("put/", i), Result: result.OK, Measure: work.Duration}
		for range samples {
			s.Samples = append(s.Samples, result.Sample{Seconds: factor * math.Exp(random.NormFloat64()*sigma), Bytes: 1000})
		}
		doc.Steps, factor = append(doc.Steps, s), 1
	}
	return doc
}

func mustCompare(t *testing.T, base, next *result.Document) *result.Comparison {
	t.Helper()
	c, err := Runs(base, next, DefaultThreshold)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAlarmRates(t *testing.T) {
	const trials = 100
	for _, c := range []struct {
		name          string
		sigma, factor float64
		least, most   int
	}{
		{"unchanged, with samples that differ by half", 0.25, 1, 0, trials / 20},
		{"a link slowed by 30%", 0.10, 1 / 0.7, trials * 19 / 20, trials},
		{"a sure slowdown under the threshold", 0.005, 1.07, 0, 0},
		{"a sure slowdown over the threshold", 0.005, 1.13, trials, trials},
		{"faster", 0.02, 0.5, 0, 0},
	} {
		random, alarms := rand.New(rand.NewPCG(6, 6)), 0
		for range trials {
			if mustCompare(t, noisyRun(random, 13, 10, c.sigma, 1), noisyRun(random, 13, 10, c.sigma, c.factor)).Regressed() {
				alarms++
			}
		}
		if t.Logf("%s: %d of %d", c.name, alarms, trials); alarms < c.least || alarms > c.most {
			t.Errorf("%s: want %d to %d alarms", c.name, c.least, c.most)
		}
	}
}

// drifting lets the machine's pace move slowly, alike for all the steps of a repetition.
func drifting(random *rand.Rand, pace *float64, doc *result.Document) *result.Document {
	for i := range doc.Steps[0].Samples {
		*pace = 0.7**pace + 0.1*random.NormFloat64()
		for _, s := range doc.Steps {
			s.Samples[i].Seconds *= math.Exp(*pace)
		}
	}
	return doc
}

func TestDriftBetweenRunsIsAllowedFor(t *testing.T) {
	const trials = 200
	random, pace := rand.New(rand.NewPCG(7, 7)), 0.0
	allowed, naive := 0, 0
	for range trials {
		base := drifting(random, &pace, noisyRun(random, 3, 10, 0.03, 1))
		next := drifting(random, &pace, noisyRun(random, 3, 10, 0.03, 1))
		allowed += min(1, mustCompare(t, base, next).Regressions())
		naive += min(1, compare(base, next, pairSteps(base, next), DefaultThreshold, true).Regressions())
	}
	if t.Logf("of %d: %d false alarms, and %d without the allowance", trials, allowed, naive); allowed > trials/20 || naive <= trials/20 {
		t.Error("want at most one false alarm in 20, and more without the allowance")
	}
}

func TestASlowStartHidesNoSlowTransfer(t *testing.T) {
	taking := func(start, transfer float64) *result.Document {
		s := result.Step{Name: "a", Result: result.OK, Measure: work.Duration}
		for i := range 10 {
			jitter := 1 + float64(i)/500
			s.Samples = append(s.Samples, result.Sample{Seconds: (start + transfer) * jitter, TransferSeconds: transfer * jitter})
		}
		s.Samples[0].Seconds, s.Samples[0].TransferSeconds = 50, 49 // one stall
		return run(s)
	}
	for measure, next := range map[work.Measure]*result.Document{work.TransferTime: taking(1, 0.14), work.Duration: taking(2, 0.1)} {
		if d := mustCompare(t, taking(1, 0.1), next).Steps[0]; !d.Regression || d.Measure != measure {
			t.Errorf("want a regression in %s, got %+v", measure, d)
		}
	}
}

func TestTheSamplesAskedForAreEnough(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for steps, needed := range map[int]int{1: 4, 13: 6, 100: 8} {
		for _, n := range []int{0, 1, needed - 1} {
			c := mustCompare(t, noisyRun(random, steps, n, 0.01, 1), noisyRun(random, steps, n, 0.01, 2))
			if c.Regressed() || c.Steps[0].Change != result.TooFewSamples || c.SamplesNeeded != needed {
				t.Errorf("%d steps of %d samples: %s, and %d needed", steps, n, c.Steps[0].Change, c.SamplesNeeded)
			}
		}
		for _, sigma := range []float64{0, 0.01} {
			if c := mustCompare(t, noisyRun(random, steps, needed, sigma, 1), noisyRun(random, steps, needed, sigma, 2)); c.Regressions() != 1 {
				t.Errorf("%d steps of %d samples: %+v", steps, needed, c.Steps[0])
			}
		}
	}
}

func TestRatesAndWorkloads(t *testing.T) {
	step := func(measure work.Measure, bytes int64, figure float64) *result.Document {
		s := result.Step{Name: "a", Result: result.OK, Measure: measure}
		for i := range 5 {
			x := figure + float64(i)/1000
			s.Samples = append(s.Samples, result.Sample{Seconds: x, Bytes: bytes, BytesPerSecond: x, OpsPerSecond: x, Latency: result.Latency{P50: x}})
		}
		return run(s)
	}
	for measure, want := range map[work.Measure][2]result.Change{
		work.Bandwidth: {result.Slower, result.Slower}, work.MessageRate: {result.Slower, result.Slower},
		work.RoundTrip: {result.Faster, result.Faster}, work.Duration: {result.Faster, result.OtherWorkload},
		"": {result.Unchanged, result.Unchanged},
	} {
		for i, bytes := range []int64{1000, 700} {
			if got := mustCompare(t, step(measure, 1000, 10), step(measure, bytes, 7)).Steps[0]; got.Change != want[i] {
				t.Errorf("%q of %d bytes: %+v, want %s", measure, bytes, got, want[i])
			}
		}
	}
}

func TestChangesOfResult(t *testing.T) {
	// "!" marks a regression, and "?" one under --strict.
	for _, line := range []string{
		"ok ok unchanged", "ok flaky unchanged", "skip skip unchanged", "ok fail newly-failing !", "skip fail newly-failing !",
		"ok not-run newly-failing !", "ok novel newly-failing !", "ok xfail newly-failing", "ok skip newly-skipped ?",
		"fail skip newly-skipped ?", "fail ok fixed", "xfail xpass fixed", "fail fail still-failing", "xfail xfail still-failing",
		"ok - missing ?", "- ok added", "skip ok added", "- fail added !", "not-run fail added !", "not-run not-run still-failing",
	} {
		words := append(strings.Fields(line), "")
		var docs [2]*result.Document
		for i := range docs {
			docs[i] = run(result.Step{Name: "shared", Result: result.OK})
			if words[i] != "-" {
				docs[i].Steps = append(docs[i].Steps, result.Step{Name: "a", Result: result.Result(words[i])})
			}
		}
		for _, strict := range []bool{false, true} {
			docs[1].Strict = strict
			d := mustCompare(t, docs[0], docs[1]).Steps[1]
			if string(d.Change) != words[2] || d.Regression != (words[3] == "!" || words[3] == "?" && strict) {
				t.Errorf("%s, strict %v: %+v", line, strict, d)
			}
		}
	}
}

func TestAKnownFailureHidesNoOther(t *testing.T) {
	base := run(result.Step{Name: "a", Result: result.XFail, Cause: result.Hang})
	for cause, want := range map[result.Cause]result.Change{result.Hang: result.StillFailing, result.Corrupt: result.NewlyFailing} {
		d := mustCompare(t, base, run(result.Step{Name: "a", Result: result.Fail, Cause: cause})).Steps[0]
		if d.Change != want || d.Regression != (want == result.NewlyFailing) {
			t.Errorf("%s: %+v, want %s", cause, d, want)
		}
	}
}

func TestAnotherHostAmongManyIsShown(t *testing.T) {
	base, next := run(result.Step{Name: "a", Result: result.OK}), run(result.Step{Name: "a", Result: result.OK})
	for i := range 20 {
		node := result.Node{Name: fmt.Sprint("n", i)}
		base.Nodes, next.Nodes = append(base.Nodes, node), append(next.Nodes, node)
	}
	next.Nodes[15].Name = "spare"
	want := []result.Setting{{Name: "hosts that differ", Base: "n15", New: "spare"}}
	if diff := cmp.Diff(want, mustCompare(t, base, next).Environment); diff != "" {
		t.Error(diff)
	}
}

func TestForeignBaselines(t *testing.T) {
	for want, spoil := range map[string]func(*result.Document){
		`of suite "perf"`: func(d *result.Document) { d.Suite = "perf" },
		"incomplete":      func(d *result.Document) { d.State = result.RunRunning },
		"A/B":             func(d *result.Document) { d.Libraries = []string{"a", "b"} },
		"ran none":        func(d *result.Document) { d.Steps[0].Name = "b" },
		"none of":         func(d *result.Document) { d.Steps[0].Result = result.NotRun },
	} {
		base, planned := run(result.Step{Name: "a", Result: result.OK}), run(result.Step{Name: "a", Result: result.NotRun})
		mustCompare(t, base, planned)
		spoil(base)
		if _, err := Runs(base, planned, DefaultThreshold); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLibraries(t *testing.T) {
	doc := run(result.Step{Name: "a", Under: result.Under{Library: "/old"}, Libfabric: "1.22", Result: result.OK},
		result.Step{Name: "a", Under: result.Under{Library: "/new"}, Libfabric: "2.6", Result: result.Fail, Cause: result.Crash, Detail: "SIGSEGV"})
	doc.Libraries = []string{"/old", "/new"}
	got, err := Libraries(doc, DefaultThreshold)
	want := &result.Comparison{
		Base: "/old", New: "/new", Threshold: DefaultThreshold, Alpha: alpha,
		Steps: []result.Difference{
			{Name: "a", Change: result.NewlyFailing, Regression: true, BaseResult: result.OK, NewResult: result.Fail, Detail: "crash: SIGSEGV"},
		},
		Environment: []result.Setting{{Name: "libfabric", Base: "1.22", New: "2.6"}, {Name: "library", Base: "/old", New: "/new"}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestOnlyTheSameWorkIsCompared(t *testing.T) {
	timed := func(change func(*result.Step)) *result.Document {
		s := measured(work.Bandwidth, 500)
		s.Work = new(work.Spec{Size: 4096}.WithDefaults())
		change(&s)
		return run(s)
	}
	same := func(*result.Step) {}
	for want, change := range map[string]func(*result.Step){
		"was verified, is unverified":      func(s *result.Step) { s.Work.Unverified = true },
		"was depth 512, is depth 1":        func(s *result.Step) { s.Work.Depth = 1 },
		"was 1 session, is 4 sessions":     func(s *result.Step) { s.Work.Sessions = 4 },
		"was modes default, is modes wait": func(s *result.Step) { s.Work.Modes = work.Wait },
		"was 1 flow, is 2 flows":           func(s *result.Step) { s.Samples[0].Flows = make([]result.Flow, 2) },
		"":                                 func(s *result.Step) { s.Work.Seed, s.Work.Duration = 7, 5 },
	} {
		d := mustCompare(t, timed(same), timed(change)).Steps[0]
		if d.Detail != want || (d.Change == result.OtherWorkload) != (want != "") {
			t.Errorf("got %+v, want %q", d, want)
		}
	}
	// The first release recorded no work, and Upgrade guesses that of a classic step.
	for _, spec := range []*work.Spec{nil, {Depth: 256, Sessions: 1}} {
		old := timed(func(s *result.Step) { s.Work, s.Samples[0].BytesPerSecond = spec, 50_000 })
		if !mustCompare(t, old, timed(same)).Regressed() {
			t.Errorf("a baseline with the work %+v is not compared", spec)
		}
		for want, change := range map[string]func(*result.Step){
			"was one way, is both ways":            func(s *result.Step) { s.Work.Bidirectional = true },
			"was fixed sessions, is auto sessions": func(s *result.Step) { s.Samples[0].Sessions = 4 },
		} {
			if d := mustCompare(t, old, timed(change)).Steps[0]; d.Detail != want || d.Change != result.OtherWorkload {
				t.Errorf("got %+v, want %q", d, want)
			}
		}
	}
}

func TestAnOldFailureHidesNoCorruption(t *testing.T) {
	base := run(result.Step{Name: "a", Result: result.Fail, Cause: result.Hang})
	for cause, want := range map[result.Cause]bool{result.PeerLost: false, result.Crash: true, result.Corrupt: true} {
		if mustCompare(t, base, run(result.Step{Name: "a", Result: result.Fail, Cause: cause})).Regressed() != want {
			t.Errorf("a hang that became %s: want regression %v", cause, want)
		}
	}
}

func TestMasksAndFabtsOwnSettingsAreNoDifference(t *testing.T) {
	base, next := run(result.Step{Name: "a", Result: result.OK}), run(result.Step{Name: "a", Result: result.OK})
	base.Nodes = []result.Node{{Env: map[string]string{"FI_OPX_UUID": result.Mask}}}
	next.Nodes = []result.Node{{Env: map[string]string{"FI_OPX_UUID": "00112233"}}}
	next.Steps[0].Env = map[string]string{"FI_OPX_UUID": "00112233", "HFI_NO_BACKTRACE": "1"}
	next.Steps[0].Changed = map[string]string{"HFI_NO_BACKTRACE": "1"}
	if got := mustCompare(t, base, next).Environment; len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestAnOldSumOfClientsIsNoBaselineToFallFrom(t *testing.T) {
	step := func(sample result.Sample) *result.Document {
		return run(result.Step{Name: "four", Result: result.OK, Measure: work.Bandwidth, Samples: slices.Repeat([]result.Sample{sample}, 5)})
	}
	old := step(result.Sample{BytesPerSecond: 283e6, Get: result.Stats{BytesPerSecond: 24e6}})
	for rate, want := range map[float64]bool{24e6: false, 6e6: true} {
		if got := mustCompare(t, old, step(result.Sample{BytesPerSecond: rate, Flows: make([]result.Flow, 4)})).Regressed(); got != want {
			t.Errorf("%g B/s is a regression: %v", rate, got)
		}
	}
}

func TestABaselineThatGatheredIsComparedWithTheGatherSteps(t *testing.T) {
	step := func(name string, rate float64, segments int64, spec *work.Spec) result.Step {
		sample := result.Sample{BytesPerSecond: rate, Put: result.Stats{Operations: 10, LocalSegments: 10 * segments, RemoteSegments: 10}}
		return result.Step{Name: name, Result: result.OK, Measure: work.Bandwidth, Size: 64 << 10, Work: spec, Samples: slices.Repeat([]result.Sample{sample}, 8)}
	}
	gathers, contiguous := &work.Spec{Duration: 1}, &work.Spec{Duration: 1, Modes: work.Contiguous}
	for _, recorded := range []*work.Spec{nil, gathers} {
		for rate, want := range map[float64]result.Change{1e9: result.Unchanged, 1e7: result.Slower} {
			base := run(step("bandwidth/write/64KiB", 1e9, 4, recorded))
			next := run(step("bandwidth/write/64KiB", 1e7, 1, contiguous), step("gather/write/64KiB", rate, 4, gathers))
			base.Suite, next.Suite, next.Strict = "perf", "perf", true
			c := mustCompare(t, base, next)
			if c.Steps[0].Change != result.OtherWorkload || c.Steps[1].Change != want || c.Regressed() != (want == result.Slower) {
				t.Errorf("gathering at %g against the work %v: %+v", rate, recorded, c.Steps)
			}
		}
	}
}
