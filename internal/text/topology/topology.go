// Package topology owns the descriptions of a cluster's switches: Slurm's two
// files, a task's address in a job, and Slingshot's addresses.
package topology

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fabt/internal/text"
	"fabt/internal/text/hostlist"
)

// The limits of a file.
const (
	maxSize     = 1 << 20
	maxSwitches = 20_000
	// maxNames bounds the nodes and switches that all its lists name together.
	maxNames = 1_000_000
	// MaxLevels bounds the switches from the top one down to a node.
	MaxLevels = 16
)

// Leaf is a switch that nodes are attached to. A journal stores it.
type Leaf struct {
	// Path names the switches from the top down to this one.
	Path []string `json:"path"`
	// Nodes is a host list.
	Nodes string `json:"nodes"`
}

// definition is one switch or block, as a file gives it.
type definition struct {
	line                  int
	name, nodes, children string
}

// yamlStart is the first line of a topology.yaml that is no comment.
var yamlStart = regexp.MustCompile(`^(\s*#.*\n|\s*\n)*\s*(---|- |-\r?\n|\[|%YAML|\w+:)`)

// Load reads a topology.conf or a topology.yaml.
func Load(path string) ([]Leaf, error) {
	data, err := text.ReadFile(path, maxSize)
	if err != nil {
		return nil, err
	}
	parse := parseConf
	if ending := strings.ToLower(filepath.Ext(path)); ending == ".yaml" || ending == ".yml" || yamlStart.Match(data) {
		parse = parseYAML
	}
	definitions, err := parse(path, data)
	if err != nil {
		return nil, err
	}
	if len(definitions) > maxSwitches {
		return nil, fmt.Errorf("%s has %d switches, and the limit is %d", path, len(definitions), maxSwitches)
	}
	return link(path, definitions)
}

// linker joins a file's switches into a tree.
type linker struct {
	lines   map[string]int
	parents map[string]string
	names   int
}

// link gives a switch that hangs from several, as in a fat tree, to the first of them.
func link(file string, definitions []definition) ([]Leaf, error) {
	k := linker{lines: map[string]int{}, parents: map[string]string{}}
	var leaves []Leaf
	addLeaf := func(d definition) error {
		path, err := k.path(d.name)
		if err != nil || d.nodes == "" {
			return err
		}
		nodes, err := k.expand(d.nodes)
		leaves = append(leaves, Leaf{path, hostlist.Compress(nodes)})
		return err
	}
	for _, pass := range []func(definition) error{k.define, k.adopt, addLeaf} {
		for _, d := range definitions {
			if err := pass(d); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", file, d.line, err)
			}
		}
	}
	if len(leaves) == 0 {
		return nil, fmt.Errorf("%s puts no node on any switch", file)
	}
	return leaves, nil
}

func (k *linker) define(d definition) error {
	if hostlist.Check(d.name) != nil {
		return fmt.Errorf("%.80q is not a switch's name", d.name)
	}
	if first := k.lines[d.name]; first != 0 {
		return fmt.Errorf("%s is defined twice, first at line %d", d.name, first)
	}
	k.lines[d.name] = d.line
	return nil
}

func (k *linker) adopt(d definition) error {
	if d.children == "" {
		return nil
	}
	children, err := k.expand(d.children)
	for _, child := range children {
		if k.lines[child] == 0 {
			return fmt.Errorf("%s has the switch %s below it, which is not defined", d.name, child)
		}
		if k.parents[child] == "" {
			k.parents[child] = d.name
		}
	}
	return err
}

func (k *linker) expand(list string) ([]string, error) {
	names, err := hostlist.Parse(list)
	k.names += len(names)
	if k.names > maxNames {
		return nil, fmt.Errorf("the lists name more than %d nodes and switches, which is the limit", maxNames)
	}
	return names, err
}

func (k *linker) path(name string) ([]string, error) {
	var path []string
	for ; name != ""; name = k.parents[name] {
		if slices.Contains(path, name) {
			return nil, errors.New(name + " is below itself")
		}
		if len(path) == MaxLevels {
			return nil, fmt.Errorf("%s has more than %d levels of switches, which is the limit", path[0], MaxLevels)
		}
		path = append(path, name)
	}
	slices.Reverse(path)
	return path, nil
}

// Paths gives each node's switches, or nil for one that no leaf has. A node on
// several leaves belongs to the first. A short name matches a full one.
func Paths(leaves []Leaf, nodes []string) [][]string {
	byShort := map[string][]int{}
	for i, node := range nodes {
		key := strings.ToLower(hostlist.Short(node))
		byShort[key] = append(byShort[key], i)
	}
	paths := make([][]string, len(nodes))
	for _, leaf := range leaves {
		names, _ := hostlist.Parse(leaf.Nodes) // Load has checked it
		for _, name := range names {
			for _, i := range byShort[strings.ToLower(hostlist.Short(name))] {
				if paths[i] == nil && hostlist.Index([]string{name}, nodes[i]) == 0 {
					paths[i] = leaf.Path
				}
			}
		}
	}
	return paths
}
