package report

import (
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"fabt/internal/result"
	"fabt/internal/work"
)

// swept is a synthetic sweep in which the second node is slow, and the link from
// the first to the last is down.
func swept(nodes int, noise float64) *result.Document {
	doc, random := document("sweep", result.Step{Name: "sweep/n1->n2/bandwidth", Result: result.OK}), rand.New(rand.NewPCG(1, 1))
	m := result.Matrix{Measure: work.Bandwidth, Median: 2e10, Limit: 1.6e10}
	doc.Sweep = &result.Sweep{Rounds: nodes - 1, Planned: nodes - 1, Tests: 3*nodes*(nodes-1)/2 + 12, Retests: 12}
	for from := range nodes {
		states, values := make([]byte, nodes), make([]float32, nodes)
		for to := range nodes {
			state, share := result.LinkOK, math.Exp(noise*random.NormFloat64())
			switch {
			case from == to:
				state, share = result.LinkUntested, 0
			case from == 1 || to == 1:
				state, share = result.LinkSlow, share/2
			case from == 0 && to == nodes-1:
				state, share = result.LinkDown, 0
			}
			states[to], values[to] = byte(state), float32(share*m.Median)
		}
		m.States, m.Values = append(m.States, string(states)), append(m.Values, values)
		doc.Sweep.Nodes = append(doc.Sweep.Nodes, fmt.Sprint("n", from+1))
	}
	doc.Sweep.Matrices = []result.Matrix{m}
	doc.Suspects = []result.Suspect{
		{Kind: "node", Nodes: []string{"n2"}, Symptom: "slow", Evidence: []string{"half the median"}},
		{Kind: "link", Nodes: []string{"n1", fmt.Sprint("n", nodes)}, Symptom: "down", OneWay: true, Evidence: []string{"no answer"}},
	}
	return doc
}

