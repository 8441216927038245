// Package machine owns the coordinator's logic, free of clocks and I/O.
//
// A State is what a run's records add up to; status and every report are read
// from it. A Machine takes messages and the time, and gives back new records and
// orders. It changes its State only through records, so replaying a journal
// arrives where the Machine stood.
package machine

import (
	"time"

	"fabt/internal/judge/sweep"
	"fabt/internal/result"
	"fabt/internal/work"
)

// Record is one line of the journal. Exactly one field beside At is set.
type Record struct {
	At Millis `json:"at"`

	Plan    *Plan        `json:"plan,omitempty"`
	Options *Options     `json:"options,omitempty"`
	Node    *result.Node `json:"node,omitempty"`
	Ready   *Ready       `json:"ready,omitempty"`
	Phase   *Phase       `json:"phase,omitempty"`
	Stage   *sweep.Stage `json:"stage,omitempty"`
	Start   *Start       `json:"start,omitempty"`
	End     *End         `json:"end,omitempty"`
	Rerun   *Rerun       `json:"rerun,omitempty"`
}

// Millis is a time on the coordinator's clock, in milliseconds since 1970.
type Millis int64

// ToMillis converts a time; the zero time stays zero.
func ToMillis(t time.Time) Millis {
	if t.IsZero() {
		return 0
	}
	return Millis(t.UnixMilli())
}

// Time converts back.
func (m Millis) Time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m)).UTC()
}

func (m Millis) seconds() float64 { return float64(m) / 1000 }

// Ready records what was settled once the nodes had joined.
type Ready struct {
	// Nodes is the roster. The first that is fit serves.
	Nodes     []string   `json:"nodes"`
	Providers []Provider `json:"providers"`
	// Unusable lists those that --provider all left out.
	Unusable []result.Refusal `json:"unusable,omitempty"`
	Warnings []string         `json:"warnings,omitempty"`
}

// Provider is one that the steps run under.
type Provider struct {
	Name string `json:"name"`
	// Rails has one label for each device that the steps repeat on.
	Rails []string `json:"rails"`
	Skips []Skip   `json:"skips,omitempty"`
	// Adapters has a device for each adapter, where a step uses them all and the user named none.
	Adapters []string `json:"adapters,omitempty"`
	// Hardware is false where the processors move the data.
	Hardware bool `json:"hardware,omitempty"`
}

// Skip is a variant of --provider all under which nothing can run.
type Skip struct {
	Variant work.Variant `json:"variant"`
	Reason  string       `json:"reason"`
}

// Phase records a change of the run's state.
type Phase struct {
	State    result.State `json:"state"`
	Reason   string       `json:"reason,omitempty"`
	Deadline Millis       `json:"deadline,omitempty"`
}

// Start records that an attempt at one repetition of a step has begun.
type Start struct {
	Attempt    int      `json:"attempt"`
	Step       int      `json:"step"`
	Repetition int      `json:"repetition,omitempty"`
	Nodes      []string `json:"nodes"`
	// Without names a node under suspicion. Such an attempt tries a failed step
	// on the others, and decides about that node, not about the step.
	Without string `json:"without,omitempty"`
}

// End records how an attempt ended.
type End struct {
	Number int `json:"attempt"`
	result.Attempt
	// Retry means that another attempt is due.
	Retry bool `json:"retry,omitempty"`
	// Retake means that a pause fell into the attempt, which so does not count.
	Retake bool `json:"retake,omitempty"`
	// Afresh means that a case failed in processes that had served others. It is for fresh ones to decide.
	Afresh bool `json:"afresh,omitempty"`
	// Interrupted means that the run was stopped under it, so resume repeats it.
	Interrupted bool `json:"interrupted,omitempty"`
}

// Rerun records that steps were put back in the queue.
type Rerun struct {
	Steps []int `json:"steps"`
}
