package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
)

// mostNamed bounds the names in one note.
const mostNamed = 8

var symptoms = map[result.LinkState]string{
	result.LinkLossy: result.SymptomLossy,
	result.LinkSlow:  result.SymptomSlow, result.LinkDown: result.SymptomDown, result.LinkCorrupt: result.SymptomCorrupt,
}

// Fill writes the suspects and the matrices into the document. Of an unfinished
// sweep it blames only what has had its retests, and notes the rest.
func (s *Sweep) Fill(doc *result.Document, out map[string]string) {
	doc.Sweep = &result.Sweep{
		Nodes: s.nodes, Rounds: s.round, Planned: s.rounds, Sampled: s.sampled(),
		Tests: s.done, Retests: s.retests,
	}
	absent := s.absent(out)
	var diagnoses []*diagnosis
	for _, r := range s.rails {
		d := s.diagnose(r, absent, true)
		if d.next == nil && s.round == s.rounds {
			d.judgeTapers()
		}
		diagnoses = append(diagnoses, d)
		doc.Sweep.Contention = append(doc.Sweep.Contention, d.contention...)
		doc.Warnings = append(doc.Warnings, d.warnings()...)
		doc.Sweep.Notes = append(doc.Sweep.Notes, d.notes(absent)...)
		for _, g := range d.graphs {
			m := d.matrix(g)
			if !g.tails {
				doc.Sweep.Matrices = append(doc.Sweep.Matrices, m)
			} else if slices.ContainsFunc(m.States, func(row string) bool { return strings.Contains(row, string(result.LinkLossy)) }) {
				doc.Sweep.Tails = append(doc.Sweep.Tails, m)
			}
		}
	}
	doc.Suspects = []result.Suspect{}
	for node, name := range s.nodes {
		if absent[node] {
			doc.Suspects = append(doc.Suspects, result.Suspect{
				Kind: result.KindNode, Nodes: []string{name}, Symptom: result.SymptomDown,
				Evidence: []string{cmp.Or(out[name], "left the sweep")},
			})
		}
		doc.Suspects = append(doc.Suspects, portSuspects(diagnoses, node)...)
	}
	for _, d := range diagnoses {
		for _, f := range d.cuts {
			doc.Suspects = append(doc.Suspects, d.suspect(f.kind, f))
		}
		doc.Suspects = append(doc.Suspects, d.linkSuspects()...)
	}
}

func (d *diagnosis) suspect(kind string, f finding) result.Suspect {
	suspect := result.Suspect{Kind: kind, Symptom: symptoms[f.symptom], Undecided: f.undecided, Evidence: f.evidence}
	suspect.Nodes = d.sweep.names(f.nodes)
	if f.group != nil {
		suspect.Switch = f.group.name
	}
	if len(d.sweep.rails) > 1 {
		suspect.Device = d.rail.label
	}
	return suspect
}

// portSuspects blames the node's bad devices, or the node if it has no other.
func portSuspects(diagnoses []*diagnosis, node int) []result.Suspect {
	var devices []result.Suspect
	whole := finding{nodes: []int{node}, symptom: result.LinkUntested}
	for _, d := range diagnoses {
		for _, f := range d.ports {
			if f.nodes[0] != node {
				continue
			}
			devices = append(devices, d.suspect(result.KindDevice, f))
			whole.symptom = worst(whole.symptom, f.symptom)
			for _, line := range f.evidence {
				whole.evidence = append(whole.evidence, d.prefix()+line)
			}
		}
	}
	if len(devices) == 0 || len(devices) < len(diagnoses) {
		return devices
	}
	suspect := diagnoses[0].suspect(result.KindNode, whole)
	suspect.Device = ""
	return []result.Suspect{suspect}
}

// prefix names the rail, where there are several.
func (d *diagnosis) prefix() string {
	if len(d.sweep.rails) > 1 {
		return d.rail.label + ": "
	}
	return ""
}

// linkSuspects makes one suspect of all that is wrong between two nodes.
func (d *diagnosis) linkSuspects() []result.Suspect {
	var merged []finding
	for _, f := range slices.Concat(d.links, d.groups) {
		i := slices.IndexFunc(merged, f.sameNodes)
		if i < 0 {
			merged = append(merged, f)
			continue
		}
		m := &merged[i]
		m.symptom, m.undecided, m.oneWay = worst(m.symptom, f.symptom), m.undecided && f.undecided, false
		m.evidence = append(m.evidence, f.evidence...)
	}
	var suspects []result.Suspect
	for _, f := range merged {
		suspect := d.suspect(result.KindLink, f)
		suspect.OneWay = f.oneWay
		suspects = append(suspects, suspect)
	}
	return suspects
}

