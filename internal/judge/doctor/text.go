package doctor

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
)

// page collects lines, each made safe for a terminal.
type page struct{ strings.Builder }

func (p *page) line(s string) { p.WriteString(text.Line(s) + "\n") }

func (p *page) field(name, value string) {
	if value != "" {
		p.line(fmt.Sprintf("  %-14s %s", name, value))
	}
}

// WriteText writes the report for a person to read.
func (r Report) WriteText(w io.Writer) error {
	var p page
	for _, g := range r.Groups {
		p.group(g)
		p.line("")
	}
	for _, f := range r.Findings {
		where := ""
		if len(f.Nodes) > 0 {
			where = " on " + text.Names(f.Nodes)
		}
		p.line(fmt.Sprintf("%s%s: %s", f.Severity, where, f.Text))
		p.line("  remedy: " + f.Remedy)
		p.line("")
	}
	p.line(r.summary())
	_, err := io.WriteString(w, p.String())
	return err
}

func (r Report) summary() string {
	nodes := 0
	for _, g := range r.Groups {
		nodes += len(g.Nodes)
	}
	return fmt.Sprintf("%s, %s, %s of advice",
		text.Plural(nodes, "node"), text.Plural(len(r.with(Problem)), "problem"), text.Plural(len(r.with(Advice)), "piece"))
}

func (p *page) group(g Group) {
	p.line(text.Plural(len(g.Nodes), "node") + ": " + text.Names(g.Nodes))
	p.field("cannot run", g.Problem)
	if g.Kernel == "" && len(g.Probes) == 0 {
		return
	}
	p.field("kernel", g.Kernel)
	p.field("locked memory", size(g.LockedMemory))
	p.field("descriptors", count(g.Descriptors))
	for _, name := range slices.Sorted(maps.Keys(g.Env)) {
		p.field("variable", name+"="+g.Env[name])
	}
	for _, probe := range g.Probes {
		p.probe(probe)
	}
}

func (p *page) probe(probe result.Probe) {
	if probe.Library == "" {
		p.field("libfabric", "not loaded")
		return
	}
	p.field("libfabric", probe.Libfabric+", loaded from "+probe.Library)
	p.field("RDMA hardware", cmp.Or(strings.Join(probe.RDMADevices, ", "), "none"))
	for _, offer := range probe.Offers {
		p.offer(offer)
	}
	for _, refusal := range probe.Refusals {
		p.field("ruled out", refusal.Provider+": "+refusal.Reason)
	}
}

func (p *page) offer(offer result.Offer) {
	text := offer.Provider
	if offer.Device != "" {
		text += " on " + offer.Device
	}
	if offer.Software {
		text += " (software)"
	}
	text += ": every mode"
	if len(offer.Lacks) > 0 {
		text += " except"
	}
	p.field("provider", text)
	for _, mode := range slices.Sorted(maps.Keys(offer.Lacks)) {
		p.field("", "  "+mode+": "+offer.Lacks[mode])
	}
}
