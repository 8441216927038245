package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/text/hostlist"
	"fabt/internal/work"
)

// mostSweepFailures bounds the failures told in full. One dead node makes dozens,
// and its suspect has told the story.
const mostSweepFailures = 2

// orSweep replaces a format's parts for a sweep, whose matrices say more than a
// table of its steps could.
func (v *view) orSweep(parts []part, matrices part) []part {
	if v.doc.Sweep == nil {
		return append([]part{suspects}, parts...)
	}
	return []part{
		suspects, matrices, uplinks, whatRan, uncheckedSteps, notes, unverifiedSteps, unusable, skipped, knownFailures, unexpectedPasses,
		flaky, earlierFailures, oldFailures, failures, notRun, comparison, warnings,
	}
}

// suspects names what a sweep blames, and how to keep jobs away from it.
func suspects(v *view) section {
	s := section{Title: "Suspects", Items: exclusions(v.doc.Suspects)}
	for _, suspect := range v.doc.Suspects[:min(len(v.doc.Suspects), mostRows)] {
		e := entry{Title: suspectTitle(&suspect), Tone: bad}
		for _, line := range suspect.Evidence {
			e.Items = append(e.Items, item{"evidence", line})
		}
		e.Items = append(e.Items, adapterItems(&suspect)...)
		s.Entries = append(s.Entries, e)
	}
	switch more := len(v.doc.Suspects) - mostRows; {
	case more > 0:
		s.Entries = append(s.Entries, entry{Title: fmt.Sprintf("and %d more (--format json has them all)", more), Tone: bad})
	case len(s.Entries) > 0 || v.doc.Sweep == nil:
	case v.doc.State == result.RunFinished:
		s.Paragraphs = []string{"none"}
	default:
		s.Paragraphs = []string{"none so far, but the sweep has not finished"}
	}
	return s
}

// suspectTitle reads like "link n2 -> n5 on eth1 is slow".
func suspectTitle(s *result.Suspect) string {
	subject := s.Kind + " " + hostlist.Compress(s.Nodes)
	switch {
	case s.Kind == result.KindDevice:
		subject = "device " + s.Device + " of " + hostlist.Compress(s.Nodes)
	case s.Kind == result.KindUplink && s.Switch != "":
		subject = fmt.Sprintf("the uplink of %s (%s)", s.Switch, hostlist.Compress(s.Nodes))
	case s.Kind == result.KindUplink:
		subject = "the uplink of " + hostlist.Compress(s.Nodes)
	case s.Kind == result.KindSwitch:
		subject = fmt.Sprintf("%s (%s)", strings.TrimSpace("switch "+s.Switch), hostlist.Compress(s.Nodes))
	case s.Kind == result.KindLink && len(s.Nodes) > 2:
		subject = "something among " + hostlist.Compress(s.Nodes)
	case s.Kind == result.KindLink && s.OneWay:
		subject = "link " + strings.Join(s.Nodes, " -> ")
	case s.Kind == result.KindLink:
		subject = "link " + strings.Join(s.Nodes, " <-> ")
	}
	if s.Device != "" && s.Kind != result.KindDevice {
		subject += " on " + s.Device
	}
	title := subject + " is " + s.Symptom
	if s.Symptom == result.SymptomCorrupt {
		title = subject + " corrupts data"
	}
	if s.Undecided {
		title += " (the evidence cannot say where the fault lies)"
	}
	return title
}

// exclusions lists the blamed nodes for sbatch. A link blames neither of its
// nodes, so a second list adds one node of each, to keep jobs off them too. Nodes are
// not to blame for their switch.
func exclusions(all []result.Suspect) []item {
	var nodes []string
	var links [][]string
	for _, s := range all {
		if s.Kind == result.KindNode || s.Kind == result.KindDevice {
			nodes = append(nodes, s.Nodes...)
		} else if s.Kind == result.KindLink && len(s.Nodes) == 2 && !s.Undecided {
			links = append(links, s.Nodes)
		}
	}
	var items []item
	add := func(term string) {
		items = append(items, item{term, "sbatch --exclude=" + shellescape.Quote(hostlist.Compress(nodes))})
	}
	if len(nodes) > 0 {
		add("to avoid the nodes")
	}
	if ends := coverLinks(links, nodes); len(ends) > 0 {
		term := "to avoid the links"
		if len(nodes) > 0 {
			term += " too"
		}
		nodes = append(nodes, ends...)
		add(term)
	}
	return items
}

