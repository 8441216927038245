package journal

import (
	"encoding/json" // whose rules for embedded fields these types rely on
	"time"

	"fabt/internal/control/machine"
	"fabt/internal/result"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// record1 is a record of format 1. Each type here embeds today's, and has beside
// it the fields that were spelled otherwise.
type record1 struct {
	machine.Record
	Plan  *plan1           `json:"plan"`
	Terms *machine.Options `json:"terms"`
	Ready *ready1          `json:"ready"`
	End   *end1            `json:"end"`
}

type plan1 struct {
	machine.Plan
	Settings struct {
		machine.Settings
		Steps    []step1 `json:"steps"`
		Provider string  `json:"provider"`
	} `json:"settings"`
}

type step1 struct {
	suite.Step
	Modes    work.Modes `json:"modes"`
	Sessions int        `json:"sessions"`
	Case     string     `json:"case"`
	Soak     bool       `json:"soak"`
	Workload struct {
		work.Spec
		Duration   time.Duration `json:"duration"`
		Unverified bool          `json:"unverified"`
	} `json:"workload"`
}

type ready1 struct {
	machine.Ready
	Provider string   `json:"provider"`
	Rails    []string `json:"rails"`
}

// end1 has only the clients' sum and one failure, so it becomes a compact attempt.
type end1 struct {
	machine.End
	result.Digest
	Result  result.Result  `json:"result"`
	Cause   result.Cause   `json:"cause"`
	Detail  string         `json:"detail"`
	Failure result.Failure `json:"failure"`
}

func decodeFormat1(line []byte, record *machine.Record) error {
	var old record1
	if err := json.Unmarshal(line, &old); err != nil {
		return err
	}
	*record = old.Record
	record.Options = old.Terms
	if old.Plan != nil {
		record.Plan = old.Plan.upgrade()
	}
	if ready := old.Ready; ready != nil {
		ready.Providers = []machine.Provider{{Name: ready.Provider, Rails: ready.Rails}}
		record.Ready = &ready.Ready
	}
	if end := old.End; end != nil {
		end.Compact, record.End = &end.Digest, &end.End
		if end.Result != result.OK {
			end.Findings = []result.Finding{{Result: end.Result, Cause: end.Cause, Detail: end.Detail, Failure: end.Failure}}
		}
	}
	return nil
}

func (p *plan1) upgrade() *machine.Plan {
	settings := &p.Plan.Settings
	*settings = p.Settings.Settings
	if p.Settings.Provider != "" {
		settings.Providers = []string{p.Settings.Provider}
	}
	if settings.Baseline != nil {
		settings.Baseline.Upgrade()
	}
	for _, old := range p.Settings.Steps {
		spec := old.Workload.Spec
		spec.Duration, spec.Unverified = old.Workload.Duration, work.Negated(old.Workload.Unverified)
		spec.Modes, spec.Sessions, spec.Case, spec.Soak = old.Modes, old.Sessions, old.Case, old.Soak
		old.Spec = spec
		settings.Steps = append(settings.Steps, old.Step)
	}
	return &p.Plan
}
