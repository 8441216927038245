// Package sweep owns the pairing of a cluster's nodes into rounds, and the blame
// that follows. It has no clock and does no I/O. All its state comes from Begin
// and Observe, so replaying a journal restores it.
package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"fabt/internal/result"
	"fabt/internal/text/topology"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// MaxNodes bounds a sweep, whose time and memory grow with the square of its nodes.
const MaxNodes = 4096

// The defaults of Config, and the shape of each test.
const (
	defaultDuration = 250 * time.Millisecond
	latencyDuration = 100 * time.Millisecond
	// A loss is rare, and flows take a while to share an uplink, so those tests are longer.
	lossFactor, togetherFactor = 5, 4
	writeSize                  = 64 << 10
	writeDepth                 = 16
)

// Rules is the edition of the judging that a new sweep gets. One from before the
// editions is judged as it was then, since it lacks the tests that later ones ask for.
const Rules = 2

// Config is what the user asked of a sweep. Zero values mean the defaults. The
// journal stores it, Stage and Test, so their JSON names are part of that format.
type Config struct {
	Rules int `json:"rules,omitempty"`
	// Rounds limits the sweep to a sample, and Auto to what clears every node and uplink.
	Rounds int  `json:"rounds,omitempty"`
	Auto   bool `json:"auto,omitempty"`
	// Topology outranks what the nodes say of their own switches.
	Topology []topology.Leaf `json:"topology,omitempty"`
	MaxTaper float64         `json:"max_taper,omitempty"`
	// MinBandwidth (bytes a second) and MaxLatency hold whatever the median is.
	MinBandwidth float64       `json:"min_bandwidth,omitempty"`
	MaxLatency   time.Duration `json:"max_latency,omitempty"`
	// Duration or Bytes sizes each bandwidth test.
	Duration     time.Duration `json:"duration,omitempty"`
	Bytes        int64         `json:"bytes,omitempty"`
	StallTimeout time.Duration `json:"stall_timeout,omitempty"`
}

// Stage is a list of tests that may run side by side where their nodes are free.
type Stage struct {
	Label string `json:"label"`
	// Round counts from 1, and is 0 in the stages that follow the rounds.
	Round int    `json:"round,omitempty"`
	Tests []Test `json:"tests"`
}

// Test is one transfer from Client to Server. They index the sweep's nodes, and
// Rail its devices.
type Test struct {
	Server  int     `json:"s"`
	Client  int     `json:"c"`
	Rail    int     `json:"r,omitempty"`
	Latency bool    `json:"l,omitempty"`
	Purpose Purpose `json:"p,omitempty"`
	// Try counts the earlier tests of the same link, and keeps step names apart.
	Try int `json:"t,omitempty"`
	// Loss marks a test of latency that looks for lost packets.
	Loss bool `json:"x,omitempty"`
	// Set numbers, from 1 on each rail, the tests that start together as one step.
	Set int `json:"set,omitempty"`
	// Brief marks a set that only looks for a shared uplink, and is too short to measure it.
	Brief bool `json:"brief,omitempty"`
}

// Decides reports whether blame may rest on the test.
func (t Test) Decides() bool { return t.Purpose == alone || t.Purpose == control }

// Purpose is why a test is run.
type Purpose string

const (
	// first is a link's turn in the rounds.
	first Purpose = ""
	// again repeats a bad reading, side by side with others.
	again Purpose = "again"
	// alone repeats it with the fabric otherwise idle.
	alone Purpose = "alone"
	// control follows a bad reading taken alone, on a link known to be good.
	control Purpose = "control"
	// sample shows what a link does when the fabric is idle.
	sample Purpose = "sample"
	// probe tries a link between two groups of nodes, under a light load.
	probe Purpose = "probe"
	// together loads an uplink.
	together Purpose = "together"
)

// Observation is how a test ended.
type Observation struct {
	Result result.Result
	Cause  result.Cause
	// Node is the one whose process failed first.
	Node   string
	Detail string
	Sample result.Sample
	// Retried means that the test failed before it ended so.
	Retried bool
	// Bound means that the processors, not the fabric, set the figure.
	Bound    bool
	Counters []result.AdapterCounters
	// Ended is when, if that is known.
	Ended time.Time
}

// Sweep is one sweep's state.
type Sweep struct {
	cfg      Config
	nodes    []string
	rails    []*rail
	schedule schedule
	// round is the last one begun, of rounds.
	round, rounds int
	// waiting counts the tests of the current stage that have not ended.
	done, retests, waiting int
}

// New plans a sweep over the nodes, on each of the devices that rails names.
func New(cfg Config, seed uint64, nodes []result.Node, rails []string) *Sweep {
	s := &Sweep{cfg: cfg, schedule: newSchedule(len(nodes), seed)}
	for i := range nodes {
		s.nodes = append(s.nodes, nodes[i].Name)
	}
	s.rounds = s.schedule.rounds()
	if cfg.Rounds > 0 {
		s.rounds = min(s.rounds, cfg.Rounds)
	}
	if cfg.Auto {
		// Of an odd number, one node rests in each round.
		s.rounds = min(s.rounds, minPartners+len(nodes)%2)
	}
	if cfg.Rules >= Rules && !s.sampled() {
		s.schedule.acrossHalves()
	}
	for i, label := range rails {
		s.rails = append(s.rails, newRail(i, label, newTree(s.paths(nodes, label)), cfg, s.sampled()))
	}
	return s
}

func (s *Sweep) sampled() bool { return s.rounds < s.schedule.rounds() }

