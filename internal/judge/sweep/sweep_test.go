package sweep

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"fabt/internal/result"
	"fabt/internal/work"
)

func touches(node int) func(Test) bool {
	return func(t Test) bool { return t.Client == node || t.Server == node }
}

func TestALostNodeIsLeftOutAndNamed(t *testing.T) {
	r := cluster{nodes: 8, out: func(stages int) map[string]string {
		if stages < 3 {
			return nil
		}
		return map[string]string{"n4": "silent for 10s"}
	}}.sweep(t, 1)
	r.expect(t, 1, "node n4 down")
	if n, evidence := r.count(touches(4)), r.doc.Suspects[0].Evidence; n != 3*testsPerPair || evidence[0] != "silent for 10s" {
		t.Errorf("%d tests of it; evidence %q", n, evidence)
	}
}

func TestADeadAdapterCostsTheSameInAnyCluster(t *testing.T) {
	for _, n := range []int{8, 64} {
		r := cluster{nodes: n, faults: []fault{badNode(1, dead)}}.sweep(t, 1)
		r.expect(t, 1, "node n1 down")
		if got := r.count(touches(1)); got != excludeAfter*testsPerPair+minPartners {
			t.Errorf("%d nodes: it cost %d timeouts", n, got)
		}
	}
}

func TestANodeThatComesBackCatchesUp(t *testing.T) {
	for name, c := range map[string]cluster{
		"its agent": {nodes: 10, out: func(stages int) map[string]string {
			if stages < 5 {
				return map[string]string{"n1": "lost"}
			}
			return nil
		}},
		"its adapter": {nodes: 10, faults: []fault{badNode(1, dead).only(func(_ Test, round int) bool { return round < 5 })}},
	} {
		r := c.sweep(t, 1)
		if c.out != nil {
			r.expect(t, 1)
		} else {
			r.expect(t, 1, "node n1 lossy")
		}
		for _, m := range r.doc.Sweep.Matrices {
			if m.States[1] != ".-........" {
				t.Errorf("%s: its %s reads %s", name, m.Measure, m.States[1])
			}
		}
	}
}

func TestTestsThatAreGivenUpDoNotRepeatForever(t *testing.T) {
	c := cluster{nodes: 6, faults: []fault{badNode(1, 0.5), badLink(2, 3, dead)}}
	s, random := c.plan(1), rand.New(rand.NewPCG(1, 1))
	for stages := 0; ; stages++ {
		stage := s.Next(nil)
		if stage == nil {
			return
		}
		if err := s.Begin(stage); err != nil || stages > 1000 {
			t.Fatalf("stage %d, %q: %v", stages, stage.Label, err)
		}
		for _, test := range stage.Tests {
			if stage.Round > 0 && stage.Round < 5 {
				s.Observe(test, c.measure(test, stage.Round, random))
			}
		}
	}
}

// The twin is never asked for a stage or a report, and gets each stage through JSON.
func TestReplayRestoresEverything(t *testing.T) {
	c := cluster{nodes: 7, hiccups: 0.2, faults: []fault{badNode(2, 0.5), badLink(4, 5, dead)}}
	s, twin, random := c.plan(3), c.plan(3), rand.New(rand.NewPCG(3, 1))
	names := map[string]bool{}
	for stage := s.Next(nil); stage != nil; stage = s.Next(nil) {
		var copied Stage
		text, _ := json.Marshal(stage)
		if json.Unmarshal(text, &copied) != nil || s.Begin(stage) != nil || twin.Begin(&copied) != nil {
			t.Fatalf("cannot begin %s", text)
		}
		for i, test := range stage.Tests {
			o := c.measure(test, stage.Round, random)
			s.Observe(test, o)
			twin.Observe(copied.Tests[i], o)
			name := s.Step(test).Name
			if names[name] {
				t.Fatalf("two steps are called %s", name)
			}
			names[name] = true
		}
		s.Fill(&result.Document{}, nil)
	}
	s.rails[0].fitted = fitted{} // it only saves time
	if done, total := s.Progress(); !reflect.DeepEqual(s, twin) || done != len(names) || total != done {
		t.Errorf("the twin differs, or %d of %d is not %d", done, total, len(names))
	}
}

func TestBeginRefusesADamagedStage(t *testing.T) {
	s := cluster{nodes: 4}.plan(1)
	for _, stage := range []*Stage{
		nil, {Round: 4}, {Round: -1},
		{Tests: []Test{{Server: 4}}}, {Tests: []Test{{Client: -1}}}, {Tests: []Test{{Server: 1, Rail: 1}}}, {Tests: []Test{{}}},
	} {
		if s.Begin(stage) == nil {
			t.Errorf("%+v was taken", stage)
		}
	}
	if done, total := s.Progress(); done != 0 || total != 18 {
		t.Errorf("progress is %d of %d", done, total)
	}
}

