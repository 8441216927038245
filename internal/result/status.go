package result

import (
	"time"
)

// Status is what `fabtrun status` shows. Its times are on the coordinator's clock.
type Status struct {
	Format      int      `json:"format"`
	RunID       string   `json:"run_id"`
	Suite       string   `json:"suite"`
	State       State    `json:"state"`
	Reason      string   `json:"reason,omitempty"`
	Coordinator Liveness `json:"coordinator"`
	// Done and Total count repetitions of steps.
	Done    int     `json:"done"`
	Total   int     `json:"total"`
	Seconds float64 `json:"seconds"`
	// SecondsLeft is an estimate from the pace so far, and TimeoutIn the time
	// until the run's limit.
	SecondsLeft float64      `json:"seconds_left,omitempty"`
	TimeoutIn   float64      `json:"timeout_in_seconds,omitempty"`
	Nodes       []Node       `json:"nodes"`
	Steps       []StepStatus `json:"steps"`
}

// Liveness is how a run's latest coordinator stands.
type Liveness string

// A coordinator that Exited did so in good order. A Dead one was killed or is frozen.
const (
	Alive  Liveness = "alive"
	Exited Liveness = "exited"
	Dead   Liveness = "dead"
)

// StepState is how far a step has come.
type StepState string

// The states of a step.
const (
	StepQueued   StepState = "queued"
	StepRunning  StepState = "running"
	StepFinished StepState = "finished"
	StepFailed   StepState = "failed"
)

// StepStatus describes a step by its latest attempt.
type StepStatus struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	Under
	State   StepState `json:"state"`
	Result  Result    `json:"result,omitempty"`
	Cause   Cause     `json:"cause,omitempty"`
	Detail  string    `json:"detail,omitempty"`
	Nodes   []string  `json:"nodes,omitempty"`
	Started time.Time `json:"started,omitzero"`
	Seconds float64   `json:"seconds,omitempty"`
}
