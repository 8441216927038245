package result

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fabt/internal/text"
	"fabt/internal/work"
)

// Fact is one named thing about where a run took place.
type Fact struct{ Name, Value string }

// Environment says what ran, and on what: the facts that may explain why two
// runs differ. Where nodes disagree, each value is followed by its nodes.
func (d *Document) Environment() []Fact {
	facts := []Fact{
		{"suite", d.Suite},
		{"fabt", d.Fabt},
		{"provider", d.acrossSteps(func(s *Step) string { return s.Provider })},
		{"device", d.acrossSteps(func(s *Step) string { return s.Device })},
		{"libfabric", d.libfabric()},
		{"library", d.library()},
		{"hosts", text.Names(d.Hosts())},
		{"kernel", d.acrossNodes(func(n *Node) string { return n.Kernel })},
	}
	for _, name := range d.variables() {
		facts = append(facts, Fact{name, d.asRun(
			func(n *Node) string { return spell(n.Env, name) },
			func(s *Step) string { return spell(s.ownEnv(), name) })})
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Value == "" })
}

// Hosts lists the nodes' names.
func (d *Document) Hosts() []string {
	names := make([]string, len(d.Nodes))
	for i := range d.Nodes {
		names[i] = d.Nodes[i].Name
	}
	return names
}

func (d *Document) libfabric() string {
	if versions := d.acrossSteps(func(s *Step) string { return s.Libfabric }); versions != "" {
		return versions
	}
	return d.acrossNodes(func(n *Node) string { return n.Libfabric })
}

func (d *Document) library() string {
	if len(d.Libraries) > 0 {
		return strings.Join(d.Libraries, ", ")
	}
	return d.asRun(func(n *Node) string { return n.Library }, func(s *Step) string { return s.Loaded })
}

func (d *Document) variables() []string {
	all := map[string]string{}
	for i := range d.Nodes {
		maps.Copy(all, d.Nodes[i].Env)
	}
	for i := range d.Steps {
		maps.Copy(all, d.Steps[i].ownEnv())
	}
	return slices.Sorted(maps.Keys(all))
}

// ownEnv is empty for a cacheless step, whose mode sets variables and already says so.
func (s *Step) ownEnv() map[string]string {
	if s.Work != nil && s.Work.Modes.Has(work.Cacheless) {
		return nil
	}
	return s.Env
}

// spell tells an empty value from none.
func spell(env map[string]string, name string) string {
	value, set := env[name]
	if set && value == "" {
		return `""`
	}
	return value
}

// asRun gives the nodes' values, then any other that a step had: a suite may set
// a variable, and a resumed run may find its nodes changed.
func (d *Document) asRun(ofNode func(*Node) string, ofStep func(*Step) string) string {
	seen := map[string]bool{"": true}
	for i := range d.Nodes {
		seen[ofNode(&d.Nodes[i])] = true
	}
	var others []string
	for i := range d.Steps {
		for value := range strings.SplitSeq(ofStep(&d.Steps[i]), valueSeparator) {
			if !seen[value] {
				seen[value], others = true, append(others, value)
			}
		}
	}
	values := d.acrossNodes(ofNode)
	if len(others) == 0 {
		return values
	}
	return strings.TrimPrefix(values+"; "+text.Names(others)+" (in some steps)", "; ")
}

func (d *Document) acrossSteps(value func(*Step) string) string {
	var values []string
	seen := map[string]bool{"": true}
	for i := range d.Steps {
		if v := value(&d.Steps[i]); !seen[v] {
			seen[v] = true
			values = append(values, v)
		}
	}
	return text.Names(values)
}

func (d *Document) acrossNodes(value func(*Node) string) string {
	nodes := map[string][]string{}
	for i := range d.Nodes {
		v := value(&d.Nodes[i])
		nodes[v] = append(nodes[v], d.Nodes[i].Name)
	}
	values := slices.Sorted(maps.Keys(nodes))
	if len(values) == 1 {
		return values[0]
	}
	var parts []string
	for _, v := range values {
		if v != "" {
			parts = append(parts, fmt.Sprintf("%s (on %s)", v, text.Names(nodes[v])))
		}
	}
	return text.Names(parts)
}
