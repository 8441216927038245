package sweep

import (
	"fmt"
	"slices"
	"strings"

	"fabt/internal/text/topology"
)

// fabric is a synthetic tree of switches, whose uplinks flows share equally.
type fabric struct {
	// perLeaf nodes are on each leaf. With perPod leaves under each pod, there are three levels.
	leaves, perLeaf, perPod int
	// taper is that of the leaves' uplinks, and podTaper what the pods' add.
	taper, podTaper float64
	// interleaved deals the nodes out to the leaves in turn.
	interleaved bool
	// staggered keeps flows from meeting, unless they start from a barrier.
	staggered bool
	// thin gives uplinks another capacity, in ports.
	thin map[string]float64
}

func (f *fabric) nodes() int { return f.leaves * f.perLeaf }

// path names the node's switches below the spine, from the top down.
func (f *fabric) path(node int) []string {
	leaf := node / f.perLeaf
	if f.interleaved {
		leaf = node % f.leaves
	}
	if f.perPod == 0 {
		return []string{leafNames[leaf]}
	}
	return []string{podNames[leaf/f.perPod], leafNames[leaf]}
}

var leafNames, podNames = numbered("leaf"), numbered("pod")

func numbered(prefix string) (names [64]string) {
	for i := range names {
		names[i] = fmt.Sprint(prefix, i)
	}
	return names
}

func (f *fabric) below(name string) []int {
	var nodes []int
	for node := range f.nodes() {
		if slices.Contains(f.path(node), name) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (f *fabric) topology() []topology.Leaf {
	var leaves []topology.Leaf
	for node := range f.nodes() {
		leaves = append(leaves, topology.Leaf{Path: append([]string{"spine"}, f.path(node)...), Nodes: fmt.Sprint("n", node)})
	}
	return leaves
}

func (f *fabric) capacity(name string) float64 {
	capacity := float64(f.perLeaf) / max(f.taper, 1)
	if strings.HasPrefix(name, "pod") {
		capacity *= float64(f.perPod) / max(f.podTaper, 1)
	}
	if f.thin[name] > 0 {
		return f.thin[name]
	}
	return max(capacity, 1)
}

// way is one direction of an uplink.
type way struct {
	name string
	in   bool
}

func (f *fabric) route(t Test) []way {
	var ways []way
	from, to := f.path(t.Client), f.path(t.Server)
	for i := range from {
		if from[i] != to[i] {
			ways = append(ways, way{from[i], false}, way{to[i], true})
		}
	}
	return ways
}

// shares gives each test's part of a port. A test starts once its two nodes are free.
func (f *fabric) shares(tests []Test) []float64 {
	type slot struct {
		wave int
		way
	}
	waves, free, flows := make([]int, len(tests)), map[int]int{}, map[slot]float64{}
	routes := make([][]way, len(tests))
	for i, t := range tests {
		waves[i], routes[i] = max(free[t.Client], free[t.Server]), f.route(t)
		free[t.Client], free[t.Server] = waves[i]+1, waves[i]+1
		for _, w := range routes[i] {
			if !t.Latency {
				flows[slot{waves[i], w}]++
			}
		}
	}
	shares := make([]float64, len(tests))
	for i, t := range tests {
		shares[i] = 1
		for _, w := range routes[i] {
			if t.Latency {
				shares[i] /= 1.4 // each hop adds to it
			} else if !f.staggered || t.Purpose == together {
				shares[i] = min(shares[i], f.capacity(w.name)/flows[slot{waves[i], w}])
			}
		}
	}
	return shares
}

// badUplink hits every flow across the switch's uplink.
func (f *fabric) badUplink(name string, e effect) fault {
	inside := f.members(name)
	return where(e, func(t Test) bool { return inside[t.Client] != inside[t.Server] && (e <= 0 || !t.Latency) })
}

// badSwitch hits every flow through a leaf.
func (f *fabric) badSwitch(name string, e effect) fault {
	inside := f.members(name)
	return where(e, func(t Test) bool { return (inside[t.Client] || inside[t.Server]) && (e <= 0 || !t.Latency) })
}

func (f *fabric) members(name string) []bool {
	inside := make([]bool, f.nodes())
	for _, node := range f.below(name) {
		inside[node] = true
	}
	return inside
}

// spell is how record.blame writes a suspect of the switch's nodes.
func (f *fabric) spell(kind, name string, named bool, symptom string) string {
	var names []string
	for _, node := range f.below(name) {
		names = append(names, fmt.Sprint("n", node))
	}
	if named {
		symptom = name + " " + symptom
	}
	return kind + " " + strings.Join(names, ",") + " " + symptom
}