func TestAnUnfinishedSweepBlamesNobodyUntried(t *testing.T) {
	c := cluster{nodes: 8, faults: []fault{badSender(2, 0.5), badOneWay(0, 1, corrupts)}}
	s, random := c.plan(1), rand.New(rand.NewPCG(1, 1))
	var doc result.Document
	if s.Fill(&doc, nil); len(doc.Suspects)+len(doc.Sweep.Notes) != 0 {
		t.Fatalf("before the start: %+v, %q", doc.Suspects, doc.Sweep.Notes)
	}
	for stage := s.Next(nil); stage.Round > 0; stage = s.Next(nil) {
		_ = s.Begin(stage) // it comes from Next
		for _, test := range stage.Tests {
			s.Observe(test, c.measure(test, stage.Round, random))
		}
	}
	s.Fill(&doc, nil)
	want := []string{"data was corrupted: n0->n1", "in doubt, but not yet retested: n0->n1, n2"}
	if len(doc.Suspects) != 0 || !slices.Equal(doc.Sweep.Notes, want) {
		t.Errorf("suspects %+v, notes %q", doc.Suspects, doc.Sweep.Notes)
	}
}

func TestEvidence(t *testing.T) {
	r := cluster{nodes: 8, faults: []fault{
		badSender(2, 0.5), badLink(4, 5, dead), badOneWay(0, 1, dead).only(func(t Test, _ int) bool { return t.Try == 0 }),
	}}.sweep(t, 1)
	var lines []string
	for _, s := range r.doc.Suspects {
		lines = append(lines, s.Evidence...)
	}
	const want = `sending to 7 of 7 partners: bandwidth 5.06 GB/s, 51% of the median 9.97 GB/s
the same in 6 retests alone with n0, n3, n6, which work with other nodes
n4->n5: transfers failed (hang: no progress); the same in 2 retests alone, while both nodes work with other partners
n5->n4: transfers failed (hang: no progress); the same in 2 retests alone, while both nodes work with other partners
failed, then passed a retest: n0->n1`
	if got := strings.Join(append(lines, r.doc.Sweep.Notes...), "\n"); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestOnlyAMeasuredPassIsGood(t *testing.T) {
	p := newPlane(0, newTree(make([][]string, 2)), work.Bandwidth, 0)
	rate := result.Sample{BytesPerSecond: 5}
	for _, c := range []struct {
		Observation
		want cell
	}{
		{Observation{Result: result.OK, Sample: rate}, cell{state: measured, value: 5}},
		{Observation{Result: result.Flaky, Sample: rate}, cell{state: measured, value: 5}},
		{Observation{Result: result.OK, Sample: result.Sample{Bytes: 8, TransferSeconds: 2}}, cell{state: measured, value: 4}},
		{Observation{Result: result.OK}, cell{state: failed}},
		{Observation{Result: result.OK, Sample: result.Sample{Bytes: 8}}, cell{state: failed}},
		{Observation{Result: result.Fail, Cause: result.Leak, Sample: rate}, cell{state: failed}},
		{Observation{Result: result.Fail, Cause: result.Corrupt}, cell{state: corrupted}},
		{Observation{Result: result.Fail, Cause: result.Cancelled}, cell{state: unread}},
		{Observation{Result: result.Skip, Cause: result.Unsupported}, cell{state: skipped}},
	} {
		if got := p.read(c.Observation); got != c.want {
			t.Errorf("%+v reads as %+v", c.Observation, got)
		}
	}
}

func TestStep(t *testing.T) {
	s := New(Config{Bytes: 1 << 20, StallTimeout: time.Second}, 1, []result.Node{{Name: "a"}, {Name: "b"}}, []string{""})
	got := s.Step(Test{Client: 1})
	if want := (work.Spec{Bytes: 1 << 20, Size: writeSize, Depth: writeDepth, Modes: work.Contiguous}); got.Name != "sweep/b->a/bandwidth" ||
		got.Spec != want || got.StallTimeout != time.Second {
		t.Errorf("got %+v", got)
	}
	got = s.Step(Test{Server: 1, Latency: true, Try: 2})
	if got.Name != "sweep/a->b/latency/retest-2" || got.Spec != (work.Spec{Latency: true, Duration: latencyDuration}) {
		t.Errorf("got %+v", got)
	}
}

func TestWhatANodeFailsToReceiveIsHeldAgainstIt(t *testing.T) {
	c := cluster{nodes: 8, misses: 0.3, faults: []fault{badNode(2, loses)}}
	s, random := c.plan(1), rand.New(rand.NewPCG(1, 1))
	for stage := s.Next(nil); stage != nil; stage = s.Next(nil) {
		_ = s.Begin(stage) // it comes from Next
		for _, test := range stage.Tests {
			o := c.measure(test, stage.Round, random)
			if test.Server == 2 && !test.Latency {
				o.Counters = []result.AdapterCounters{{Node: s.nodes[test.Client], Counters: result.Counters{Loss: map[string]int64{"tcp_retransmits": 20}}}}
			}
			s.Observe(test, o)
		}
	}
	var doc result.Document
	s.Fill(&doc, nil)
	got := doc.Suspects[0].Evidence
	if !strings.Contains(got[0], "of 7 partners") || !strings.Contains(got[len(got)-1], "loss rose by 140, against a median of 0") {
		t.Errorf("got %q", got)
	}
}
