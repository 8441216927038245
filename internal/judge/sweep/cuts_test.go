package sweep

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fabt/internal/result"
)

// eachView runs a check with and without the topology, and with names in and out of order.
func eachView(t *testing.T, f fabric, check func(t *testing.T, c cluster, named bool)) {
	for view := range 4 {
		f, named := f, view&1 == 1
		f.interleaved = view&2 == 2
		c := cluster{nodes: f.nodes(), fabric: &f, noise: 0.01, hiccups: 0.02, misses: 0.3}
		if named {
			c.cfg.Topology = f.topology()
		}
		t.Run(fmt.Sprintf("%dx%d topology=%v interleaved=%v", f.leaves, f.perLeaf, named, f.interleaved), func(t *testing.T) { check(t, c, named) })
	}
}

func (c cluster) always(t *testing.T, want ...string) {
	t.Helper()
	for seed := range uint64(seeds) {
		c.sweep(t, seed).expect(t, seed, want...)
	}
}

var halves, thirds = fabric{leaves: 2, perLeaf: 4}, fabric{leaves: 3, perLeaf: 3}

func TestSlowLinksBetweenHalvesAreAnUplink(t *testing.T) {
	eachView(t, halves, func(t *testing.T, c cluster, named bool) {
		c.faults = []fault{c.fabric.badUplink("leaf1", 0.4)}
		c.always(t, c.fabric.spell("uplink", "leaf1", named, "slow"))
		c.cfg.MinBandwidth = 8e9
		c.always(t, c.fabric.spell("uplink", "leaf1", named, "slow"))
		doc := c.sweep(t, 1).doc
		if evidence := doc.Suspects[0].Evidence; !strings.Contains(evidence[len(evidence)-1], "anywhere between the two") {
			t.Errorf("the evidence is %q", evidence)
		}
		if median := doc.Sweep.Matrices[0].Median; median < 0.98e10 || median > 1.02e10 {
			t.Errorf("the good links read %g", median)
		}
	})
}

func TestEachSymptomOfAnUplink(t *testing.T) {
	eachView(t, thirds, func(t *testing.T, c cluster, named bool) {
		f := c.fabric
		for symptom, e := range map[string]effect{"slow": 0.85, "down": dead, "lossy": loses, "corrupt": corrupts} {
			c.faults = []fault{f.badUplink("leaf0", e)}
			c.always(t, f.spell("uplink", "leaf0", named, symptom))
		}
		outward := f.members("leaf0")
		c.faults = []fault{f.badUplink("leaf0", 0.5).only(func(t Test, _ int) bool { return outward[t.Client] })}
		c.always(t, f.spell("uplink", "leaf0", named, "slow"))
	})
}

func TestAnUplinkHidesNoOtherFault(t *testing.T) {
	eachView(t, fabric{leaves: 3, perLeaf: 3, thin: map[string]float64{"leaf2": 0.4}}, func(t *testing.T, c cluster, named bool) {
		uplink := c.fabric.spell("uplink", "leaf2", named, "slow")
		for _, node := range []int{0, 8} {
			c.faults = []fault{badNode(node, 0.6)}
			c.always(t, uplink, fmt.Sprintf("node n%d slow", node))
		}
		c.faults = []fault{badLink(0, 8, dead)}
		c.always(t, uplink, "link n0,n8 down")
	})
}

func TestSwitches(t *testing.T) {
	f := fabric{leaves: 3, perLeaf: 4}
	c := cluster{nodes: 12, fabric: &f, cfg: Config{Topology: f.topology()}}
	inside := f.members("leaf1")
	for _, bad := range []fault{f.badSwitch("leaf1", 0.5), where(0.5, func(t Test) bool { return inside[t.Client] && inside[t.Server] })} {
		c.faults = []fault{bad}
		c.always(t, f.spell("switch", "leaf1", true, "slow"))
	}
	c.faults = []fault{f.badUplink("leaf0", 0.5), f.badUplink("leaf1", 0.5)}
	c.always(t, "switch n0,n1,n2,n3,n4,n5,n6,n7,n8,n9,n10,n11 spine slow")
}

