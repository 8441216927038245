// Package compare owns the judgement of whether one run is worse than another:
// in its results, or in its speed beyond noise and drift.
package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"fabt/internal/result"
)

// DefaultThreshold is the least slowdown that counts, as a fraction.
const DefaultThreshold = 0.10

// Runs compares next with base. It fails if base cannot serve as its baseline.
func Runs(base, next *result.Document, threshold float64) (*result.Comparison, error) {
	switch {
	case base.Suite != next.Suite:
		return nil, fmt.Errorf("the baseline is of suite %q, and this run of suite %q; give both the same --suite", base.Suite, next.Suite)
	case base.State != result.RunFinished:
		return nil, fmt.Errorf("the baseline is incomplete: its run is %s, not finished; resume it, or choose another", base.State)
	case (len(base.Libraries) > 1) != (len(next.Libraries) > 1):
		return nil, errors.New("an A/B run can be compared only with another A/B run")
	}
	// A saved baseline is masked, so only what is masked alike can be compared.
	base, next = base.Masked(), next.Masked()
	if base.Sweep != nil || next.Sweep != nil {
		return sweeps(base, next, threshold)
	}
	pairs := pairSteps(base, next)
	if !slices.ContainsFunc(pairs, func(p pair) bool { return ran(p.base) && p.next != nil }) {
		return nil, errors.New("the baseline ran none of this run's steps; give both the same --only and --iface")
	}
	return compare(base, next, pairs, threshold, false), nil
}

// Libraries compares a run's last library with its first, which is the base.
func Libraries(doc *result.Document, threshold float64) (*result.Comparison, error) {
	if len(doc.Libraries) < 2 {
		return nil, fmt.Errorf("an A/B run has several libraries, and this one has %d", len(doc.Libraries))
	}
	doc = doc.Masked()
	base, next := side(doc, doc.Libraries[0]), side(doc, doc.Libraries[len(doc.Libraries)-1])
	return compare(base, next, pairSteps(base, next), threshold, true), nil
}

// side is the part of an A/B run that used one library, named after it.
func side(doc *result.Document, library string) *result.Document {
	part := *doc
	part.RunID, part.Libraries, part.Steps = library, []string{library}, nil
	for _, step := range doc.Steps {
		if step.Library == library {
			step.Library = ""
			part.Steps = append(part.Steps, step)
		}
	}
	return &part
}

// compare allows for drift, unless the two sides were interleaved and so shared it.
func compare(base, next *result.Document, pairs []pair, threshold float64, interleaved bool) *result.Comparison {
	c := &result.Comparison{
		Base: cmp.Or(base.RunID, "the baseline"), New: cmp.Or(next.RunID, "this run"), Threshold: threshold, Alpha: alpha,
		Steps: make([]result.Difference, len(pairs)), Environment: environment(base, next),
	}
	for i, p := range pairs {
		c.Steps[i] = p.difference(next.Strict)
	}
	compareSpeeds(c, pairs, interleaved)
	return c
}

// pair is one step on both sides. It is nil on a side that lacks it.
type pair struct{ base, next *result.Step }

// pairSteps lists next's steps in order, then those that only base has.
func pairSteps(base, next *result.Document) []pair {
	waiting := map[result.StepKey][]*result.Step{}
	for i := range base.Steps {
		key := base.Key(&base.Steps[i])
		waiting[key] = append(waiting[key], &base.Steps[i])
	}
	var pairs []pair
	taken := map[*result.Step]bool{}
	for i := range next.Steps {
		p := pair{next: &next.Steps[i]}
		if key := next.Key(p.next); len(waiting[key]) > 0 {
			p.base, waiting[key] = waiting[key][0], waiting[key][1:]
			taken[p.base] = true
		} else {
			p.base = forerunner(base, next, *p.next)
		}
		pairs = append(pairs, p)
	}
	for i := range base.Steps {
		if !taken[&base.Steps[i]] {
			pairs = append(pairs, pair{base: &base.Steps[i]})
		}
	}
	return pairs
}

func ran(s *result.Step) bool { return s != nil && s.Result != result.NotRun }

// broken includes a result that this build does not know.
func broken(s *result.Step) bool { return !result.Passed(s.Result) && s.Result != result.Skip }

// failsAnotherWay keeps an old failure from hiding one that nobody foresaw, or a graver one.
// Lesser causes may alternate for one fault, as hang and peer-lost do.
func (p pair) failsAnotherWay() bool {
	grave := p.next.Cause == result.Corrupt || p.next.Cause == result.Crash && p.base.Cause != result.Corrupt
	return p.next.Result == result.Fail && p.base.Cause != p.next.Cause && (grave || p.base.Result == result.XFail)
}

// difference compares the results alone. Lost coverage is a regression only under strict.
func (p pair) difference(strict bool) result.Difference {
	step := cmp.Or(p.next, p.base)
	d := result.Difference{Name: step.Name, Under: step.Under, Change: result.Unchanged}
	if p.base != nil {
		d.BaseResult = p.base.Result
	}
	if p.next == nil {
		d.Change, d.Regression = result.Missing, strict
		return d
	}
	d.NewResult = p.next.Result
	unexcused := broken(p.next) && p.next.Result != result.XFail
	switch {
	case !ran(p.base) && p.next.Result == d.BaseResult:
		d.Change = result.StillFailing
	case !ran(p.base):
		d.Change, d.Regression = result.Added, unexcused
	case broken(p.next) && broken(p.base) && !p.failsAnotherWay():
		d.Change = result.StillFailing
	case broken(p.next):
		d.Change, d.Regression = result.NewlyFailing, unexcused
	case p.next.Result == result.Skip && p.base.Result != result.Skip:
		d.Change, d.Regression = result.NewlySkipped, strict
	case broken(p.base):
		d.Change = result.Fixed
	case p.base.Result == result.Skip && p.next.Result != result.Skip:
		d.Change = result.Added
	default:
		return d
	}
	d.Detail = result.Because(p.next.Cause, p.next.Detail)
	if d.Change == result.Fixed {
		d.Detail = "was " + cmp.Or(result.Because(p.base.Cause, p.base.Detail), "failing")
	}
	return d
}
