package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"fabt/internal/result"
	"fabt/internal/text/hostlist"
	"fabt/internal/work"
)

// sweeps compares the suspects, and the speed of the whole fabric, its uplinks and its nodes.
// Its steps are no help: the retests of one sweep are not those of another.
func sweeps(base, next *result.Document, threshold float64) (*result.Comparison, error) {
	if base.Sweep == nil {
		return nil, errors.New("the baseline has no sweep's readings")
	}
	c := compare(base, next, nil, threshold, false)
	c.Alpha = 0            // no rank test is made
	if next.Sweep == nil { // it has yet to start
		return c, nil
	}
	c.Steps = suspectChanges(base, next)
	common := false
	for i := range next.Sweep.Matrices {
		m := &next.Sweep.Matrices[i]
		at := slices.IndexFunc(base.Sweep.Matrices, func(was result.Matrix) bool {
			return was.Measure == m.Measure && (was.Device == m.Device || len(base.Sweep.Matrices)+len(next.Sweep.Matrices) == 2*measures)
		})
		if at >= 0 {
			common = true
			c.Steps = append(c.Steps, linkChanges(readings{base, &base.Sweep.Matrices[at]}, readings{next, m}, threshold)...)
		}
	}
	if !common {
		return nil, errors.New("the baseline swept none of this run's devices; give both the same --iface")
	}
	c.Steps = append(c.Steps, uplinkChanges(base.Sweep, next.Sweep, threshold)...)
	return c, nil
}

// measures is how many matrices a device has. A sweep's only device may go by any name.
const measures = 2

func suspectChanges(base, next *result.Document) []result.Difference {
	var changes []result.Difference
	for _, s := range next.Suspects {
		d := result.Difference{Name: partName(s), Under: result.Under{Iface: s.Device}, NewResult: result.Fail, Detail: s.Symptom}
		at := slices.IndexFunc(base.Suspects, func(was result.Suspect) bool { return samePart(was, s) })
		switch {
		case at >= 0 && base.Suspects[at].Symptom == s.Symptom:
			d.BaseResult, d.Change = result.Fail, result.StillFailing
		case at >= 0:
			d.BaseResult, d.Change, d.Regression = result.Fail, result.NewlyFailing, true
			d.Detail += ", and was " + base.Suspects[at].Symptom
		case swept(base, s.Nodes):
			d.BaseResult, d.Change, d.Regression = result.OK, result.NewlyFailing, true
		default:
			d.Change, d.Regression = result.Added, true
		}
		changes = append(changes, d)
	}
	for _, s := range base.Suspects {
		if slices.ContainsFunc(next.Suspects, func(is result.Suspect) bool { return samePart(s, is) }) {
			continue
		}
		d := result.Difference{Name: partName(s), Under: result.Under{Iface: s.Device}, BaseResult: result.Fail, Detail: "was " + s.Symptom}
		d.Change, d.Regression = result.Missing, next.Strict
		if retested(next, s) {
			d.NewResult, d.Change, d.Regression = result.OK, result.Fixed, false
		}
		changes = append(changes, d)
	}
	return changes
}

func partName(s result.Suspect) string { return s.Kind + " " + hostlist.Compress(s.Nodes) }

func samePart(a, b result.Suspect) bool {
	return a.Device == b.Device && (partName(a) == partName(b) || a.Kind == b.Kind && a.Switch != "" && a.Switch == b.Switch)
}

func swept(doc *result.Document, nodes []string) bool {
	return !slices.ContainsFunc(nodes, func(name string) bool { return !slices.Contains(doc.Sweep.Nodes, name) })
}

// retested reports whether a sweep that does not blame an earlier suspect has cleared it. A sample may
// have left a link out, and another suspect may hide it.
func retested(doc *result.Document, s result.Suspect) bool {
	hides := func(other result.Suspect) bool {
		return other.Kind != result.KindLink && other.Kind != result.KindUplink && (other.Device == "" || s.Device == "" || other.Device == s.Device) &&
			slices.ContainsFunc(s.Nodes, func(name string) bool { return slices.Contains(other.Nodes, name) })
	}
	if doc.State != result.RunFinished || !swept(doc, s.Nodes) || s.Kind != result.KindUplink && slices.ContainsFunc(doc.Suspects, hides) {
		return false
	}
	if s.Kind != result.KindLink || len(s.Nodes) != 2 {
		return true
	}
	from, to := slices.Index(doc.Sweep.Nodes, s.Nodes[0]), slices.Index(doc.Sweep.Nodes, s.Nodes[1])
	return !slices.ContainsFunc(doc.Sweep.Matrices, func(m result.Matrix) bool {
		return (s.Device == "" || s.Device == m.Device) && m.State(from, to) != result.LinkOK
	})
}

