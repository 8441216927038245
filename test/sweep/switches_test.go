//go:build cluster

package sweep

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fabt/internal/result"
	"fabt/internal/text/topology"
	"fabt/test/lab"
)

// view is how a fabric looks to the sweep.
type view struct {
	// named gives it the topology, and interleaved deals the nodes out to the leaves in turn.
	named, interleaved bool
}

func eachView(t *testing.T, check func(*testing.T, view)) {
	for name, v := range map[string]view{"inferred": {}, "named": {true, false}, "inferred-interleaved": {false, true}, "named-interleaved": {true, true}} {
		t.Run(name, func(t *testing.T) { check(t, v) })
	}
}

// switched is a lab whose nodes are on leaves under one spine.
type switched struct {
	site
	view
	leaves []lab.Leaf
	// flags has --topology, if the view does.
	flags string
}

// switches makes a leaf for each uplink's rate.
func (v view) switches(t *testing.T, perLeaf int, uplinks ...int) switched {
	t.Helper()
	nodes := perLeaf * len(uplinks)
	s := switched{site: site{lab.Up(t, lab.Options{Nodes: nodes, SSH: true}), t, nodes}, view: v, leaves: make([]lab.Leaf, len(uplinks))}
	for node := range nodes {
		leaf := node / perLeaf
		if v.interleaved {
			leaf = node % len(uplinks)
		}
		s.leaves[leaf].Uplink, s.leaves[leaf].Nodes = uplinks[leaf], append(s.leaves[leaf].Nodes, fmt.Sprint("n", node+1))
	}
	file := s.Leaves(rate, s.leaves...)
	if v.named {
		s.flags = "--topology " + file
	}
	return s
}

// secondUplink spells the suspect for a slow uplink of the second leaf.
func (s switched) secondUplink() string {
	name := ""
	if s.named {
		name = " leaf2"
	}
	return "uplink " + strings.Join(s.leaves[1].Nodes, ",") + name + " slow"
}

// tapers checks that the uplinks were measured, and each within the bounds.
func (s switched) tapers(doc *result.Document, least, most float64) {
	s.t.Helper()
	if len(doc.Sweep.Contention) == 0 {
		s.t.Error("no taper was measured")
	}
	for _, c := range doc.Sweep.Contention {
		s.t.Logf("%s %v: %.2f:1", c.Switch, c.Nodes, c.Taper)
		isLeaf := slices.ContainsFunc(s.leaves, func(l lab.Leaf) bool { return slices.Equal(l.Nodes, c.Nodes) })
		if !isLeaf || c.Taper < least || c.Taper > most {
			s.t.Errorf("%v has a taper of %.2f, want a leaf with %.1f to %.1f", c.Nodes, c.Taper, least, most)
		}
	}
}

func (s site) excludesNobody(report string) {
	s.t.Helper()
	if strings.Contains(report, "--exclude") {
		s.t.Errorf("nodes are to be excluded for a switch's fault:\n%s", report)
	}
}

func TestEveryLinkBetweenHalvesIsSlow(t *testing.T) {
	eachView(t, func(t *testing.T, v view) {
		s := v.switches(t, 4, 4*rate, 4*rate)
		for _, node := range slices.Concat(s.leaves[0].Nodes, s.leaves[1].Nodes) {
			s.Shape(node, "eth0", rate)
		}
		for _, a := range s.leaves[0].Nodes {
			for _, b := range s.leaves[1].Nodes {
				s.ShapeLink(a, b, "eth0", rate*4/10)
				s.ShapeLink(b, a, "eth0", rate*4/10)
			}
		}
		for _, floor := range []string{"", fmt.Sprint("--min-bandwidth ", rate*1_000_000/8*7/10)} {
			_, report := s.blames(s.sweep(s.flags, floor), s.secondUplink())
			s.excludesNobody(report)
		}
	})
}

func TestOneLeafOfThreeBehindASlowUplink(t *testing.T) {
	eachView(t, func(t *testing.T, v view) {
		s := v.switches(t, 3, 3*rate, rate*4/10, 3*rate)
		_, report := s.blames(s.sweep(s.flags), s.secondUplink())
		s.excludesNobody(report)
	})
}