func (f finding) sameNodes(other finding) bool {
	return slices.Equal(slices.Sorted(slices.Values(f.nodes)), slices.Sorted(slices.Values(other.nodes)))
}

// notes tells of what was seen on the rail but is not blamed.
func (d *diagnosis) notes(absent []bool) []string {
	var recovered, corrupt, notes []string
	for _, g := range d.graphs {
		for l, h := range g.histories {
			switch {
			case h.failures > 0 && g.state(l) == result.LinkOK:
				recovered = append(recovered, d.sweep.arrow(l))
			case h.corruptions > 0 && (d.next != nil || absent[l.from] || absent[l.to]):
				corrupt = append(corrupt, d.sweep.arrow(l))
			}
		}
	}
	for _, remark := range d.remarks {
		notes = append(notes, d.prefix()+remark)
	}
	return slices.Concat(d.note("data was corrupted", corrupt), d.note("in doubt, but not yet retested", d.open),
		d.note("failed, then passed a retest", recovered), notes)
}

// note is one line, or none without names.
func (d *diagnosis) note(what string, names []string) []string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) == 0 {
		return nil
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], fmt.Sprintf("and %d more", len(names)-mostNamed))
	}
	return []string{d.prefix() + what + ": " + strings.Join(names, ", ")}
}

// warnings tells what the sweep could not judge.
func (d *diagnosis) warnings() []string {
	warnings := d.note("the nodes were too busy to clear or blame these links, which read badly", d.unsure)
	p, read, bound := d.rail.bandwidth, 0, 0
	p.eachLink(func(l link) {
		read++
		if p.at(l).bound {
			bound++
		}
	})
	if bound > 0 {
		warnings = append(warnings, fmt.Sprintf("%sprocessors limited the bandwidth of %d of %s, which may be faster or slower than their like above that",
			d.prefix(), bound, text.Plural(read, "link")))
	}
	if strays := d.rail.tree.strays; d.rail.tree.known() || len(d.sweep.cfg.Topology) > 0 {
		warnings = append(warnings, d.note("the topology has no switch for", d.sweep.names(strays))...)
	}
	return warnings
}

func (s *Sweep) names(nodes []int) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = s.nodes[node]
	}
	return names
}

// drawnGroups lists the switches, or else the groups that the readings showed.
func (d *diagnosis) drawnGroups() []result.Group {
	var groups []result.Group
	for _, g := range d.rail.tree.groups {
		groups = append(groups, result.Group{Switch: g.name, Nodes: d.sweep.names(g.nodes)})
	}
	if groups != nil {
		return groups
	}
	for _, f := range d.cuts {
		groups = append(groups, result.Group{Nodes: d.sweep.names(f.nodes)})
	}
	for _, c := range d.contention {
		if !slices.ContainsFunc(groups, func(g result.Group) bool { return slices.Contains(g.Nodes, c.Nodes[0]) }) {
			groups = append(groups, c.Group)
		}
	}
	return groups
}

func (d *diagnosis) matrix(g *graph) result.Matrix {
	m := result.Matrix{
		Device: d.rail.label, Measure: g.measure, Median: rounded(g.norm.median), Limit: rounded(g.norm.limit), Groups: d.drawnGroups(),
		Bound: g.boundRows(),
	}
	states := make([]byte, g.nodes)
	for from := range g.nodes {
		values := make([]float32, g.nodes)
		for to := range g.nodes {
			l := link{from, to}
			c := g.at(l)
			states[to], values[to] = byte(g.reading(l)), float32(rounded(float64(c.value)))
			if c.retested && c.loaded > 0 {
				m.Loaded = append(m.Loaded, result.Reading{From: from, To: to, Value: float32(rounded(float64(c.loaded)))})
			}
		}
		m.States, m.Values = append(m.States, string(states)), append(m.Values, values)
	}
	return m
}

// boundRows marks the bandwidths that processors limited, and is nil without any.
func (p *plane) boundRows() []string {
	if p.measure != work.Bandwidth {
		return nil
	}
	rows, found := make([]string, p.nodes), false
	for from := range rows {
		row := []byte(strings.Repeat(".", p.nodes))
		for to := range row {
			if p.at(link{from, to}).bound {
				row[to], found = byte(result.LinkBound), true
			}
		}
		rows[from] = string(row)
	}
	if !found {
		return nil
	}
	return rows
}

// rounded keeps four digits, which is more than a reading is good for.
func rounded(value float64) float64 {
	if value == 0 {
		return 0
	}
	places := 3 - int(math.Floor(math.Log10(value)))
	if places < 0 {
		return math.Round(value/math.Pow10(-places)) * math.Pow10(-places)
	}
	return math.Round(value*math.Pow10(places)) / math.Pow10(places)
}