// readings is one matrix, with its document.
type readings struct {
	doc *result.Document
	*result.Matrix
}

// noise is how far from the median the sweep let a good link be, as a slowdown.
func (r readings) noise() float64 {
	if r.Median <= 0 || r.Limit <= 0 {
		return 0
	}
	return r.Measure.Slowdown(r.Median, r.Limit)
}

// ofNode sums up a node's links, one way. Of bandwidth it takes the best third, since the rest may have shared an uplink.
func (r readings) ofNode(name string, sends bool) result.Summary {
	node := slices.Index(r.doc.Sweep.Nodes, name)
	behindCut := slices.ContainsFunc(r.doc.Suspects, func(s result.Suspect) bool {
		return (s.Kind == result.KindUplink || s.Kind == result.KindSwitch) && slices.Contains(s.Nodes, name)
	})
	if node < 0 || behindCut {
		return result.Summary{}
	}
	var values []float64
	for other := range r.doc.Sweep.Nodes {
		from, to := node, other
		if !sends {
			from, to = other, node
		}
		if state := r.State(from, to); r.Value(from, to) > 0 && (state == result.LinkOK || state == result.LinkSlow) {
			values = append(values, r.Value(from, to))
		}
	}
	slices.Sort(values)
	if r.Measure == work.Bandwidth {
		values = values[len(values)*2/3:]
	}
	return result.Summarize(values)
}

// linkChanges has a row for all links, and one for each node that changed otherwise than they did.
func linkChanges(base, next readings, threshold float64) []result.Difference {
	least := max(threshold, base.noise(), next.noise())
	if next.Measure == work.RoundTrip {
		// Where the scheduler puts the two programs changes a round trip severalfold.
		least = max(least, (1+base.noise())*(1+next.noise())-1)
	}
	row := func(name string, was, is result.Summary) result.Difference {
		return speedChange(name, next.Device, next.Measure, was, is, least)
	}
	if base.Median <= 0 || next.Median <= 0 {
		return nil
	}
	all := row(fmt.Sprint(next.Measure, " of the good links"), only(base.Median), only(next.Median))
	changes := []result.Difference{all}
	ways := []string{"bandwidth from ", "bandwidth to "}
	if next.Measure == work.RoundTrip {
		ways = []string{"latency of "}
	}
	for _, node := range next.doc.Sweep.Nodes {
		for i, way := range ways {
			d := row(way+node, base.ofNode(node, i == 0), next.ofNode(node, i == 0))
			own := (1 + d.Slowdown) / (1 + all.Slowdown)
			if d.Change != result.Unchanged && exceeds(max(own, 1/own)-1, least) {
				changes = append(changes, d)
			}
		}
	}
	return changes
}

func uplinkChanges(base, next *result.Sweep, threshold float64) []result.Difference {
	var changes []result.Difference
	for _, is := range next.Contention {
		nodes := hostlist.Compress(is.Nodes)
		at := slices.IndexFunc(base.Contention, func(was result.Contention) bool {
			return was.Device == is.Device && was.Flows == is.Flows && hostlist.Compress(was.Nodes) == nodes
		})
		if at >= 0 {
			changes = append(changes, speedChange("uplink of "+cmp.Or(is.Switch, nodes), is.Device, work.Bandwidth,
				only(base.Contention[at].Together), only(is.Together), max(threshold, result.NoticeableTaper-1)))
		}
	}
	return changes
}

func only(value float64) result.Summary { return result.Summarize([]float64{value}) }

// speedChange needs no test of its own: least is beyond the noise that the sweeps measured.
func speedChange(name, device string, measure work.Measure, was, is result.Summary, least float64) result.Difference {
	d := result.Difference{
		Name: name, Under: result.Under{Iface: device}, Change: result.Unchanged, BaseResult: result.OK, NewResult: result.OK,
		Measure: measure, Base: was, New: is, Gross: true,
	}
	if was.Median <= 0 || is.Median <= 0 {
		return d
	}
	d.Slowdown = measure.Slowdown(was.Median, is.Median)
	if exceeds(d.Slowdown, least) {
		d.Change, d.Regression = result.Slower, true
	} else if exceeds(1/(1+d.Slowdown)-1, least) {
		d.Change = result.Faster
	}
	return d
}
