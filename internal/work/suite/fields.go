package suite

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"fabt/internal/work"
)

// field is one key of a step in a suite file.
type field struct {
	key  string
	bind func(*Step) work.Value
}

// fields are in the order in which they are printed. name, env and matrix have
// shapes of their own.
var fields = slices.Concat([]field{
	{"scenario", func(s *Step) work.Value { return work.Text(&s.Scenario) }},
	{"side", func(s *Step) work.Value { return work.Choice(&s.Side, "both", work.Get, work.Put) }},
	{"provider", func(s *Step) work.Value { return work.Text(&s.Provider) }},
}, specFields(), []field{
	{"processes", func(s *Step) work.Value { return work.Number(&s.Processes, 1, 256) }},
	{"reuse", func(s *Step) work.Value { return work.Switch(&s.Reuse) }},
	{"parallel", func(s *Step) work.Value { return work.Switch(&s.Parallel) }},
	{"clients", func(s *Step) work.Value { return work.Number(&s.Clients, 1, work.MaxSessions) }},
	{"fault", func(s *Step) work.Value { return work.Choice(&s.Fault, "none", Faults...) }},
	{"churn", func(s *Step) work.Value { return work.Choice(&s.Churn, "none", Join, Die, Return) }},
	{"measure", func(s *Step) work.Value {
		return work.Choice(&s.Measure, "auto", work.Duration, work.Bandwidth, work.MessageRate, work.RoundTrip)
	}},
	{"samples", func(s *Step) work.Value { return work.Number(&s.Samples, 1, 10_000) }},
	{"min-bandwidth", func(s *Step) work.Value { return work.Size(&s.MinBandwidth, math.MaxInt64) }},
	{"max-latency", func(s *Step) work.Value { return work.Span(&s.MaxLatency) }},
	{"retries", func(s *Step) work.Value { return work.Number(&s.Retries, 0, 100) }},
	{"timeout", func(s *Step) work.Value { return work.Span(&s.Timeout) }},
	{"stall-timeout", func(s *Step) work.Value { return work.Span(&s.StallTimeout) }},
	{"priority", func(s *Step) work.Value { return work.Number(&s.Priority, -1_000_000, 1_000_000) }},
	{"needs", func(s *Step) work.Value { return work.List(&s.Needs, nil) }},
	{"nodes", func(s *Step) work.Value { return work.List(&s.Nodes, checkNodeGlob) }},
})

func specFields() []field {
	var keyed []field
	for _, f := range work.Fields {
		if f.Key == "sessions" {
			keyed = append(keyed, field{f.Key, func(s *Step) work.Value { return SessionsValue(&s.Spec.Sessions, &s.Auto) }})
		} else if f.Key != "" {
			keyed = append(keyed, field{f.Key, func(s *Step) work.Value { return f.Bind(&s.Spec) }})
		}
	}
	return keyed
}

// hostRange finds Slurm's n[1-16], which as a glob would match only n1 and n6.
var hostRange = regexp.MustCompile(`\[[^\]]*(\d\d-\d|\d-\d\d)`)

func checkNodeGlob(glob string) error {
	if hostRange.MatchString(glob) {
		return fmt.Errorf(`%q is a host list, not a glob; for n1 to n16, write ["n[1-9]", "n1[0-6]"]`, glob)
	}
	return nil
}
