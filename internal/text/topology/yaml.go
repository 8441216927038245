package topology

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"fabt/internal/text"
	"fabt/internal/text/yamlfile"
)

// parseYAML reads the cluster's default topology, or else the first. One that has
// no switches gives way to the first that has, since the cables are there anyway.
func parseYAML(file string, data []byte) ([]definition, error) {
	f, err := yamlfile.Parse(file, data)
	if err != nil {
		return nil, err
	}
	var chosen map[string]*yaml.Node
	for _, item := range f.Items(f.Root) {
		entries, err := f.Entries(item)
		if err != nil {
			return nil, err
		}
		// Later releases of Slurm may add kinds, so unknown keys pass here.
		keys := map[string]*yaml.Node{}
		for _, entry := range entries {
			keys[entry.Key.Value] = entry.Value
		}
		if cmp.Or(keys["tree"], keys["block"]) != nil && (chosen == nil || isTrue(keys["cluster_default"]) && !isTrue(chosen["cluster_default"])) {
			chosen = keys
		}
	}
	switch {
	case chosen == nil:
		return nil, f.Errorf(f.Root, `no topology has a "tree" or a "block"; a flat one needs no --topology`)
	case chosen["tree"] != nil:
		return parseList(f, chosen["tree"], []string{"switches"}, []string{"switch", "nodes", "children"})
	}
	return parseList(f, chosen["block"], []string{"blocks", "block_sizes"}, []string{"block", "nodes"})
}

func isTrue(node *yaml.Node) bool {
	if node == nil {
		return false
	}
	on, _ := text.ParseBool(node.Value) // any other word is no
	return on
}

// parseList reads the list under the first of a topology's keys. The first of an item's keys names it.
func parseList(f *yamlfile.File, topology *yaml.Node, keys, itemKeys []string) ([]definition, error) {
	outer, err := f.Fields(topology, keys...)
	if err != nil {
		return nil, err
	}
	var definitions []definition
	for _, item := range f.Items(outer[keys[0]]) {
		fields, err := f.Fields(item, itemKeys...)
		if err != nil {
			return nil, err
		}
		name, nameErr := hostList(f, fields[itemKeys[0]])
		nodes, nodesErr := hostList(f, fields["nodes"])
		children, childrenErr := hostList(f, fields["children"])
		switch err := cmp.Or(nameErr, nodesErr, childrenErr); {
		case err != nil:
			return nil, err
		case name == "":
			return nil, f.Errorf(item, "the key %q is missing", itemKeys[0])
		case itemKeys[0] == "switch" && (nodes == "") == (children == ""):
			return nil, f.Errorf(item, `%.80s needs either "nodes" or "children"`, name)
		}
		definitions = append(definitions, definition{item.Line, name, nodes, children})
	}
	return definitions, nil
}

// hostList takes a host list, or a YAML list of them.
func hostList(f *yamlfile.File, node *yaml.Node) (string, error) {
	var parts []string
	for _, item := range f.Items(node) {
		part, err := f.Text(item)
		if err != nil {
			return "", err
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ","), nil
}
