package sweep

import "fabt/internal/result"

// zones has, for each node, the blamed uplink that it is behind. The zero zone is none.
type zones []zone

type zone struct {
	number  int
	symptom result.LinkState
}

func newZones(nodes int) zones { return make(zones, nodes) }

func (z zones) add(nodes []int, symptom result.LinkState) {
	number := 0
	for _, known := range z {
		number = max(number, known.number)
	}
	for _, node := range nodes {
		z[node] = zone{number + 1, worst(symptom, z[node].symptom)}
	}
}

// addAround keeps apart the zones that the nodes are in already.
func (z zones) addAround(nodes []int, symptom result.LinkState) {
	parts := map[int][]int{}
	for _, node := range nodes {
		parts[z[node].number] = append(parts[z[node].number], node)
	}
	for _, part := range parts {
		z.add(part, symptom)
	}
}

// across is the worst that the uplinks on a link's way do to it.
func (z zones) across(l link) result.LinkState {
	if z[l.from].number == z[l.to].number {
		return result.LinkOK
	}
	return worst(z[l.from].symptom, z[l.to].symptom)
}

// explain reports whether those uplinks account for the link's state. A slow one
// overflows, so it also loses packets, and a lossy one also fails tests.
func (z zones) explain(l link, state result.LinkState) bool {
	across := z.across(l)
	if across == result.LinkOK {
		return false
	}
	return gradual(state) || state == across || state == result.LinkDown && across != result.LinkSlow
}
