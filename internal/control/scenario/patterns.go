package scenario

// mostFlows bounds an all-to-all, since each flow is a process. It is whole up to 64 nodes.
const mostFlows = 4096

// incast has every other node send to the first.
func incast(nodes int) []flow {
	var flows []flow
	for from := 1; from < nodes; from++ {
		flows = append(flows, flow{from: from})
	}
	return flows
}

// shift has every node send to the one that is so many places on. Each sends once and receives once.
func shift(nodes, by int) []flow {
	flows := make([]flow, nodes)
	for from := range flows {
		flows[from] = flow{from: from, to: (from + by) % nodes}
	}
	return flows
}

// bisection has the two halves of the nodes send to each other.
func bisection(nodes int) []flow { return shift(nodes, nodes/2) }

// allToAll has every node send to every other, or to as many as mostFlows allows, near and far alike.
func allToAll(nodes int) []flow {
	peers := min(nodes-1, max(mostFlows/nodes, 1))
	var flows []flow
	for i := range peers {
		flows = append(flows, shift(nodes, (i+1)*nodes/(peers+1))...)
	}
	return flows
}

// allAdapters is a bisection on every rail.
func (s Setting) allAdapters(nodes int) []flow {
	var flows []flow
	for _, rail := range s.Rails {
		for _, f := range bisection(nodes) {
			flows = append(flows, flow{f.from, f.to, rail})
		}
	}
	return flows
}
