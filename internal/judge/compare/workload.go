package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
)

// otherWork says how the two sides' work differs. Speeds are compared only if it is empty.
func (p pair) otherWork() string {
	was, is := []string{workload(p.base)}, []string{workload(p.next)}
	if recorded(p.base) && recorded(p.next) {
		was, is = append(was, settings(p.base)...), append(is, settings(p.next)...)
	} else if recorded(p.next) && p.next.Work.Modes.Has(work.Contiguous) && gathered(p.base) {
		was, is = append(was, "gathered"), append(is, "contiguous")
	}
	if !recorded(p.base) && recorded(p.next) {
		// The first release had neither.
		if p.next.Work.Bidirectional {
			was, is = append(was, "one way"), append(is, "both ways")
		}
		if searched(p.next) {
			was, is = append(was, "fixed sessions"), append(is, "auto sessions")
		}
	}
	var before, after []string
	for i := range was {
		if was[i] != is[i] {
			before, after = append(before, was[i]), append(after, is[i])
		}
	}
	if before == nil {
		return ""
	}
	return fmt.Sprintf("was %s, is %s", strings.Join(before, " and "), strings.Join(after, " and "))
}

// workload words what every release records of the work.
func workload(s *result.Step) string {
	words := string(cmp.Or(s.Measure, "untimed"))
	if s.Measure == work.Duration && len(s.Samples) > 0 {
		words += fmt.Sprintf(" of %d bytes", s.Samples[0].Bytes)
	}
	if s.Size > 0 {
		words += fmt.Sprintf(" in %ss of %d bytes", cmp.Or(s.Op, "write"), s.Size)
	}
	return words
}

// recorded is false for the first release's steps, whose work is missing, or guessed and without a length.
func recorded(s *result.Step) bool { return s.Work != nil && (s.Work.Bytes > 0 || s.Work.Duration > 0) }

// searched is true of a step whose sessions were chosen by trials.
func searched(s *result.Step) bool { return len(s.Samples) > 0 && s.Samples[0].Sessions > 0 }

// gathered reports whether a step's own counts show operations of several segments.
func gathered(s *result.Step) bool {
	several := func(s result.Stats) bool { return max(s.LocalSegments, s.RemoteSegments) > s.Operations }
	return len(s.Samples) > 0 && (several(s.Samples[0].Put) || several(s.Samples[0].Get))
}

// forerunner finds what did a gather step's work in a base from before those steps:
// perf's bandwidth step of the same operation and size.
func forerunner(base, next *result.Document, step result.Step) *result.Step {
	rest, ok := strings.CutPrefix(step.Name, "gather/")
	if !ok || !slices.Contains(strings.Split(base.Suite, ","), "perf") {
		return nil
	}
	step.Name = "bandwidth/" + rest
	for i := range base.Steps {
		if s := &base.Steps[i]; base.Key(s) == next.Key(&step) && (!recorded(s) || !s.Work.Modes.Has(work.Contiguous)) {
			return s
		}
	}
	return nil
}

func settings(s *result.Step) []string {
	verify, flows := "verified", 1
	if s.Work.Unverified {
		verify = "unverified"
	}
	if len(s.Samples) > 0 {
		flows = max(1, len(s.Samples[0].Flows))
	}
	depth, sessions := fmt.Sprint("depth ", s.Work.Depth), text.Plural(s.Work.Sessions, "session")
	if searched(s) {
		depth, sessions = "auto depth", "auto sessions" // what the trials choose is part of the result
	}
	if s.Work.Bidirectional {
		verify += " both ways"
	}
	return []string{
		"op " + string(cmp.Or(s.Work.Op, work.Write)), verify, depth, sessions,
		"modes " + cmp.Or(strings.Join(s.Work.Modes.Names(), ","), "default"), text.Plural(flows, "flow"),
	}
}

// withOneWindow corrects a base of the first release, which added up several clients'
// own rates. Its server's account has the figure that is taken now.
func (p pair) withOneWindow() pair {
	if recorded(p.base) || len(p.next.Samples) == 0 || len(p.next.Samples[0].Flows) == 0 {
		return p
	}
	base := *p.base
	base.Samples = slices.Clone(base.Samples)
	for i := range base.Samples {
		if s := &base.Samples[i]; s.Get.BytesPerSecond > 0 && s.BytesPerSecond > 0 {
			s.BytesPerSecond, s.OpsPerSecond = s.Get.BytesPerSecond, s.OpsPerSecond*s.Get.BytesPerSecond/s.BytesPerSecond
		}
	}
	return pair{&base, p.next}
}
