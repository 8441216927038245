package sweep

import (
	"slices"
	"strings"
	"testing"
)

func (f *fabric) known() cluster {
	return cluster{nodes: f.nodes(), fabric: f, cfg: Config{Topology: f.topology()}, noise: 0.01, hiccups: 0.02, misses: 0.3}
}

func (r record) says(text string) bool {
	for _, s := range r.doc.Suspects {
		if slices.ContainsFunc(s.Evidence, func(line string) bool { return strings.Contains(line, text) }) {
			return true
		}
	}
	return false
}

func TestOneCableOfAnUplinkBlamesNoNode(t *testing.T) {
	for _, f := range []fabric{{leaves: 3, perLeaf: 3}, {leaves: 6, perLeaf: 4}, {leaves: 4, perLeaf: 4, perPod: 2}} {
		for routing, takes := range map[string]func(Test, int) bool{
			"by destination": func(t Test, _ int) bool { return t.Server%f.perLeaf == 1 },
			"by hash":        func(t Test, _ int) bool { return (t.Client+t.Server+t.Client*t.Server/3)%2 == 0 },
		} {
			for symptom, e := range map[string]effect{"slow": 0.4, "down": dead} {
				t.Run(routing+" "+symptom, func(t *testing.T) {
					c := f.known()
					c.faults = []fault{f.badUplink("leaf1", e).only(takes)}
					c.always(t, f.spell("uplink", "leaf1", true, symptom))
				})
			}
		}
	}
}

func TestBadRoutesBetweenTwoSwitchesNameBoth(t *testing.T) {
	f := fabric{leaves: 5, perLeaf: 4}
	c, far := f.known(), f.members("leaf0")
	c.faults = []fault{f.badUplink("leaf3", 0.4).only(func(t Test, _ int) bool { return far[t.Client] || far[t.Server] })}
	c.always(t, f.spell("uplink", "leaf3", true, "slow"))
	if r := c.sweep(t, 1); !r.says("all of them lead to leaf0") {
		t.Errorf("the suspects are %+v", r.doc.Suspects)
	}
}

// Its good readings on its own switch are older than its fault.
func TestANodeThatSlowsLateIsNotAcquitted(t *testing.T) {
	f := fabric{leaves: 3, perLeaf: 3}
	c := f.known()
	c.faults = []fault{badNode(4, 0.5).only(func(_ Test, round int) bool { return round >= 6 })}
	c.always(t, "node n4 slow")
}

func TestANodeThatMayBeItsSwitchSaysSo(t *testing.T) {
	f := fabric{leaves: 3, perLeaf: 4}
	c := f.known()
	c.nodes, c.faults = 9, []fault{f.badUplink("leaf2", 0.5)}
	if r := c.sweep(t, 1); !r.says("no good node on leaf2 was swept") {
		t.Errorf("alone on its switch: %+v", r.doc.Suspects)
	}
	c.faults = []fault{badNode(0, 0.5), badNode(1, 0.5)}
	if r := c.sweep(t, 1); r.says("the fault may be") {
		t.Errorf("beside good nodes: %+v", r.doc.Suspects)
	}
	c.cfg.Topology = nil
	if r := c.sweep(t, 1); !r.says("2 nodes are slow, and if they share a switch") {
		t.Errorf("without a topology: %+v", r.doc.Suspects)
	}
}