func TestASharedUplinkIsMeasured(t *testing.T) {
	eachView(t, func(t *testing.T, v view) {
		s := v.switches(t, 4, rate, rate)
		doc, _ := s.blames(s.sweep(s.flags))
		s.tapers(doc, 3.2, 5)
		s.blames(s.sweep(s.flags, "--max-taper 2"), s.secondUplink())
	})
}

func TestANodeThatLosesPackets(t *testing.T) {
	eachView(t, func(t *testing.T, v view) {
		s := v.switches(t, 4, 4*rate, 4*rate)
		s.Lose("n3", "eth0", 1)
		doc, report := s.blames(s.sweep(s.flags), "node n3 lossy")
		s.says(report, "eth0 of n3: link up at 10 Gb/s", "address "+s.Must("n3", "cat", "/sys/class/net/eth0/address"), "tcp_retransmits +",
			"of 7 partners", "its partners' counters of loss rose by")
		if a := doc.Suspects[0].Adapters[0]; a.Adapter.Counters.Loss["tcp_retransmits"] == 0 || len(a.Differences) > 0 {
			t.Errorf("its adapter is %+v", a)
		}
	})
}

func TestAnUplinkAndANodeAtOnce(t *testing.T) {
	eachView(t, func(t *testing.T, v view) {
		s := v.switches(t, 3, 3*rate, rate*4/10, 3*rate)
		s.ShapePort("n1", rate/2)
		_, report := s.blames(s.sweep(s.flags), s.secondUplink(), "node n1 slow")
		s.says(report, "sbatch --exclude=n1\n")
	})
}

func TestANodeAt88Percent(t *testing.T) {
	s := view{}.switches(t, 4, 4*rate, 4*rate)
	s.ShapePort("n6", rate*88/100)
	s.Must("n6", "ip", "link", "set", "eth0", "mtu", "1496")
	_, report := s.blames(s.sweep(), "node n6 slow")
	s.says(report, "the MTU is 1496, but 1500 on 7 of 7 peers")
}

func TestTheJobTellsTheTopology(t *testing.T) {
	const conf = "SwitchName=leaf1 Nodes=n[1,4,7]\nSwitchName=leaf2 Nodes=n[2,5,8]\nSwitchName=leaf3 Nodes=n[3,6,9]\n" +
		"SwitchName=spine Switches=leaf[1-3]\n"
	s := site{lab.Up(t, lab.Options{Nodes: 9, Slurm: true, Topology: conf}), t, 9}
	s.Leaves(rate, lab.Leaf{Uplink: 3 * rate, Nodes: []string{"n1", "n4", "n7"}},
		lab.Leaf{Uplink: rate * 4 / 10, Nodes: []string{"n2", "n5", "n8"}}, lab.Leaf{Uplink: 3 * rate, Nodes: []string{"n3", "n6", "n9"}})
	job := s.Start("head", "sbatch", "--wait", "-N9", filepath.Join(lab.Root(), "batch", "fabtrun.slurm"),
		"--suite", "sweep", "--provider", "tcp", "--rounds", "auto", "--output", "run.json")
	s.blames(job, "uplink n2,n5,n8 leaf2 slow")

	// Outside a job, Slurm's own account of it serves.
	file := s.WriteFile("shown", s.Must("head", "scontrol", "show", "topology"))
	leaves, err := topology.Load(filepath.Join(s.Export, filepath.Base(file)))
	if err != nil || len(leaves) != 3 || !slices.Equal(leaves[1].Path, []string{"spine", "leaf2"}) || leaves[1].Nodes != "n[2,5,8]" {
		t.Errorf("scontrol's topology reads as %+v, %v", leaves, err)
	}
}

func TestQuickAutoRoundsFindAnUplink(t *testing.T) {
	s := view{named: true, interleaved: true}.switches(t, 3, 3*rate, rate*4/10, 3*rate)
	doc, report := s.blames(s.sweep(s.flags, "--rounds auto"), s.secondUplink())
	s.says(report, "the uplink of leaf2 (n[2,5,8]) is slow")
	if !doc.Sweep.Sampled {
		t.Error("every pair was tested")
	}
}
