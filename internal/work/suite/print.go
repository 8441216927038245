package suite

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// WriteYAML prints the suite as a file that reads back as the same steps.
func (s *Suite) WriteYAML(w io.Writer) error {
	steps := &yaml.Node{Kind: yaml.SequenceNode}
	for _, step := range s.Steps {
		steps.Content = append(steps.Content, step.node())
	}
	top := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{
		scalar("format"), scalar(strconv.Itoa(fileFormat)), scalar("name"), scalar(s.Name), scalar("steps"), steps,
	}}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(top), encoder.Close())
}

func scalar(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if node.ShortTag() == "!!null" {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func (s Step) node() *yaml.Node {
	if s.Measure == s.usualMeasure() {
		s.Measure = ""
	}
	node := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{scalar("name"), scalar(s.Name)}}
	for _, f := range fields {
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		value := f.bind(&s)
		for _, text := range value.Get() {
			list.Content = append(list.Content, scalar(text))
		}
		if len(list.Content) > 0 && value.IsList {
			node.Content = append(node.Content, scalar(f.key), list)
		} else if len(list.Content) > 0 {
			node.Content = append(node.Content, scalar(f.key), list.Content[0])
		}
	}
	env := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		env.Content = append(env.Content, scalar(name), scalar(s.Env[name]))
	}
	if len(env.Content) > 0 {
		node.Content = append(node.Content, scalar("env"), env)
	}
	return node
}
