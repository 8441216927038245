// Package suite owns steps as data: what a step is, the built-in suites, and
// suite files. It starts nothing.
package suite

import (
	"slices"
	"time"

	"fabt/internal/work"
)

// Suite is a named list of steps.
type Suite struct {
	Name  string
	Steps []Step
}

// Step is one fabtget with its fabtput processes. The journal stores it, so the
// JSON names are part of that format.
type Step struct {
	Name string `json:"name"`
	// Side gets the modes and Env, and is the one timed. Cancel goes to both.
	Side  Side              `json:"side,omitempty"`
	Modes []Mode            `json:"modes,omitempty"`
	Env   map[string]string `json:"env,omitempty"`

	Workload Workload `json:"workload,omitzero"`
	Provider string   `json:"provider,omitempty"`

	// Nodes holds patterns for the eligible nodes; none means all.
	Nodes []string `json:"nodes,omitempty"`
	// Clients is the number of client nodes; 0 means every eligible one.
	Clients int `json:"clients,omitempty"`
	// Processes counts fabtput processes on each client node, and Sessions the
	// sessions in each of them. Both default to 1.
	Processes int `json:"processes,omitempty"`
	Sessions  int `json:"sessions,omitempty"`

	// Case names a conformance case, and Reference the manual page behind it.
	Case      string `json:"case,omitempty"`
	Reference string `json:"reference,omitempty"`
	Fault     Fault  `json:"fault,omitempty"`
	Soak      bool   `json:"soak,omitempty"`

	Measure work.Measure `json:"measure,omitempty"`
	// Samples is the number of repetitions when --repeat is not given.
	Samples      int           `json:"samples,omitempty"`
	Timeout      time.Duration `json:"timeout,omitempty"`
	StallTimeout time.Duration `json:"stall_timeout,omitempty"`
	// Priority orders the queue: higher goes first.
	Priority int `json:"priority,omitempty"`
	// Needs names the steps that must not have failed.
	Needs []string `json:"needs,omitempty"`
}

// Workload is what fabtput is asked to move. The zero value is the classic one.
type Workload struct {
	// Bytes is for each session.
	Bytes      int64         `json:"bytes,omitempty"`
	Duration   time.Duration `json:"duration,omitempty"`
	Size       int64         `json:"size,omitempty"`
	Depth      int           `json:"depth,omitempty"`
	Op         string        `json:"op,omitempty"`
	Unverified bool          `json:"unverified,omitempty"`
	Latency    bool          `json:"latency,omitempty"`
}

// Side is one of the two programs, or both.
type Side string

// The sides. With Both, fabtput is the one timed.
const (
	Both Side = ""
	Get  Side = "get"
	Put  Side = "put"
)

// Mode changes how a program does its work.
type Mode string

// The modes.
const (
	Cancel     Mode = "cancel"
	Cacheless  Mode = "cacheless"
	Contiguous Mode = "contiguous"
	Reregister Mode = "reregister"
	Wait       Mode = "wait"
	Pinned     Mode = "pinned"
)

// Modes lists every mode.
var Modes = []Mode{Cancel, Cacheless, Contiguous, Reregister, Wait, Pinned}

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

// HitsServer reports whether fabtget is the victim.
func (f Fault) HitsServer() bool { return f == KillServer || f == FreezeServer }

// Freezes reports whether the victim is stopped, not killed.
func (f Fault) Freezes() bool { return f == FreezeClient || f == FreezeServer }

// Has reports whether the step has the mode, on whichever side.
func (s *Step) Has(mode Mode) bool { return slices.Contains(s.Modes, mode) }

// Streams reports whether the step moves data until it is signalled.
func (s *Step) Streams() bool { return s.Has(Cancel) || s.Fault != "" }

// Applies reports whether the step's modes and variables go to the given side.
func (s *Step) Applies(side Side) bool { return s.Side == Both || s.Side == side }
