package sweep

import (
	"cmp"
	"slices"
)

// group is the nodes below one switch.
type group struct {
	// name is empty for the root above several top switches, and for an inferred group.
	name     string
	nodes    []int
	parent   *group
	children []*group
	depth    int
}

// tree is a rail's switches. Of several with the same nodes below, it keeps the lowest.
type tree struct {
	root *group
	// groups lists all but the root, each before those below it.
	groups []*group
	// leaf has each node's own switch, and strays those that the topology lacks.
	leaf   []*group
	strays []int
	// rank puts the nodes in the order of their switches.
	rank []int
}

// newTree takes each node's switches, from the top down.
func newTree(paths [][]string) *tree {
	t := &tree{root: &group{}, leaf: make([]*group, len(paths)), rank: make([]int, len(paths))}
	for node, path := range paths {
		t.root.add(node, path)
		if len(path) == 0 {
			t.strays = append(t.strays, node)
		}
	}
	t.settle(t.root)
	var order []int
	for _, g := range append(slices.Clone(t.groups), t.root) {
		for _, node := range g.nodes {
			if t.leaf[node] == g {
				t.rank[node], order = len(order), append(order, node)
			}
		}
	}
	return t
}

func (g *group) add(node int, path []string) {
	g.nodes = append(g.nodes, node)
	if len(path) == 0 {
		return
	}
	at := slices.IndexFunc(g.children, func(child *group) bool { return child.name == path[0] })
	if at < 0 {
		at, g.children = len(g.children), append(g.children, &group{name: path[0]})
	}
	g.children[at].add(node, path[1:])
}

func (t *tree) settle(g *group) {
	for len(g.children) == 1 && len(g.children[0].nodes) == len(g.nodes) {
		g.name, g.children = g.children[0].name, g.children[0].children
	}
	for _, node := range g.nodes {
		t.leaf[node] = g
	}
	for _, child := range g.children {
		child.parent, child.depth = g, g.depth+1
		t.groups = append(t.groups, child)
		t.settle(child)
	}
}

func (t *tree) known() bool { return len(t.groups) > 0 }

func common(a, b *group) *group {
	for a != b {
		if a.depth < b.depth {
			a, b = b, a
		}
		a = a.parent
	}
	return a
}

// above is the lowest switch that has all the nodes below it.
func (t *tree) above(nodes []int) *group {
	g := t.leaf[nodes[0]]
	for _, node := range nodes {
		g = common(g, t.leaf[node])
	}
	return g
}

// hops counts the links between switches on the way.
func (t *tree) hops(l link) int {
	a, b := t.leaf[l.from], t.leaf[l.to]
	return a.depth + b.depth - 2*common(a, b).depth
}

func (t *tree) mostHops() int {
	return 2 * slices.MaxFunc(t.groups, func(a, b *group) int { return cmp.Compare(a.depth, b.depth) }).depth
}

func (g *group) has(node int) bool {
	_, found := slices.BinarySearch(g.nodes, node)
	return found
}
