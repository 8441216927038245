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
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// MaxNodes bounds a sweep, whose time and memory grow with the square of its nodes.
const MaxNodes = 4096

// The defaults of Config, and the shape of each test.
const (
	defaultDuration = 250 * time.Millisecond
	latencyDuration = 100 * time.Millisecond
	writeSize       = 64 << 10
	writeDepth      = 16
)

// Config is what the user asked of a sweep. Zero values mean the defaults. The
// journal stores it, Stage and Test, so their JSON names are part of that format.
type Config struct {
	// Rounds limits the sweep to a sample.
	Rounds int `json:"rounds,omitempty"`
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
}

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
)

// Observation is how a test ended.
type Observation struct {
	Result result.Result
	Cause  result.Cause
	// Node is the one whose process failed first.
	Node   string
	Detail string
	Sample result.Sample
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
func New(cfg Config, seed uint64, nodes []string, rails []string) *Sweep {
	s := &Sweep{cfg: cfg, nodes: nodes, schedule: newSchedule(len(nodes), seed)}
	s.rounds = s.schedule.rounds()
	if cfg.Rounds > 0 {
		s.rounds = min(s.rounds, cfg.Rounds)
	}
	for i, label := range rails {
		s.rails = append(s.rails, newRail(i, label, len(nodes), cfg))
	}
	return s
}

// Next returns the stage to run now, or nil when the sweep is over. out maps
// each lost or unfit node to the reason. Next changes nothing.
func (s *Sweep) Next(out map[string]string) *Stage {
	absent := s.absent(out)
	for round := s.round; round < s.rounds; round++ {
		if tests := s.untested(round, absent); len(tests) > 0 {
			return &Stage{Label: fmt.Sprintf("round %d of %d", round+1, s.rounds), Round: round + 1, Tests: tests}
		}
	}
	for _, r := range s.rails {
		if stage := s.diagnose(r, absent).next; stage != nil {
			return stage
		}
	}
	return s.catchUp(absent)
}

// Begin records that a stage has started.
func (s *Sweep) Begin(stage *Stage) error {
	if err := s.check(stage); err != nil {
		return err
	}
	s.round, s.waiting = max(s.round, stage.Round), len(stage.Tests)
	if stage.Round == 0 {
		s.round = s.rounds
	}
	for _, t := range stage.Tests {
		s.rails[t.Rail].plane(t).begin(t)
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
		if !within(t.Client, len(s.nodes)) || !within(t.Server, len(s.nodes)) ||
			!within(t.Rail, len(s.rails)) || t.Client == t.Server {
			return fmt.Errorf("a sweep of %d nodes and %d devices has no link from node %d to node %d on device %d",
				len(s.nodes), len(s.rails), t.Client, t.Server, t.Rail)
		}
	}
	return nil
}

// Step describes the transfer that a test stands for.
func (s *Sweep) Step(t Test) suite.Step {
	step := suite.Step{
		Measure:      work.Bandwidth,
		Spec:         work.Spec{Size: writeSize, Depth: writeDepth, Modes: work.Contiguous},
		Clients:      1,
		StallTimeout: s.cfg.StallTimeout,
	}
	duration := cmp.Or(s.cfg.Duration, defaultDuration)
	switch {
	case t.Latency:
		step.Measure = work.RoundTrip
		step.Spec = work.Spec{Latency: true, Duration: min(duration, latencyDuration)}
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
	s.done++
	s.waiting = max(s.waiting-1, 0)
	if t.Purpose != first {
		s.retests++
	}
	s.rails[t.Rail].plane(t).observe(t, o)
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
