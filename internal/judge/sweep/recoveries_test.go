package sweep

import "testing"

func TestFailuresThatPassLaterBlameTheSmallestPart(t *testing.T) {
	once := func(t Test, _ int) bool { return t.Try == 0 }
	for _, f := range []fabric{{leaves: 3, perLeaf: 3}, {leaves: 4, perLeaf: 2}, {leaves: 6, perLeaf: 4}, {leaves: 4, perLeaf: 4, perPod: 2}} {
		c := f.known()
		c.faults = []fault{f.badUplink("leaf1", dead).only(once)}
		c.always(t, f.spell("uplink", "leaf1", true, "lossy"))
		c.faults = []fault{f.badSwitch("leaf1", dead).only(once)}
		c.always(t, f.spell("switch", "leaf1", true, "lossy"))
		c.faults = []fault{badNode(4, dead).only(once)}
		c.always(t, "node n4 lossy")
	}
}
