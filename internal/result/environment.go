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
// runs differ. Where nodes or steps disagree, each value is followed by its own.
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
	own := make([]map[string]string, len(d.Steps))
	for i := range d.Steps {
		own[i] = d.Steps[i].usersEnv()
	}
	for _, name := range d.variables(own) {
		facts = append(facts, Fact{name, d.variable(name, own)})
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

// Changed lists the settings that fabt itself changed, as NAME=value. Those that
// only some steps had are followed by these steps.
func (d *Document) Changed() string {
	var settings stepsByValue
	var changing []*Step
	for i := range d.Steps {
		s := &d.Steps[i]
		for _, name := range slices.Sorted(maps.Keys(s.Changed)) {
			settings.add(name+"="+spell(s.Changed, name), s)
		}
		if len(s.Changed) > 0 {
			changing = append(changing, s)
		}
	}
	var places []string
	at := map[string][]string{}
	for _, setting := range settings.values {
		place := ""
		if len(settings.steps[setting]) < len(changing) {
			place = inSteps(settings.steps[setting])
		}
		if at[place] == nil {
			places = append(places, place)
		}
		at[place] = append(at[place], setting)
	}
	slices.Sort(places)
	for i, place := range places {
		places[i] = strings.Join(at[place], ", ") + place
	}
	return strings.Join(places, "; ")
}

// stepsByValue gathers steps under a value of theirs, in order of first mention.
type stepsByValue struct {
	values []string
	steps  map[string][]*Step
}

func (b *stepsByValue) add(value string, s *Step) {
	if b.steps == nil {
		b.steps = map[string][]*Step{}
	}
	if b.steps[value] == nil {
		b.values = append(b.values, value)
	}
	b.steps[value] = append(b.steps[value], s)
}

func (b *stepsByValue) String() string {
	var parts []string
	for _, value := range b.values {
		parts = append(parts, value+inSteps(b.steps[value]))
	}
	return text.Names(parts)
}

func inSteps(steps []*Step) string {
	var names []string
	seen := map[string]bool{}
	for _, s := range steps {
		if !seen[s.Name] {
			seen[s.Name], names = true, append(names, s.Name)
		}
	}
	return " (in " + text.Names(names) + ")"
}

func (d *Document) libfabric() string {
	var versions stepsByValue
	for i := range d.Steps {
		if s := &d.Steps[i]; s.Libfabric != "" {
			versions.add(s.Libfabric, s)
		}
	}
	switch {
	case len(versions.values) == 0:
		return d.acrossNodes(func(n *Node) string { return n.Libfabric })
	case len(versions.values) > max(1, len(d.Libraries)):
		return versions.String()
	}
	return text.Names(versions.values)
}

func (d *Document) library() string {
	if len(d.Libraries) > 0 {
		return strings.Join(d.Libraries, ", ")
	}
	return d.asRun(func(n *Node) string { return n.Library }, func(step int) string { return d.Steps[step].Loaded })
}

func (d *Document) variables(ofSteps []map[string]string) []string {
	all := map[string]string{}
	for i := range d.Nodes {
		maps.Copy(all, d.Nodes[i].Env)
	}
	for _, env := range ofSteps {
		maps.Copy(all, env)
	}
	return slices.Sorted(maps.Keys(all))
}

// usersEnv leaves out what fabt set. A cacheless step's zeros are its mode's, whether or not they are listed as changed.
func (s *Step) usersEnv() map[string]string {
	cacheless := s.Work != nil && s.Work.Modes.Has(work.Cacheless)
	env := maps.Clone(s.Env)
	maps.DeleteFunc(env, func(name, value string) bool {
		_, changed := s.Changed[name]
		return changed || cacheless && slices.Contains(strings.Split(value, valueSeparator), "0")
	})
	return env
}

func (d *Document) variable(name string, ofSteps []map[string]string) string {
	ofNode := func(n *Node) string { return spell(n.Env, name) }
	everywhere := len(d.Nodes) > 0 && !slices.ContainsFunc(d.Nodes, func(n Node) bool { return ofNode(&n) == "" })
	return d.asRun(ofNode, func(step int) string {
		s := &d.Steps[step]
		_, had := s.Env[name]
		// Only a step that names its library has recorded its variables.
		if !had && everywhere && s.Loaded != "" && work.IsFabricVariable(name) {
			return "not set"
		}
		return spell(ofSteps[step], name)
	})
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
func (d *Document) asRun(ofNode func(*Node) string, ofStep func(step int) string) string {
	usual := map[string]bool{"": true}
	for i := range d.Nodes {
		usual[ofNode(&d.Nodes[i])] = true
	}
	var others stepsByValue
	for i := range d.Steps {
		for value := range strings.SplitSeq(ofStep(i), valueSeparator) {
			if !usual[value] {
				others.add(value, &d.Steps[i])
			}
		}
	}
	values := d.acrossNodes(ofNode)
	if len(others.values) == 0 {
		return values
	}
	return strings.TrimPrefix(values+"; "+others.String(), "; ")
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