func (s *Sweep) paths(nodes []result.Node, device string) [][]string {
	if len(s.cfg.Topology) > 0 {
		return topology.Paths(s.cfg.Topology, s.nodes)
	}
	paths := make([][]string, len(nodes))
	for i := range nodes {
		paths[i] = topology.Find(nodes[i].Switches, device)
	}
	return paths
}

// Next returns the stage to run now, or nil when the sweep is over. out maps
// each lost or unfit node to the reason. Next changes nothing.
func (s *Sweep) Next(out map[string]string) *Stage {
	absent := s.absent(out)
	for round := s.round; round < s.rounds; round++ {
		if tests := s.untested(round, absent, nil); len(tests) > 0 {
			return &Stage{Label: fmt.Sprintf("round %d of %d", round+1, s.rounds), Round: round + 1, Tests: tests}
		}
	}
	var diagnoses []*diagnosis
	for _, r := range s.rails {
		d := s.diagnose(r, absent, false)
		if d.next != nil {
			return d.next
		}
		diagnoses = append(diagnoses, d)
	}
	stage := s.catchUp(absent, diagnoses)
	for i := 0; stage == nil && i < len(diagnoses); i++ {
		diagnoses[i].judgeTapers()
		stage = diagnoses[i].next
	}
	return stage
}

// Begin records that a stage has started.
func (s *Sweep) Begin(stage *Stage) error {
	if err := s.check(stage); err != nil {
		return err
	}
	s.round, s.waiting = max(s.round, stage.Round), len(stage.Sets())
	if stage.Round == 0 {
		s.round = s.rounds
	}
	for _, t := range stage.Tests {
		s.rails[t.Rail].begin(t)
	}
	return nil
}

func (s *Sweep) check(stage *Stage) error {
	if stage == nil {
		return errors.New("a sweep's stage is missing")
	}
	if stage.Round < 0 || stage.Round > s.rounds {
		return fmt.Errorf("a sweep of %d rounds has no round %d", s.rounds, stage.Round)
	}
	within := func(i, n int) bool { return i >= 0 && i < n }
	for _, t := range stage.Tests {
		if (t.Set > 0) != (t.Purpose == together) {
			return fmt.Errorf("a sweep has no %q test in set %d", t.Purpose, t.Set)
		}
		if !within(t.Client, len(s.nodes)) || !within(t.Server, len(s.nodes)) ||
			!within(t.Rail, len(s.rails)) || t.Client == t.Server {
			return fmt.Errorf("a sweep of %d nodes and %d devices has no link from node %d to node %d on device %d",
				len(s.nodes), len(s.rails), t.Client, t.Server, t.Rail)
		}
	}
	return nil
}

// Sets splits a stage's tests into its steps. Most have one.
func (stage *Stage) Sets() [][]Test {
	sets := make([][]Test, 0, len(stage.Tests))
	for start, end := 0, 1; start < len(stage.Tests); end++ {
		t := stage.Tests[start]
		if t.Set == 0 || end == len(stage.Tests) || stage.Tests[end].Set != t.Set {
			sets, start = append(sets, stage.Tests[start:end]), end
		}
	}
	return sets
}

func (s *Sweep) duration() time.Duration { return cmp.Or(s.cfg.Duration, defaultDuration) }

// Step describes the transfer that a test stands for, or the set that it is the first of.
func (s *Sweep) Step(t Test) suite.Step {
	step := suite.Step{
		Measure:      work.Bandwidth,
		Spec:         work.Spec{Size: writeSize, Depth: writeDepth, Modes: work.Contiguous},
		Clients:      1,
		StallTimeout: s.cfg.StallTimeout,
		Reuse:        true,
	}
	duration := s.duration()
	switch {
	case t.Purpose == together:
		step.Name = fmt.Sprintf("sweep/%s->%s/together-%d", s.nodes[t.Client], s.nodes[t.Server], t.Set)
		step.Scenario, step.Clients, step.Spec.Duration = work.PairsScenario, 0, togetherFactor*duration
		if t.Brief {
			step.Spec.Duration = duration
		}
		return step
	case t.Latency:
		step.Measure = work.RoundTrip
		step.Spec = work.Spec{Latency: true, Duration: min(duration, latencyDuration)}
		if t.Loss {
			step.Spec.Duration *= lossFactor
		}
	case s.cfg.Bytes > 0:
		step.Spec.Bytes = s.cfg.Bytes
	default:
		step.Spec.Duration = duration
	}
	step.Name = "sweep/" + s.nodes[t.Client] + "->" + s.nodes[t.Server] + "/" + string(step.Measure)
	if t.Try > 0 {
		step.Name += fmt.Sprintf("/retest-%d", t.Try)
	}
	return step
}

// Observe records how a test of the current stage ended.
func (s *Sweep) Observe(t Test, o Observation) {
	r := s.rails[t.Rail]
	r.observe(t, o, s.round)
	if t.Purpose == first {
		r.lostWith[t.Client] += float64(o.lost(s.nodes[t.Server]))
		r.lostWith[t.Server] += float64(o.lost(s.nodes[t.Client]))
	}
	if !r.leads(t) {
		return
	}
	s.done++
	s.waiting = max(s.waiting-1, 0)
	if t.Purpose != first {
		s.retests++
	}
}

// Progress counts the tests that have ended, and those known of so far.
func (s *Sweep) Progress() (done, total int) {
	perRound := len(s.nodes) / 2 * testsPerPair * len(s.rails)
	return s.done, s.done + s.waiting + (s.rounds-s.round)*perRound
}

func (s *Sweep) absent(out map[string]string) []bool {
	absent := make([]bool, len(s.nodes))
	for i, name := range s.nodes {
		_, absent[i] = out[name]
	}
	return absent
}
