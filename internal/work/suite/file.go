package suite

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"fabt/internal/text"
	"fabt/internal/text/yamlfile"
	"fabt/internal/work"
)

const (
	// fileFormat is the version of suite files that this build reads and prints.
	fileFormat = 1
	// maxSteps bounds a file's steps once its matrices are expanded.
	maxSteps = 100_000
	// maxExpansion bounds the text of those steps, with its variables filled in.
	// Each value counts for valueCost more than its length.
	maxExpansion = 128 << 20
	valueCost    = 16
)

// fileReader turns one file into steps.
type fileReader struct {
	*yamlfile.File
	vars     map[string]value
	defaults map[string]*yaml.Node
	steps    []Step
	// sources has the node behind each step, and behind its needs, for errors.
	sources, needs []*yaml.Node
	index          map[string]int
	expansion      int
}

func readFile(path string, overrides map[string]string) (*Suite, error) {
	file, err := yamlfile.Load(path)
	if err != nil {
		return nil, err
	}
	r := &fileReader{File: file, vars: map[string]value{}, index: map[string]int{}}
	if err := r.CheckFormat(fileFormat); err != nil {
		return nil, err
	}
	top, err := r.Fields(r.Root, "format", "name", "vars", "defaults", "steps")
	if err != nil {
		return nil, err
	}
	suite := &Suite{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	if top["name"] != nil {
		if suite.Name, err = r.Text(top["name"]); err != nil {
			return nil, err
		}
	}
	if err := r.readVars(top["vars"], overrides); err != nil {
		return nil, err
	}
	if r.defaults, err = r.Fields(top["defaults"], append(fieldKeys(), "env")...); err != nil {
		return nil, err
	}
	if err := r.readSteps(top["steps"]); err != nil {
		return nil, err
	}
	suite.Steps, suite.vars = r.steps, slices.Collect(maps.Keys(r.vars))
	return suite, r.resolveNeeds()
}

func fieldKeys() []string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	return keys
}

func (r *fileReader) readVars(node *yaml.Node, overrides map[string]string) error {
	entries, err := r.Entries(node)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		v, err := r.value(entry.Value, r.vars)
		if err != nil {
			return err
		}
		if s, overridden := overrides[entry.Key.Value]; overridden && v.isList {
			v.items = strings.Split(s, ",")
		} else if overridden {
			v.items = []string{s}
		}
		r.vars[entry.Key.Value] = v
	}
	return nil
}

func (r *fileReader) readSteps(node *yaml.Node) error {
	if node == nil || node.Kind != yaml.SequenceNode || len(node.Content) == 0 {
		return r.Errorf(firstOf(node, r.Root), `a suite needs "steps", a list like: - name: my/step`)
	}
	for _, item := range r.Items(node) {
		keys, err := r.Fields(item, append(fieldKeys(), "name", "env", "matrix", "program")...)
		if err != nil {
			return err
		}
		if keys["name"] == nil {
			return r.Errorf(item, "the step needs a name")
		}
		axes, err := r.readMatrix(item, keys)
		if err != nil {
			return err
		}
		for point := range combinations(axes) {
			if err := r.addStep(item, keys, axes, point); err != nil {
				return err
			}
		}
	}
	return nil
}

func firstOf(nodes ...*yaml.Node) *yaml.Node {
	return nodes[slices.IndexFunc(nodes, func(node *yaml.Node) bool { return node != nil })]
}

// addStep makes the step at one point of a matrix.
func (r *fileReader) addStep(item *yaml.Node, keys map[string]*yaml.Node, axes []axis, point []value) error {
	if err := r.expand(item, len(r.vars)*valueCost); err != nil {
		return err
	}
	scope, chosen := maps.Clone(r.vars), map[string]value{}
	for i, a := range axes {
		scope[a.key], chosen[a.key] = point[i], point[i]
	}
	name, err := r.stepName(keys["name"], scope, axes, point)
	if err != nil {
		return err
	}
	if err := r.expand(item, len(name)); err != nil {
		return err
	}
	step := Step{Name: name}
	for _, f := range fields {
		if err := r.setField(&step, &f, chosen, keys, scope); err != nil {
			return err
		}
	}
	for _, node := range []*yaml.Node{r.defaults["env"], keys["env"]} {
		if err := r.setEnv(&step, node, scope); err != nil {
			return err
		}
	}
	if err := r.setProgram(&step, keys["program"], scope); err != nil {
		return err
	}
	// The run's provider would override the variable, and stand in for the one that it names.
	if name := step.Env["FI_PROVIDER"]; !strings.ContainsAny(name, ",^") {
		step.Provider = cmp.Or(step.Provider, name)
	}
	if err := step.complete(); err != nil {
		return r.Errorf(item, "step %s: %v", name, err)
	}
	if other, taken := r.index[name]; taken {
		return r.Errorf(keys["name"], "the name %q is taken by the step at line %d", name, r.sources[other].Line)
	}
	r.index[name] = len(r.steps)
	r.steps, r.sources, r.needs = append(r.steps, step), append(r.sources, item), append(r.needs, firstOf(keys["needs"], item))
	return nil
}

// stepName adds to the name the value of each axis that it does not mention.
func (r *fileReader) stepName(node *yaml.Node, scope map[string]value, axes []axis, point []value) (string, error) {
	name, err := r.text(node, scope)
	if err == nil && strings.TrimSpace(name) == "" {
		err = r.Errorf(node, "the step needs a name")
	}
	for i, a := range axes {
		if !mentions(node, a.key) {
			name += "/" + point[i].String()
		}
	}
	return name, err
}

// setField takes a key from the step, else from the matrix, else from the defaults.
// A step has a key of its matrix only to build on it, as in "size: ${size}k".
func (r *fileReader) setField(step *Step, f *field, chosen map[string]value, keys map[string]*yaml.Node, scope map[string]value) error {
	v, inMatrix := chosen[f.key]
	if !inMatrix || keys[f.key] != nil {
		if keys[f.key] == nil && r.defaults[f.key] == nil {
			return nil
		}
		var err error
		if v, err = r.value(firstOf(keys[f.key], r.defaults[f.key]), scope); err != nil {
			return err
		}
	}
	bound := f.bind(step)
	if v.isList && !bound.IsList {
		return r.Errorf(v.node, "%s takes one value; for a step with each, put the list under matrix", f.key)
	}
	for _, text := range v.items {
		if err := r.expand(v.node, len(text)+valueCost); err != nil {
			return err
		}
		if err := bound.Set(strings.TrimSpace(text)); err != nil {
			return r.Errorf(v.node, "%s: %v", f.key, err)
		}
	}
	return nil
}

func (r *fileReader) setEnv(step *Step, node *yaml.Node, scope map[string]value) error {
	entries, err := r.Entries(node)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Key.Value
		if !work.IsFabricVariable(name) {
			return r.Errorf(entry.Key, "a step may set only variables that start with %s, not %q", strings.Join(work.VariablePrefixes, ", "), name)
		}
		if err := r.expand(entry.Key, len(name)+valueCost); err != nil {
			return err
		}
		if step.Env == nil {
			step.Env = map[string]string{}
		}
		if step.Env[name], err = r.text(entry.Value, scope); err != nil {
			return err
		}
	}
	return nil
}

// expand counts more bytes of the expanded suite.
func (r *fileReader) expand(node *yaml.Node, bytes int) error {
	r.expansion += bytes
	if r.expansion > maxExpansion {
		return r.Errorf(node, "with its matrices and variables expanded, the suite is larger than the limit of %s", text.FormatSize(maxExpansion))
	}
	return nil
}