// coverLinks picks few nodes, beyond those given, so that each link has one.
func coverLinks(links [][]string, given []string) []string {
	degree, covered := map[string]int{}, map[string]bool{}
	for _, node := range slices.Concat(links...) {
		degree[node]++
	}
	for _, node := range given {
		covered[node] = true
	}
	var picked []string
	for _, l := range links {
		if !covered[l[0]] && !covered[l[1]] {
			node := slices.MaxFunc(l, func(a, b string) int { return cmp.Compare(degree[a], degree[b]) })
			picked, covered[node] = append(picked, node), true
		}
	}
	return picked
}

// sweepMatrices tells how far the sweep came, and shows every link.
func sweepMatrices(v *view) section {
	s := sweepSummary(v)
	if v.doc.Sweep != nil {
		s.Grids = sweepGrids(v.doc.Sweep, false)
	}
	return s
}

func sweepSummary(v *view) section {
	sweep := v.doc.Sweep
	if sweep == nil {
		return section{}
	}
	rounds := text.Plural(sweep.Planned, "round")
	if sweep.Rounds < sweep.Planned {
		rounds = fmt.Sprintf("%d of %s", sweep.Rounds, rounds)
	}
	if sweep.Sampled {
		rounds += " (a sample of the pairs)"
	}
	summary := fmt.Sprintf("%s, %s, %s and %s", text.Plural(len(sweep.Nodes), "node"), rounds,
		text.Plural(sweep.Tests-sweep.Retests, "test"), text.Plural(sweep.Retests, "retest"))
	return section{Title: "Sweep", Paragraphs: append([]string{summary}, sweep.Notes...)}
}

// sweepOutcome says what was swept and how fast it is, which a pass alone does not.
func sweepOutcome(sweep *result.Sweep) []string {
	if sweep == nil {
		return nil
	}
	pairs := "every pair"
	switch {
	case sweep.Rounds < sweep.Planned:
		pairs = "unfinished"
	case sweep.Sampled:
		pairs = "a sample of the pairs"
	}
	var medians []string
	for i := range sweep.Matrices {
		if m := &sweep.Matrices[i]; m.Median > 0 {
			median := bracketed(string(m.Measure)+" "+m.Figure(m.Median), m.Device)
			if len(m.Bound) > 0 {
				median += " (processors limited some or all)"
			}
			medians = append(medians, median)
		}
	}
	line := text.Plural(len(sweep.Nodes), "node") + ", " + pairs
	if medians != nil {
		line += ". Median of the good links: " + strings.Join(medians, ", ")
	}
	return []string{line}
}

// uplinks tells what each group's links to the rest carry when all are busy, the worst first.
func uplinks(v *view) section {
	if v.doc.Sweep == nil || len(v.doc.Sweep.Contention) == 0 {
		return section{}
	}
	all := slices.Clone(v.doc.Sweep.Contention)
	if len(all) > mostRows {
		slices.SortStableFunc(all, func(a, b result.Contention) int { return cmp.Compare(b.Taper, a.Taper) })
	}
	t := table{Optional: []string{"flows"}, Columns: slices.Concat([]column{{Title: "switch"}}, columns("nodes", "flows", "alone", "together", "taper"))}
	for _, c := range all {
		name := cmp.Or(c.Switch, "(inferred)")
		if c.Device != "" {
			name += " on " + c.Device
		}
		t.Rows = append(t.Rows, cells(name, hostlist.Compress(c.Nodes), fmt.Sprint(c.Flows),
			quantity(work.Bandwidth, c.Alone), quantity(work.Bandwidth, c.Together), fmt.Sprintf("%.1f:1", c.Taper)))
	}
	return section{
		Title: "Uplinks", Tables: []table{t.bounded()},
		Paragraphs: []string{"The taper is what a group's flows to other nodes add up to one at a time, over what they carry together."},
	}
}