func TestASweepOpensWithItsSuspects(t *testing.T) {
	const want = `Suspects:
  to avoid the nodes:     sbatch --exclude=n2
  to avoid the links too: sbatch --exclude='n[1-2]'

  node n2 is slow
    evidence: half the median

  link n1 -> n4 is down
    evidence: no answer

Sweep:
  4 nodes, 3 rounds, 18 tests and 12 retests

  bandwidth: median 20 GB/s, slow below 16 GB/s
          1    2    3    4
  1 n1        50* 100    D
  2 n2   50*       50*  50*
  3 n3  100   50*      100
  4 n4  100   50* 100
`
	if got := render(t, "text", swept(4, 0), Options{}); !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestAMatrixFitsATerminalAndLosesNoFault(t *testing.T) {
	for _, nodes := range []int{12, 16, 17, 64, 65, 300} {
		doc := swept(nodes, 0)
		lines := orderedGrid(&doc.Sweep.Matrices[0], doc.Sweep.Nodes, "").lines(textWriter{}.paint)
		all := strings.Join(lines, "")
		for _, line := range lines {
			if len(line) > 78 {
				t.Fatalf("%d nodes: a line is %d wide", nodes, len(line))
			}
		}
		if len(lines) > mostMarks+1 || strings.Count(all, "D") != 1 {
			t.Errorf("%d nodes: %d lines, with %d dead links", nodes, len(lines), strings.Count(all, "D"))
		}
	}
}

func TestSuspectTitles(t *testing.T) {
	one, two := []string{"n1"}, []string{"n2", "n1"}
	for want, s := range map[string]result.Suspect{
		"device ib1 of n1 is down":                  {Kind: "device", Nodes: one, Device: "ib1", Symptom: "down"},
		"link n2 <-> n1 on ib0 corrupts data":       {Kind: "link", Nodes: two, Device: "ib0", Symptom: "corrupt"},
		"the uplink of n[1-2] is slow":              {Kind: "uplink", Nodes: two, Symptom: "slow"},
		"the uplink of s1 (n[1-2]) on ib0 is lossy": {Kind: "uplink", Nodes: two, Switch: "s1", Device: "ib0", Symptom: "lossy"},
		"switch s1 (n[1-2]) is down":                {Kind: "switch", Nodes: two, Switch: "s1", Symptom: "down"},
		"something among n[1-3] is slow (the evidence cannot say where the fault lies)": {
			Kind: "link", Nodes: append(two, "n3"), Symptom: "slow", Undecided: true},
	} {
		if got := suspectTitle(&s); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestExclusionsAreFewAndDecided(t *testing.T) {
	link := func(a, b string) result.Suspect { return result.Suspect{Kind: "link", Nodes: []string{a, b}} }
	undecided := link("x", "y")
	undecided.Undecided = true
	got := exclusions([]result.Suspect{link("a", "hub"), link("b", "hub"), undecided,
		{Kind: "uplink", Nodes: []string{"c", "d"}}, {Kind: "switch", Nodes: []string{"e", "f"}}})
	if len(got) != 1 || got[0] != (item{"to avoid the links", "sbatch --exclude=hub"}) {
		t.Errorf("got %q", got)
	}
}

// A saved document may have been edited, and a host may call itself anything.
func TestAHostileSweepStaysText(t *testing.T) {
	const name = "</script><b onload=x>\x1b[2J\n```$(id)"
	for _, nodes := range []int{4, 70} {
		doc := swept(nodes, 0)
		m := &doc.Sweep.Matrices[0]
		doc.Sweep.Nodes[0], doc.Suspects[0].Nodes[0], m.Device = name, name, name
		m.Groups, m.Loaded = []result.Group{{Switch: name, Nodes: []string{name, "n3", "absent"}}}, []result.Reading{{From: -1, To: 9999}}
		doc.Sweep.Contention = []result.Contention{{Group: m.Groups[0], Taper: 2}}
		doc.Suspects = append(doc.Suspects, result.Suspect{Kind: "uplink", Nodes: []string{"absent"}, Switch: name})
		m.States, m.Values = []string{"<\x1b\xff"}, [][]float32{{-1}}
		for _, format := range Formats {
			got := render(t, format, doc, Options{})
			if strings.Contains(got, "\x1b") || strings.Contains(got, "\n```$") || format == "html" && strings.Contains(got, "<b onload") {
				t.Errorf("%d nodes: the name got out in %s", nodes, format)
			}
		}
	}
}

func TestEveryFormatNamesTheSuspects(t *testing.T) {
	for _, format := range []string{"markdown", "html", "junit"} {
		got := render(t, format, swept(4, 0), Options{})
		for _, want := range []string{"node n2 is slow", "half the median", "sbatch --exclude=n2", "median 20 GB/s"} {
			if !strings.Contains(got, want) {
				t.Errorf("no %q in %s:\n%s", want, format, got)
			}
		}
	}
}

func TestALargeHeatMapHasAPixelForEachLink(t *testing.T) {
	const nodes = 200
	got := html.UnescapeString(render(t, "html", swept(nodes, 0.03), Options{}))
	_, encoded, _ := strings.Cut(got, "data:image/png;base64,")
	encoded, _, _ = strings.Cut(encoded, `"`)
	picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil || picture.Bounds() != image.Rect(0, 0, nodes, nodes) {
		t.Fatalf("no picture of %d by %[1]d: %v", nodes, err)
	}
	for at, want := range map[image.Point]result.LinkState{
		{nodes - 1, 0}: result.LinkDown, {0, nodes - 1}: result.LinkOK, {50, 1}: result.LinkSlow, {7, 7}: result.LinkUntested,
	} {
		if got := shades[picture.(*image.Paletted).ColorIndexAt(at.X, at.Y)].state; got != want {
			t.Errorf("the pixel at %v is %q, want %q", at, got, want)
		}
	}
	if strings.Count(got, "<circle") != 2 || !strings.Contains(got, "--row: 0; --column: 199") {
		t.Error("the suspects are not marked")
	}
}

func TestAMatrixIsInTheOrderOfItsSwitches(t *testing.T) {
	doc := swept(4, 0)
	m := &doc.Sweep.Matrices[0]
	m.Groups = []result.Group{{Switch: "odd", Nodes: []string{"n1", "n3"}}, {Switch: "even", Nodes: []string{"n2", "n4"}}}
	m.Loaded = []result.Reading{{From: 2, To: 3, Value: 7.5e9}}
	doc.Sweep.Contention = []result.Contention{{Group: m.Groups[0], Taper: 2, Flows: 2, Alone: 4e10, Together: 2e10}}
	const want = `
  odd:
  1 n1       100   50*   D
  2 n3  100        50* 100
  even:
  3 n2   50*  50*       50*
  4 n4  100  100   50*
`
	got := render(t, "text", doc, Options{})
	if !strings.Contains(got, want) || !strings.Contains(strings.Join(strings.Fields(got), " "), "odd n[1,3] 2 40.0 GB/s 20.0 GB/s 2.0:1") {
		t.Errorf("got\n%s", got)
	}
	page := html.UnescapeString(render(t, "html", doc, Options{}))
	for _, want := range []string{`n3 -> n4: good, 20 GB/s, 100% of the median">20.0<`, `n3 -> n4: slowed by the load, 7.5 GB/s, 38% of the median">7.50<`} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestShadesTellSpeedsApart(t *testing.T) {
	g := grid{Matrix: &result.Matrix{Measure: work.Bandwidth, Median: 100, States: []string{"....ss"}, Values: [][]float32{{250, 150, 105, 100, 80, 40}}}}
	for to := range 5 {
		if g.shade(0, to) == g.shade(0, to+1) {
			t.Errorf("%g%% looks like %g%%", g.Value(0, to), g.Value(0, to+1))
		}
	}
}

func TestASweepsHeadlineSaysWhatWasCoveredAndHowFast(t *testing.T) {
	doc := swept(4, 0)
	for _, format := range []string{"markdown", "html"} {
		wantAll(t, render(t, format, doc, Options{}), "4 nodes, every pair. Median of the good links: bandwidth 20 GB/s")
	}
	doc.Sweep.Sampled = true
	wantAll(t, render(t, "html", doc, Options{}), "4 nodes, a sample of the pairs. ")
	doc.Sweep.Rounds--
	wantAll(t, render(t, "html", doc, Options{}), "4 nodes, unfinished. ")
}

func TestALinkThatProcessorsLimitedIsNotDrawnAsGood(t *testing.T) {
	doc := swept(4, 0)
	doc.Sweep.Matrices[0].Bound = []string{".pp."}
	wantAll(t, render(t, "text", doc, Options{}), "1 n1        50* 100p   D\n", "* slow, p limited by the")
	wantAll(t, html.UnescapeString(render(t, "html", doc, Options{})),
		"n1 -> n3: limited by the processor, 20 GB/s", "n3 -> n1: good", "n1 -> n2: slow", "20 GB/s (processors limited")
	if err := validate(schema(t), render(t, "json", doc, Options{})); err != nil {
		t.Error(err)
	}
}
