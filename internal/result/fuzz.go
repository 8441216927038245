package result

import (
	"fmt"

	"fabt/internal/text"
)

// Tally is how far a fuzzing campaign has come.
type Tally struct {
	// Programs counts those that were drawn and run, and Calls theirs, reads of a queue apart.
	Programs int64 `json:"programs"`
	Calls    int64 `json:"calls"`
	Findings int   `json:"findings"`
	// Runs also counts those of shrinking and confirming.
	Runs int64 `json:"runs"`
}

func (t Tally) String() string {
	return fmt.Sprintf("%s, %s, %s", text.Plural(int(t.Programs), "program"), text.Plural(int(t.Calls), "call"), text.Plural(t.Findings, "finding"))
}

// Campaign is a campaign's figures.
type Campaign struct {
	Tally
	// Of the programs, Skipped ended early because the provider took another way that the manual allows.
	Passed  int64 `json:"passed"`
	Skipped int64 `json:"skipped"`
	Failed  int64 `json:"failed"`
	// Of the failed, Unconfirmed did not fail again, and Unlisted came when there was no room for another group.
	Unconfirmed int64 `json:"unconfirmed"`
	Unlisted    int64 `json:"unlisted,omitempty"`
	// Avoided counts the programs that were not run, since they would raise a known finding.
	Avoided int64 `json:"avoided"`
}

// Plus adds up two campaigns, of which the first may be nil.
func (c *Campaign) Plus(more Campaign) *Campaign {
	if c == nil {
		return &more
	}
	return &Campaign{
		Tally:  Tally{c.Programs + more.Programs, c.Calls + more.Calls, c.Findings + more.Findings, c.Runs + more.Runs},
		Passed: c.Passed + more.Passed, Skipped: c.Skipped + more.Skipped, Failed: c.Failed + more.Failed,
		Unconfirmed: c.Unconfirmed + more.Unconfirmed, Unlisted: c.Unlisted + more.Unlisted, Avoided: c.Avoided + more.Avoided,
	}
}

// Fuzz is what a campaign came to. In a document each group is a step.
type Fuzz struct {
	Campaign
	Groups []FuzzGroup `json:"groups,omitempty"`
}

// Frequency is how often a finding came.
type Frequency struct {
	// Count is the programs that failed so, and First the number of the one that was shrunk.
	Count int    `json:"count"`
	First uint64 `json:"first"`
	// The shrunk program failed in Repeated of so many Runs.
	Repeated int `json:"repeated"`
	Runs     int `json:"runs"`
}

// FuzzGroup is the failures of a campaign that have one signature, which is its Name.
type FuzzGroup struct {
	Name      string `json:"name"`
	Cause     Cause  `json:"cause"`
	Detail    string `json:"detail"`
	Reference string `json:"reference,omitempty"`
	Frequency
	Program string `json:"program"`
	LogTail string `json:"log_tail,omitempty"`
}
