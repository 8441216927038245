package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"fabt/internal/result"
	"fabt/internal/work"
)

// A matrix is drawn with figures while they fit a terminal, then with a mark for
// each link, and then with a mark for each square of links.
const (
	mostWithGaps    = 12
	mostWithFigures = 16
	mostMarks       = 64
)

// grid is one matrix of a sweep, with the names of its rows and columns.
type grid struct {
	*result.Matrix
	nodes []string
	// bands are the groups that have none below them, each a run of nodes.
	bands []band
	// view says which readings these are, unless they are the latest.
	view string
}

// linkStates lists the states from the least news to the worst.
const linkStates = string(result.LinkUntested) + string(result.LinkOK) + string(result.LinkBound) + string(result.LinkShared) +
	string(result.LinkSlow) + string(result.LinkLossy) + string(result.LinkDown) + string(result.LinkCorrupt)

// state reads a mark that this build does not know as untested.
func (g grid) state(from, to int) result.LinkState {
	if s := g.State(from, to); strings.IndexByte(linkStates, byte(s)) >= 0 {
		return s
	}
	return result.LinkUntested
}

func stateTone(s result.LinkState) tone {
	switch s {
	case result.LinkSlow, result.LinkLossy:
		return warning
	case result.LinkDown, result.LinkCorrupt:
		return bad
	}
	return ""
}

func (g grid) caption() string {
	name, beyond := string(g.Measure), "slow below"
	switch {
	case g.view == tailsView:
		name, beyond = tailsView, "lossy above"
	case g.view == loadedView:
		name, beyond = name+" "+loadedView, "slowed below"
	case g.Measure == work.RoundTrip:
		name, beyond = "latency (round trip)", "slow above"
	}
	if g.Device != "" {
		name += " on " + g.Device
	}
	if g.Median <= 0 {
		return name + ": no readings"
	}
	return fmt.Sprintf("%s: median %s, %s %s", name, g.Figure(g.Median), beyond, g.Figure(g.Limit))
}

// percent is a link's reading against the median.
func (g grid) percent(from, to int) float64 {
	if g.Median <= 0 {
		return 0
	}
	return 100 * g.Value(from, to) / g.Median
}

// draw lays the matrix out in lines of cells, for a font of fixed width.
func (g grid) draw() [][]cell {
	if len(g.nodes) <= mostWithFigures {
		return g.drawFigures()
	}
	return g.drawMarks()
}

// gridKey explains the drawings.
func gridKey(grids []grid) string {
	const axes = "Each row sends to each column. "
	has := func(state result.LinkState) bool {
		return slices.ContainsFunc(grids, func(g grid) bool { return g.has(state) })
	}
	marks := "D down, C corrupt, - not tested."
	if has(result.LinkLossy) {
		marks = "L lossy, " + marks
	}
	if has(result.LinkShared) {
		marks = "~ slowed by the load, " + marks
	}
	if has(result.LinkBound) {
		marks = "p limited by the processor, " + marks
	}
	switch side := grids[0].square(); {
	case len(grids[0].nodes) <= mostWithFigures:
		return axes + "Figures are percent of the median; * slow, " + marks
	case side > 1:
		return axes + fmt.Sprintf("A mark is the worst of %d by %[1]d links: . ok, s slow, ", side) + marks
	}
	return axes + "Marks: . ok, s slow, " + marks
}

func (g grid) has(state result.LinkState) bool {
	return slices.ContainsFunc(g.States, func(row string) bool { return strings.IndexByte(row, byte(state)) >= 0 })
}

// heading is the line above a band's first row, or nothing.
func (g grid) heading(row int) [][]cell {
	at := slices.IndexFunc(g.bands, func(b band) bool { return b.First == row })
	if at < 0 {
		return nil
	}
	return [][]cell{cells(plain(g.bands[at].Name) + ":")}
}

func (g grid) square() int { return (len(g.nodes) + mostMarks - 1) / mostMarks }