func TestATaperIsMeasuredAndNoSuspect(t *testing.T) {
	for _, f := range []fabric{{leaves: 2, perLeaf: 4, taper: 4}, {leaves: 2, perLeaf: 4, taper: 2}, {leaves: 2, perLeaf: 4, taper: 2, staggered: true},
		{leaves: 3, perLeaf: 3, taper: 2}} {
		eachView(t, f, func(t *testing.T, c cluster, named bool) {
			measured := 0
			for seed := range uint64(seeds) {
				r := c.sweep(t, seed)
				r.expect(t, seed)
				if slices.ContainsFunc(r.doc.Sweep.Contention, func(c result.Contention) bool { return c.Taper > 0.9*f.taper && c.Taper < 1.15*f.taper }) {
					measured++
				} else {
					t.Logf("seed %d measured %+v", seed, r.doc.Sweep.Contention)
				}
			}
			// Without a topology, the rounds may never fill an uplink of three small leaves.
			if measured < seeds && (named || f.leaves == 2) || measured < seeds/2 {
				t.Errorf("%d sweeps of %d measured the taper", measured, seeds)
			}
		})
	}
}

// On busy nodes the flows of a round seldom meet, and those that are slow may suggest other groups.
func TestGroupsThatALoadRefutesGiveWayToTheHalves(t *testing.T) {
	wrong := []bool{false, true, true, true, false, false, true, false}
	c := cluster{nodes: 8, noise: 0.01, fabric: &fabric{leaves: 2, perLeaf: 4, taper: 2, staggered: true}, faults: []fault{
		where(0.6, func(t Test) bool { return t.Purpose == first && !t.Latency && wrong[t.Client] != wrong[t.Server] }),
	}}
	for seed := range uint64(seeds) {
		r := c.sweep(t, seed)
		r.expect(t, seed)
		if got := r.doc.Sweep.Contention; len(got) != 2 || got[0].Taper < 1.9 || !slices.Equal(got[0].Nodes, []string{"n0", "n1", "n2", "n3"}) {
			t.Errorf("seed %d measured %+v", seed, got)
		}
	}
}

func TestATaperBeyondTheLimit(t *testing.T) {
	eachView(t, fabric{leaves: 2, perLeaf: 4, taper: 4}, func(t *testing.T, c cluster, named bool) {
		c.cfg.MaxTaper = 4
		c.always(t)
		c.cfg.MaxTaper = 2
		for seed := range uint64(seeds) {
			got := c.sweep(t, seed).blame()
			if len(got) != 1 || got[0] != c.fabric.spell("uplink", "leaf0", named, "slow") && got[0] != c.fabric.spell("uplink", "leaf1", named, "slow") {
				t.Fatalf("seed %d: blamed %q", seed, got)
			}
		}
	})
}

func TestAnUplinkWorseThanItsLike(t *testing.T) {
	eachView(t, fabric{leaves: 3, perLeaf: 4, thin: map[string]float64{"leaf1": 1}}, func(t *testing.T, c cluster, named bool) {
		c.always(t, c.fabric.spell("uplink", "leaf1", named, "slow"))
	})
}

func TestLoadedReadingsOutliveTheirRetests(t *testing.T) {
	m := cluster{nodes: 8, fabric: &fabric{leaves: 2, perLeaf: 4, taper: 4}}.sweep(t, 1).doc.Sweep.Matrices[0]
	if !slices.ContainsFunc(m.Loaded, func(r result.Reading) bool { return r.Value < 3e9 && m.Value(r.From, r.To) > 9e9 }) || len(m.Groups) != 2 {
		t.Errorf("loaded readings %v, groups %v", m.Loaded, m.Groups)
	}
}

func TestMoreHopsAreNoFault(t *testing.T) {
	far := func(node int) bool { return node >= 7 }
	c := cluster{nodes: 9, faults: []fault{where(0.2, func(t Test) bool { return t.Latency && far(t.Client) != far(t.Server) })}}
	c.always(t)
	if notes := c.sweep(t, 1).doc.Sweep.Notes; len(notes) != 1 || !strings.HasPrefix(notes[0], "n[7-8] are further") {
		t.Errorf("notes %q", notes)
	}
	f := fabric{leaves: 2, perLeaf: 7}
	c.cfg.Topology = f.topology()
	c.always(t)
}

