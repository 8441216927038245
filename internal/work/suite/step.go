// Package suite owns steps as data: what a step is, the built-in suites, and
// suite files. It starts nothing.
package suite

import (
	"cmp"
	"time"

	"fabt/internal/work"
	"fabt/internal/work/catalog"
)

// Suite is a named list of steps.
type Suite struct {
	Name  string
	Steps []Step
	// vars names the variables that its file has.
	vars []string
}

// Step is one test. Its scenario turns it into roles. The journal stores it, so
// the JSON names are part of that format.
type Step struct {
	Name string    `json:"name"`
	Spec work.Spec `json:"spec,omitzero"`
	// Side, if set, alone gets the modes and Env, and is the one timed. Cancel goes to both.
	Side     work.Program      `json:"side,omitempty"`
	Env      map[string]string `json:"env,omitempty"`
	Provider string            `json:"provider,omitempty"`

	// Nodes holds patterns for the eligible nodes; none means all.
	Nodes []string `json:"nodes,omitempty"`
	// Clients is the number of client nodes; 0 means every eligible one.
	Clients int `json:"clients,omitempty"`
	// Processes counts fabtput processes on each client node, and defaults to 1.
	Processes int `json:"processes,omitempty"`

	// Auto has trials raise the Spec's sessions and depth until the bandwidth stops rising.
	Auto Auto `json:"auto,omitempty"`
	// Reuse lets the processes of one repetition go on from step to step, while they pass.
	Reuse bool `json:"reuse,omitempty"`
	// Parallel lets it share its nodes with other such steps.
	Parallel bool `json:"parallel,omitempty"`

	// Scenario is needed only for one that the other fields do not imply.
	Scenario work.Scenario `json:"scenario,omitempty"`
	Fault    Fault         `json:"fault,omitempty"`
	Churn    Churn         `json:"churn,omitempty"`
	// Reference cites the manual page behind a case.
	Reference string `json:"reference,omitempty"`
	// Standing says whether that page demands what the case checks.
	Standing catalog.Standing `json:"standing,omitempty"`

	Measure work.Measure `json:"measure,omitempty"`
	// An attempt below MinBandwidth, in bytes a second, or above MaxLatency fails as slow.
	MinBandwidth int64         `json:"min_bandwidth,omitempty"`
	MaxLatency   time.Duration `json:"max_latency,omitempty"`
	// Retries stands in for --retries where that is not given.
	Retries int `json:"retries,omitempty"`
	// Samples is the number of repetitions when --repeat is not given.
	Samples      int           `json:"samples,omitempty"`
	Timeout      time.Duration `json:"timeout,omitempty"`
	StallTimeout time.Duration `json:"stall_timeout,omitempty"`
	// Priority orders the queue: higher goes first.
	Priority int `json:"priority,omitempty"`
	// Needs names the steps that must not have failed.
	Needs []string `json:"needs,omitempty"`
}

// Fault is what befalls one process in mid-transfer.
type Fault string

// The faults.
const (
	KillClient    Fault = "kill-client"
	FreezeClient  Fault = "freeze-client"
	RestartClient Fault = "restart-client"
	KillServer    Fault = "kill-server"
	FreezeServer  Fault = "freeze-server"
)

// Faults lists every fault.
var Faults = []Fault{KillClient, FreezeClient, RestartClient, KillServer, FreezeServer}

// ScenarioName names the step's scenario.
func (s *Step) ScenarioName() work.Scenario {
	switch {
	case s.Spec.Case != "":
		return work.CaseScenario
	case s.Spec.Fuzz:
		return work.FuzzScenario
	case s.Spec.Soak:
		return work.SoakScenario
	case s.Spec.Service:
		return work.ServiceScenario
	case s.Fault != "":
		return work.FaultScenario
	case s.Spec.Modes.Has(work.Cancel):
		return work.CancelScenario
	}
	return cmp.Or(s.Scenario, work.TransferScenario)
}

// streams reports whether the step moves data until it is signalled.
func (s *Step) streams() bool { return s.Spec.Modes.Has(work.Cancel) || s.Fault != "" || s.Churn != "" }

// Work is the step's Spec as it runs, with every default filled in.
func (s *Step) Work() work.Spec {
	spec := s.Spec
	if !s.streams() {
		return spec.WithDefaults()
	}
	spec.Modes |= work.Cancel
	spec = spec.WithDefaults()
	spec.Duration = 0 // a signal ends it
	if s.Churn != "" {
		spec.Modes &^= work.Cancel // the clients are only told to leave
	}
	return spec
}
