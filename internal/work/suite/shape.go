package suite

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fabt/internal/text"
	"fabt/internal/work"
)

// Auto says when a step's sessions and depth are found by trials.
type Auto string

// The values of Auto, as the key sessions spells them.
const (
	Always     Auto = "auto"
	OnHardware Auto = "auto-on-hardware"
)

// mostSizes bounds the rows of a table.
const mostSizes = 64

// Shape is what the command line changes in a suite's steps.
type Shape struct {
	// Ops, Sizes and Bidirectional make perf a table.
	Ops           []work.Op `json:"ops,omitempty"`
	Sizes         []int64   `json:"sizes,omitempty"`
	Bidirectional bool      `json:"bidirectional,omitempty"`

	Sessions   int  `json:"sessions,omitempty"`
	Auto       Auto `json:"auto,omitempty"`
	Unverified bool `json:"unverified,omitempty"`
}

// Table reports whether perf is to have one step for each operation and size.
func (sh *Shape) Table() bool { return sh.Ops != nil || sh.Sizes != nil || sh.Bidirectional }

// SessionsValue reads a number of sessions, or one of the values of Auto.
func SessionsValue(sessions *int, auto *Auto) work.Value {
	number := work.Number(sessions, 1, work.MaxSessions)
	return work.Value{
		Get: func() []string {
			if *auto != "" {
				return []string{string(*auto)}
			}
			return number.Get()
		},
		Set: func(typed string) error {
			*sessions, *auto = 0, Auto(strings.ToLower(strings.TrimSpace(typed)))
			if *auto == Always || *auto == OnHardware {
				return nil
			}
			*auto = ""
			if err := number.Set(typed); err != nil {
				return fmt.Errorf("%w, or auto", err)
			}
			return nil
		},
	}
}

// SetOps reads a list such as write,send.
func (sh *Shape) SetOps(list string) error {
	for item := range strings.SplitSeq(list, ",") {
		var op work.Op
		if err := work.Choice(&op, "", work.Ops...).Set(strings.TrimSpace(item)); err != nil {
			return err
		}
		if !slices.Contains(sh.Ops, op) {
			sh.Ops = append(sh.Ops, op)
		}
	}
	return nil
}

// SetSizes reads a list of sizes and of ranges such as 8..4MiB, which double from one end and include the other.
func (sh *Shape) SetSizes(list string) error {
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "..")
		if !isRange {
			to = from
		}
		var first, last int64
		if err := work.Size(&first, work.MaxSize).Set(from); err != nil {
			return err
		}
		if err := work.Size(&last, work.MaxSize).Set(to); err != nil {
			return err
		}
		if last < first {
			return fmt.Errorf("the range %q runs backwards", item)
		}
		for size := first; size < last; size *= 2 {
			sh.Sizes = append(sh.Sizes, size)
		}
		sh.Sizes = slices.Compact(slices.Sorted(slices.Values(append(sh.Sizes, last))))
		if len(sh.Sizes) > mostSizes {
			return fmt.Errorf("a table has at most %d sizes", mostSizes)
		}
	}
	return nil
}

// Steps lists those of the table.
func (sh *Shape) Steps() (steps []Step) {
	tableOps, sizes := sh.Ops, sh.Sizes
	if tableOps == nil {
		tableOps = ops
	}
	if sizes == nil {
		sizes = []int64{8, 64, 512, 4 << 10, 64 << 10, 1 << 20, 4 << 20}
	}
	for _, group := range []string{"bandwidth", "latency"} {
		for _, op := range tableOps {
			for _, size := range sizes {
				step := perfStep(group, work.Bandwidth, work.Contiguous, op, size)
				if group == "latency" {
					step = perfStep(group, work.RoundTrip, 0, op, size)
				}
				step.Reuse, step.Spec.Bidirectional = true, sh.Bidirectional && !step.Spec.Latency
				steps = append(steps, step)
			}
		}
	}
	return steps
}

func perfStep(group string, measure work.Measure, modes work.Modes, op work.Op, size int64) Step {
	step := Step{
		Name: group + "/" + string(op) + "/" + text.FormatSize(size), Measure: measure, Samples: 3,
		Spec: work.Spec{Op: op, Size: size, Modes: modes, Duration: perfDuration, Latency: measure == work.RoundTrip},
	}
	if group == "bandwidth" {
		step.Auto = OnHardware
	}
	return step
}

// takesSessions is true of the steps that measure the rate of operations of one size.
func (s *Step) takesSessions() bool {
	return s.Measure.IsRate() && s.Spec.Size > 0 && !s.Spec.Latency && !s.streams() && !s.Spec.Service
}

// takesVerify is true of the steps whose subject is not the payload's check itself.
func (s *Step) takesVerify() bool {
	return s.Spec.Case == "" && !s.Spec.Soak && !s.Spec.Service && !s.Spec.Fuzz
}

// Apply gives a step the shape's sessions and verification, where it can take them.
func (sh *Shape) Apply(step *Step) {
	if step.takesSessions() && (sh.Sessions > 0 || sh.Auto != "") {
		step.Spec.Sessions, step.Auto = sh.Sessions, sh.Auto
	}
	if step.takesVerify() && sh.Unverified {
		step.Spec.Unverified = true
	}
}

// Reshape applies a shape to every step, and refuses a part of it that none takes.
func (s *Suite) Reshape(sh *Shape) error {
	sessions, verify := s.Name == Sweep, s.Name == Sweep
	for i := range s.Steps {
		step := &s.Steps[i]
		sessions, verify = sessions || step.takesSessions(), verify || step.takesVerify()
		sh.Apply(step)
	}
	switch {
	case !sessions && (sh.Sessions > 0 || sh.Auto != ""):
		return errors.New("--sessions is for steps that measure a bandwidth, as in perf, load and sweep, and there are none")
	case !verify && sh.Unverified:
		return errors.New("--verify none is for transfers, and there are none among the steps")
	}
	return nil
}
