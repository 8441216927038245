package sweep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"fabt/internal/result"
)

// effect is what a fault does to a test: a share of the full speed, or one of these.
type effect float64

const (
	fine     effect = 1
	dead     effect = 0
	corrupts effect = -1
	// loses holds a round trip up now and then, and costs a stream part of its speed.
	loses effect = -2
)

// fault says how a synthetic cluster treats a test in a given round.
type fault func(t Test, round int) effect

func where(e effect, hit func(Test) bool) fault {
	return func(t Test, _ int) effect {
		if hit(t) {
			return e
		}
		return fine
	}
}

func badNode(node int, e effect) fault {
	return where(e, func(t Test) bool { return t.Client == node || t.Server == node })
}

func badSender(node int, e effect) fault {
	return where(e, func(t Test) bool { return t.Client == node && !t.Latency })
}

func badOneWay(from, to int, e effect) fault {
	return where(e, func(t Test) bool { return t.Client == from && t.Server == to && !t.Latency })
}

func badLink(a, b int, e effect) fault {
	return where(e, func(t Test) bool { return link{t.Client, t.Server}.unordered() == link{a, b}.unordered() })
}

// only limits a fault to some tests.
func (f fault) only(keep func(t Test, round int) bool) fault {
	return func(t Test, round int) effect {
		if keep(t, round) {
			return f(t, round)
		}
		return fine
	}
}

func (f fault) onRail(rail int) fault {
	return f.only(func(t Test, _ int) bool { return t.Rail == rail })
}

// cluster is a synthetic one. Its readings scatter by noise or else 3%, and a share of them,
// hiccups, are several times worse.
type cluster struct {
	nodes          int
	rails          []string
	cfg            Config
	faults         []fault
	hiccups, noise float64
	// misses is the share of short tests in which a lossy link happens to lose nothing.
	misses float64
	// fabric is nil for one switch.
	fabric *fabric
	// out says who is absent after a number of stages.
	out func(stages int) map[string]string
}

// record is what a sweep of a synthetic cluster did.
type record struct {
	doc    result.Document
	stages []*Stage
	// searching counts the stages that run many links at once: rounds, probes and rechecks.
	searching int
	// early is the document as it stood after autoRounds of them, if there were more.
	early *result.Document
}

// autoRounds is how soon --rounds auto must have found a fault.
const autoRounds = 20

func (c cluster) plan(seed uint64) *Sweep {
	names := make([]result.Node, c.nodes)
	for i := range names {
		names[i].Name = fmt.Sprintf("n%d", i)
	}
	if c.rails == nil {
		c.rails = []string{""}
	}
	c.cfg.Rules = cmp.Or(c.cfg.Rules, Rules)
	return New(c.cfg, seed, names, c.rails)
}

func (c cluster) measure(t Test, round int, random *rand.Rand) Observation {
	return c.measureAt(fine, t, round, random)
}

func (c cluster) measureAt(speed effect, t Test, round int, random *rand.Rand) Observation {
	tail, healthy := 1e-4, speed
	for _, f := range c.faults {
		speed = min(speed, f(t, round))
	}
	switch speed {
	case loses:
		speed = min(healthy, effect(0.6+0.4*random.Float64()))
		if t.Loss || random.Float64() >= c.misses {
			tail = 0.2
		}
	case corrupts:
		return Observation{Result: result.Fail, Cause: result.Corrupt, Detail: "wrong byte at offset 7"}
	case dead:
		return Observation{Result: result.Fail, Cause: result.Hang, Detail: "no progress"}
	}
	share := float64(speed) * math.Exp(cmp.Or(c.noise, 0.03)*random.NormFloat64())
	if random.Float64() < c.hiccups {
		share /= 1 + 4*random.Float64()
	}
	return Observation{Result: result.OK, Sample: result.Sample{BytesPerSecond: 1e10 * share, Latency: result.Latency{P50: 3e-6 / share, P999: tail}}}
}

func (c cluster) sweep(t testing.TB, seed uint64) record {
	t.Helper()
	s, random := c.plan(seed), rand.New(rand.NewPCG(seed, 1))
	var r record
	var out map[string]string
	for range 20000 {
		if c.out != nil {
			out = c.out(len(r.stages))
		}
		stage := s.Next(out)
		if stage == nil {
			s.Fill(&r.doc, out)
			return r
		}
		if len(stage.Tests) > 2 && stage.Tests[0].Purpose != together {
			r.searching++
			if c.cfg.Auto && r.searching == autoRounds+1 {
				r.early = &result.Document{}
				s.Fill(r.early, out)
			}
		}
		if err := s.Begin(stage); err != nil {
			t.Fatal(err)
		}
		r.stages = append(r.stages, stage)
		shares := slices.Repeat([]float64{1}, len(stage.Tests))
		if c.fabric != nil {
			shares = c.fabric.shares(stage.Tests)
		}
		for i, test := range stage.Tests {
			o := c.measureAt(effect(shares[i]), test, s.round, random)
			o.Ended = time.Unix(int64(len(r.stages)), 0)
			if c.fabric != nil && c.fabric.staggered {
				o.Ended = o.Ended.Add(time.Duration(i) * defaultDuration)
			}
			s.Observe(test, o)
		}
	}
	t.Fatalf("seed %d: the sweep does not end", seed)
	return r
}

// blame spells the suspects, such as "link n1>n2 slow". A question mark means undecided.
func (r record) blame() []string {
	var lines []string
	for _, s := range r.doc.Suspects {
		names := strings.Join(s.Nodes, ",")
		if s.OneWay {
			names = strings.Join(s.Nodes, ">")
		}
		line := strings.Join(strings.Fields(s.Kind+" "+names+" "+s.Device+" "+s.Switch+" "+s.Symptom), " ")
		if s.Undecided {
			line += "?"
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

func (r record) expect(t testing.TB, seed uint64, want ...string) {
	t.Helper()
	if got := r.blame(); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		text, _ := json.MarshalIndent(r.doc.Suspects[:min(len(got), 6)], "", " ")
		t.Fatalf("seed %d: blamed %q, want %q\n%s", seed, got, want, text)
	}
}

func (r record) count(match func(Test) bool) int {
	n := 0
	for _, stage := range r.stages {
		for _, t := range stage.Tests {
			if match(t) {
				n++
			}
		}
	}
	return n
}
