package result

import "fabt/internal/work"

// Attempt is the whole record of one try at one repetition of a step.
type Attempt struct {
	Variant work.Variant `json:"variant,omitzero"`
	Tasks   []Task       `json:"tasks,omitempty"`
	// Findings lists what went wrong, the gravest first. It is empty for a pass.
	Findings []Finding `json:"findings,omitempty"`
	// Trials lists those of --sessions auto, which came before the Tasks.
	Trials []Trial `json:"trials,omitempty"`
	// Compact stands in for Tasks in a sweep's passing tests, and in journals of format 1.
	Compact *Digest `json:"compact,omitempty"`
}

// Task is a role with what became of its process. Outcome is zero until that has ended.
type Task struct {
	Role    work.Role `json:"role"`
	Outcome Outcome   `json:"outcome,omitzero"`
	Seconds float64   `json:"seconds,omitempty"`
	// Signal is the one that the test ordered, and Signalled means that it was delivered.
	Signal    Signal `json:"signal,omitempty"`
	Signalled bool   `json:"signalled,omitempty"`
	// Stopped means that it ended only because the attempt was over.
	Stopped bool `json:"stopped,omitempty"`
	// Env holds the fabric's variables as the process had them.
	Env map[string]string `json:"env,omitempty"`
	// Counters rose on Adapter while the process ran.
	Adapter  string   `json:"adapter,omitempty"`
	Counters Counters `json:"counters,omitzero"`
	// Log is a path relative to the run directory.
	Log string `json:"log,omitempty"`
}

// Ended reports whether the task has an outcome.
func (t *Task) Ended() bool { return t.Outcome.Result != "" }

// Signal is a signal that is part of a test.
type Signal string

// The signals: SIGINT, SIGKILL and SIGSTOP.
const (
	Interrupt Signal = "interrupt"
	Kill      Signal = "kill"
	Freeze    Signal = "freeze"
)

// Finding is one reason why an attempt did not pass.
type Finding struct {
	// Result is Fail or Skip.
	Result Result `json:"result"`
	Cause  Cause  `json:"cause,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Role names the task that it is pinned on, and Failure locates that.
	Role string `json:"role,omitempty"`
	Failure
}

// First is the finding that decides the attempt. For a pass it says only OK.
func (a *Attempt) First() Finding {
	if len(a.Findings) == 0 {
		return Finding{Result: OK}
	}
	first := a.Findings[0]
	if first.Result != Skip {
		first.Result = Fail // also one that this build does not know
	}
	return first
}