// labels numbers every step-th node, at one width. The first is blank, for the heading.
func (g grid) labels(step int) []string {
	digits, width := len(strconv.Itoa(len(g.nodes))), 0
	labels := []string{""}
	for i := 0; i < len(g.nodes); i += step {
		labels = append(labels, fmt.Sprintf("%*d %s", digits, i+1, plain(g.nodes[i])))
		width = max(width, utf8.RuneCountInString(labels[len(labels)-1]))
	}
	for i := range labels {
		labels[i] = fmt.Sprintf("%-*s ", width, labels[i])
	}
	return labels
}

func (g grid) drawFigures() [][]cell {
	labels, gap := g.labels(1), ""
	if len(g.nodes) <= mostWithGaps {
		gap = " "
	}
	lines := [][]cell{cells(labels[0])}
	for from := range g.nodes {
		lines[0] = append(lines[0], cell{Text: fmt.Sprintf("%s%3d ", gap, from+1)})
		line := cells(labels[from+1])
		for to := range g.nodes {
			line = append(line, cell{Text: gap + g.figure(from, to), Tone: stateTone(g.state(from, to))})
		}
		lines = append(append(lines, g.heading(from)...), line)
	}
	return lines
}

// figure is four characters wide.
func (g grid) figure(from, to int) string {
	switch state, percent := g.state(from, to), min(g.percent(from, to), 999); {
	case from == to:
		return "    "
	case state == result.LinkOK:
		return fmt.Sprintf("%3.0f ", percent)
	case state == result.LinkSlow:
		return fmt.Sprintf("%3.0f*", percent)
	case state == result.LinkShared || state == result.LinkBound:
		return fmt.Sprintf("%3.0f%c", percent, state)
	default:
		return fmt.Sprintf("%3c ", state)
	}
}

func (g grid) drawMarks() [][]cell {
	const ruleEvery = 8
	side := g.square()
	labels := g.labels(side)
	lines := [][]cell{cells(labels[0])}
	for row, label := range labels[1:] {
		if row%ruleEvery == 0 {
			lines[0] = append(lines[0], cell{Text: fmt.Sprintf("%-*d", ruleEvery, row*side+1)})
		}
		if side == 1 {
			lines = append(lines, g.heading(row)...)
		}
		line := cells(label)
		for column := range labels[1:] {
			state := g.worstIn(row*side, column*side, side)
			line = append(line, cell{Text: string(state), Tone: stateTone(state)})
		}
		lines = append(lines, line)
	}
	return lines
}

func (g grid) worstIn(top, left, side int) result.LinkState {
	rank := 0
	for from := top; from < top+side; from++ {
		for to := left; to < left+side; to++ {
			rank = max(rank, strings.IndexByte(linkStates, byte(g.State(from, to))))
		}
	}
	return result.LinkState(linkStates[rank])
}

// lines draws the matrix as text, whose cells go through paint.
func (g grid) lines(paint func(string, tone) string) []string {
	var lines []string
	for _, line := range g.draw() {
		var text strings.Builder
		for _, c := range line {
			text.WriteString(paint(c.Text, c.Tone))
		}
		lines = append(lines, strings.TrimRight(text.String(), " "))
	}
	return lines
}

// grids draws a sweep's matrices, which share one key.
func (w textWriter) grids(indent string, grids []grid) {
	for _, g := range grids {
		w.prose(indent, indent, g.caption())
		fmt.Fprintf(w, "%s%s\n\n", indent, strings.Join(g.lines(w.paint), "\n"+indent))
	}
	if len(grids) > 0 {
		w.wrap(indent, indent, gridKey(grids), cmp.Or(w.columns, textWidth))
		fmt.Fprintln(w)
	}
}

func (m *markdown) grids(grids []grid) {
	for _, g := range grids {
		fmt.Fprintf(m, "%s\n\n", block(g.caption()))
		m.code("text", g.lines(textWriter{}.paint))
	}
	if len(grids) > 0 {
		fmt.Fprintf(m, "%s\n\n", block(gridKey(grids)))
	}
}
