package machine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"fabt/internal/control/scenario"
	"fabt/internal/judge/sweep"
	"fabt/internal/result"
	"fabt/internal/work/suite"
)

// Plan is a run's first record.
type Plan struct {
	RunID    string   `json:"run_id"`
	Fabt     string   `json:"fabt"`
	Seed     uint64   `json:"seed"`
	Settings Settings `json:"settings"`
	// Flags repeats the settings on a command line, without the choice of
	// steps, nodes, devices and libraries.
	Flags []string `json:"flags,omitempty"`
}

// Settings is what a run tests and how it is judged. It holds for the run's life.
type Settings struct {
	Suite string        `json:"suite"`
	Steps []suite.Step  `json:"steps,omitempty"`
	Sweep *sweep.Config `json:"sweep,omitempty"`
	// Shape has been applied to Steps, and is yet to be to a sweep's.
	Shape suite.Shape `json:"shape,omitzero"`

	// Providers is empty where the run takes the best, or AllProviders.
	Providers    []string `json:"providers,omitempty"`
	AllProviders bool     `json:"all_providers,omitempty"`
	Ifaces       Ifaces   `json:"ifaces,omitzero"`
	Libraries    []string `json:"libraries,omitempty"`
	CPUs         string   `json:"cpus,omitempty"`
	// Env is the fabric's variables where the run began. Others make another run.
	Env map[string]string `json:"env,omitempty"`

	Repeat       int           `json:"repeat,omitempty"`
	Retries      int           `json:"retries,omitempty"`
	CancelAfter  time.Duration `json:"cancel_after"`
	StepTimeout  time.Duration `json:"step_timeout,omitempty"`
	StallTimeout time.Duration `json:"stall_timeout,omitempty"`

	Strict bool `json:"strict,omitempty"`
	// Expect and Baseline are copies, so that a later report gives the same verdict.
	Expect    []byte           `json:"expect,omitempty"`
	Baseline  *result.Document `json:"baseline,omitempty"`
	Threshold float64          `json:"threshold,omitempty"`
}

// Equal reports whether two runs would do the same.
func (s *Settings) Equal(other *Settings) bool {
	spell := func(s Settings) ([]byte, error) {
		// A baseline's copy has the fields of the release that read it.
		if base := s.Baseline; base != nil {
			s.Baseline = &result.Document{RunID: base.RunID, Started: base.Started, Seconds: base.Seconds}
		}
		// A sweep goes on under the rules that it began with.
		if s.Sweep != nil {
			s.Sweep = new(*s.Sweep)
			s.Sweep.Rules = 0
		}
		// So does a run from before steps had these.
		s.Steps = slices.Clone(s.Steps)
		for i := range s.Steps {
			step := &s.Steps[i]
			step.Standing = ""
			if step.Spec.Case != "" {
				step.Reuse, step.Parallel = false, false
			}
			if s.Suite == suite.Classic {
				step.Spec.CutAfter = 0
			}
		}
		return json.Marshal(s)
	}
	mine, err := spell(*s)
	theirs, otherErr := spell(*other)
	return err == nil && otherErr == nil && bytes.Equal(mine, theirs)
}

// MaxUnits bounds a run's steps times their repetitions and variants.
const MaxUnits = 1_000_000

// Check refuses steps that cannot run, or are too many, as far as the variants are known.
func (s *Settings) Check() error { return s.checkUnder(s.plannedProviders()) }

func (s *Settings) checkUnder(providers []Provider) error {
	repetitions, rails := 0, 0
	for i := range s.Steps {
		step := &s.Steps[i]
		if err := scenario.Check(step); err != nil {
			return err
		}
		if step.Provider != "" && len(providers) > 1 && meantBy(step.Provider, providers) == "" {
			return fmt.Errorf("step %s is for the provider %s, which is not among those of --provider", step.Name, step.Provider)
		}
		repetitions += s.repetitions(step)
	}
	for _, p := range providers {
		rails += len(p.Rails)
	}
	if units := repetitions * rails * len(s.libraries()); units > MaxUnits {
		return fmt.Errorf("the steps and their repetitions come to %d, and the limit is %d", units, MaxUnits)
	}
	return nil
}

// Open reports whether the variants, and so the steps' numbers, depend on what the nodes have.
func (s *Settings) Open() bool { return s.AllProviders || s.Ifaces.All }

func (s *Settings) plannedProviders() []Provider {
	providers := make([]Provider, max(len(s.Providers), 1))
	for i := range providers {
		providers[i].Rails = s.Ifaces.rails()
	}
	for i, name := range s.Providers {
		providers[i].Name = name
	}
	return providers
}

func (s *Settings) repetitions(step *suite.Step) int {
	return min(max(cmp.Or(s.Repeat, step.Samples), 1), MaxUnits)
}

// libraries has one folder for each libfabric under test; "" is the node's own.
func (s *Settings) libraries() []string {
	if len(s.Libraries) == 0 {
		return []string{""}
	}
	return s.Libraries
}

const (
	// classicTimeout is fabtsuite's limit on one pass of its suite.
	classicTimeout      = 600 * time.Second
	defaultStallTimeout = 10 * time.Second
)
