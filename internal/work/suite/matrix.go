package suite

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"fabt/internal/text"

	"go.yaml.in/yaml/v3"
)

// value is a text or a list of them, with its variables filled in.
type value struct {
	node   *yaml.Node
	items  []string
	isList bool
}

// String spells a list as the classic suite spells a set of modes.
func (v value) String() string {
	if len(v.items) == 0 {
		return "default"
	}
	return strings.Join(v.items, ",")
}

// maxValue bounds a value, which variables could otherwise double at every line.
const maxValue = 4096

var reference = regexp.MustCompile(`\$\{([^{}]*)\}`)

func mentions(node *yaml.Node, name string) bool {
	return strings.Contains(node.Value, "${"+name+"}") ||
		slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return mentions(child, name) })
}

// text reads one value and fills in its variables.
func (r *fileReader) text(node *yaml.Node, scope map[string]value) (string, error) {
	typed, err := r.Text(node)
	length := len(typed)
	filled := reference.ReplaceAllStringFunc(typed, func(match string) string {
		name := match[2 : len(match)-1]
		v, known := scope[name]
		if !known && err == nil {
			err = r.Errorf(node, "there is no variable %q%s", name, text.Suggest(name, slices.Sorted(maps.Keys(scope))))
		}
		if length > len(typed)+maxValue {
			return match // it is too long already
		}
		s := v.String()
		length += len(s)
		return s
	})
	if err == nil && (len(filled) > maxValue || length > len(typed)+maxValue) {
		err = r.Errorf(node, "the value is longer than %d bytes", maxValue)
	}
	return filled, cmp.Or(err, r.expand(node, length+valueCost))
}

// value also reads a list, or a variable that holds one.
func (r *fileReader) value(node *yaml.Node, scope map[string]value) (value, error) {
	if m := reference.FindStringSubmatch(node.Value); m != nil && m[0] == node.Value && scope[m[1]].isList {
		return value{node, scope[m[1]].items, true}, nil
	}
	v := value{node: node, isList: node.Kind == yaml.SequenceNode}
	for _, item := range r.Items(node) {
		text, err := r.text(item, scope)
		if err != nil {
			return v, err
		}
		v.items = append(v.items, text)
	}
	return v, nil
}

// axis is one key of a matrix.
type axis struct {
	key    string
	values []value
}

// readMatrix checks the size of a matrix before anything is expanded.
func (r *fileReader) readMatrix(item *yaml.Node, keys map[string]*yaml.Node) ([]axis, error) {
	entries, err := r.Entries(keys["matrix"])
	if err != nil {
		return nil, err
	}
	var axes []axis
	steps := 1
	for _, entry := range entries {
		a := axis{key: entry.Key.Value}
		switch isField := slices.Contains(fieldKeys(), a.key); {
		case isField && keys[a.key] != nil && !mentions(keys[a.key], a.key):
			return nil, r.Errorf(entry.Key, "%s is both in the matrix and in the step", a.key)
		case !isField && !mentions(item, a.key):
			return nil, r.Errorf(entry.Key, "%q is not a key of a step, and ${%s} is not used%s", a.key, a.key, text.Suggest(a.key, fieldKeys()))
		}
		if a.values, err = r.axisValues(entry.Value); err != nil {
			return nil, err
		}
		if len(a.values) == 0 {
			return nil, r.Errorf(entry.Key, "%s has no values", a.key)
		}
		axes, steps = append(axes, a), min(steps*len(a.values), maxSteps+1)
	}
	if len(r.steps)+steps > maxSteps {
		return nil, r.Errorf(item, "the suite comes to more than %d steps", maxSteps)
	}
	return axes, nil
}

func (r *fileReader) axisValues(node *yaml.Node) ([]value, error) {
	var values []value
	for _, item := range r.Items(node) {
		v, err := r.value(item, r.vars)
		if err != nil {
			return nil, err
		}
		if item != node || !v.isList {
			values = append(values, v)
			continue
		}
		for _, text := range v.items { // a variable stands for the whole list
			values = append(values, value{node: node, items: []string{text}})
		}
	}
	return values, nil
}

// combinations yields every point of a matrix; the last axis turns fastest.
func combinations(axes []axis) iter.Seq[[]value] {
	return func(yield func([]value) bool) {
		if len(axes) == 0 {
			yield(nil)
			return
		}
		for start := range combinations(axes[:len(axes)-1]) {
			for _, last := range axes[len(axes)-1].values {
				if !yield(append(slices.Clip(start), last)) {
					return
				}
			}
		}
	}
}