// plantInFabric makes a noisy tree of about so many nodes with one fault, and says what should be blamed.
func plantInFabric(nodes int, seed uint64, auto bool) (cluster, []string) {
	random := rand.New(rand.NewPCG(seed, 3))
	f := &fabric{perLeaf: 4, taper: float64(1 + random.IntN(3)), interleaved: random.IntN(2) == 0}
	for f.perLeaf*f.perLeaf*2 < nodes {
		f.perLeaf *= 2
	}
	f.leaves = nodes / f.perLeaf
	if f.leaves >= 8 && random.IntN(2) == 0 {
		f.perPod, f.podTaper = f.leaves/4, float64(1+random.IntN(2))
	}
	c := cluster{nodes: f.nodes(), fabric: f, noise: 0.005 + 0.025*random.Float64(), hiccups: random.Float64() * min(0.05, 5/float64(nodes))}
	c.cfg.Auto, c.misses = auto, 0.1
	named := random.IntN(2) == 0
	if named {
		c.cfg.Topology = f.topology()
	}
	kind := random.IntN(4)
	e, symptom := []effect{effect(0.1 + 0.6*random.Float64()), dead, corrupts, loses}[kind], []string{"slow", "down", "corrupt", "lossy"}[kind]
	node := random.IntN(f.nodes())
	path := f.path(node)
	above, leaf := path[random.IntN(len(path))], path[len(path)-1]
	switch shape := seed % 7; {
	case shape == 0:
		return c, nil
	case shape == 1 && named:
		c.faults = []fault{f.badSwitch(leaf, e)}
		return c, []string{f.spell("switch", leaf, true, symptom)}
	case shape == 2 && named && f.capacity(leaf) >= 2 && f.perPod != 2:
		f.thin = map[string]float64{leaf: f.capacity(leaf) / 2}
		return c, []string{f.spell("uplink", leaf, true, "slow")}
	case shape == 3:
		f.thin = map[string]float64{above: 0.5}
		return c, []string{f.spell("uplink", above, named, "slow")}
	case shape == 4:
		c.faults = []fault{f.badUplink(above, e)}
		return c, []string{f.spell("uplink", above, named, symptom)}
	case shape == 5 && !auto:
		other := (node + 1 + random.IntN(f.nodes()-1)) % f.nodes()
		c.faults = []fault{badLink(node, other, dead)}
		return c, []string{fmt.Sprintf("link n%d,n%d down", min(node, other), max(node, other))}
	}
	c.faults = []fault{badNode(node, e)}
	return c, []string{fmt.Sprintf("node n%d %s", node, symptom)}
}

// checkFabrics also holds --rounds auto to autoRounds for a node or an uplink.
func checkFabrics(t *testing.T, nodes, seeds int, auto bool) {
	t.Helper()
	mostSearching, mostStages := 0, 0
	for seed := range uint64(seeds) {
		c, want := plantInFabric(nodes, seed, auto)
		r := c.sweep(t, seed)
		got := r.blame()
		late := r.early != nil && !strings.HasPrefix(strings.Join(want, ""), "switch") && !slices.Equal(record{doc: *r.early}.blame(), want)
		if !slices.Equal(got, want) || len(r.doc.Warnings) > 0 || late {
			t.Errorf("seed %d, %+v, topology %v: blamed %.300q after %d rounds, want %.300q; warnings %q",
				seed, *c.fabric, c.cfg.Topology != nil, strings.Join(got, "; "), r.searching, want, r.doc.Warnings)
		}
		mostSearching, mostStages = max(mostSearching, r.searching), max(mostStages, len(r.stages))
	}
	t.Logf("at most %d rounds, and %d stages in all", mostSearching, mostStages)
}

func TestFaultsInFabrics(t *testing.T) {
	for nodes, seeds := range map[int]int{16: 21, 32: 7} {
		t.Run(fmt.Sprint(nodes), func(t *testing.T) { checkFabrics(t, nodes, seeds, false) })
	}
	t.Run("auto", func(t *testing.T) { checkFabrics(t, 64, 21, true) })
}

func TestTapersAtTwoLevelsHideNoSlowNode(t *testing.T) {
	const seed = 20
	c, want := plantInFabric(1024, seed, true)
	c.sweep(t, seed).expect(t, seed, want...)
}

// Idle nodes set the median, and then the processors got busy.
func TestLatencyThatRisesEverywhereBlamesNobody(t *testing.T) {
	late := where(0.05, func(t Test) bool { return t.Latency }).only(func(_ Test, round int) bool { return round >= 6 })
	cluster{nodes: 8, faults: []fault{late}}.always(t)
}

func TestASlowSwitchTellsOfWorseBelowIt(t *testing.T) {
	f := fabric{leaves: 3, perLeaf: 4}
	c := f.known()
	for text, e := range map[string]effect{"with n5, transfers failed": dead, "with n5, data was corrupted": corrupts} {
		c.faults = []fault{f.badSwitch("leaf1", 0.5), badNode(5, e)}
		if r := c.sweep(t, 1); !r.says(text) {
			t.Errorf("no %q in %+v", text, r.doc.Suspects)
		}
		c.faults[1] = badNode(0, e)
		if r := c.sweep(t, 1); len(r.doc.Suspects) != 2 || r.says("may hide") {
			t.Errorf("with a bad node elsewhere: %+v", r.doc.Suspects)
		}
	}
}
