package result

import (
	"cmp"
	"slices"

	"fabt/internal/work"
)

// Bound names what kept a bandwidth from being higher. It is empty where that is unknown.
type Bound string

// The bounds. A figure that the processor limited says nothing about the link.
const (
	ProcessorLimit Bound = "processor"
	LinkLimit      Bound = "link"
)

// NotTheLink is in the detail of a floor that was missed for want of a processor.
const NotTheLink = "the processor was the limit, not the link (see --sessions auto)"

const (
	// FullLink is the share of a link's speed from which it counts as full. Headers take much of the rest.
	FullLink = 0.85
	// The two sides take turns within a window, so their shares of busy time add up.
	busyAcrossNodes = 0.8
	// Within a node only a shaped device can hold them up, and then they are nearly idle.
	busyWithinNode = 0.3
)

// Placement says where a process's workers ran. Their buffers lie on the same NUMA nodes.
type Placement struct {
	// CPUs lists the processors that they were allowed, and NUMANodes where they were as they ended.
	CPUs      string `json:"cpus,omitempty"`
	NUMANodes []int  `json:"numa_nodes,omitempty"`
	By        Binder `json:"bound_by,omitempty"`
}

// Binder is who chose a Placement. It is empty where the workers were free.
type Binder string

// The binders.
const (
	ByAdapter Binder = "adapter"
	ByCaller  Binder = "caller"
)

// Trial is one try of --sessions auto.
type Trial struct {
	Sessions int `json:"sessions"`
	Depth    int `json:"depth"`
	// BytesPerSecond is zero for a trial that a resource limit refused.
	BytesPerSecond float64 `json:"bytes_per_second"`
	Limit          Bound   `json:"limit,omitempty"`
}

// judgeLimit says how much of its link a sample used, and what limited it.
func (s *Sample) judgeLimit(tasks []Task) {
	crosses := slices.ContainsFunc(tasks, func(t Task) bool { return t.Role.Node != tasks[0].Role.Node })
	if speed := linkSpeed(tasks); crosses && speed > 0 && s.Latency.RoundTrips == 0 {
		// Each direction has the link's whole speed. One that is exceeded was not the true one.
		share := 8 * cmp.Or(max(s.Put.Directions.Forward, s.Put.Directions.Reverse), s.BytesPerSecond) / speed
		if share <= 1 {
			s.LinkBitsPerSecond, s.LinkShare = speed, share
		}
	}
	enough := busyWithinNode
	if crosses {
		enough = busyAcrossNodes
	}
	get, put := &s.Get, &s.Put
	unseen := get.Background || put.Background
	noDevice := !slices.ContainsFunc(tasks, func(t Task) bool { return t.Outcome.Device != "" })
	switch {
	case s.LinkShare >= FullLink:
		s.Limit = LinkLimit
	case get.Busy+put.Busy >= enough:
		s.Limit = ProcessorLimit
	case get.Busy == 0 || put.Busy == 0: // not measured
	case !crosses && (unseen || noDevice):
		s.Limit = ProcessorLimit
	case !unseen && get.busyBeside(put)+put.busyBeside(get) < enough:
		s.Limit = LinkLimit
	}
}

// busyBeside is how busy a side may have been while its peer had a processor. To wait for one that has none shows nothing of the link.
func (s *Stats) busyBeside(peer *Stats) float64 { return s.Busy / (1 - peer.Starved) }

// linkSpeed is what the links of one server and its clients can carry between them, or zero.
func linkSpeed(tasks []Task) float64 {
	var servers []float64
	clients := map[string]float64{}
	for i := range tasks {
		switch t := &tasks[i]; {
		case t.Outcome.LinkBitsPerSecond <= 0:
			return 0
		case t.Role.Program == work.Get:
			servers = append(servers, t.Outcome.LinkBitsPerSecond)
		default:
			clients[t.Role.Node] = t.Outcome.LinkBitsPerSecond
		}
	}
	if len(servers) != 1 {
		return 0
	}
	total := 0.0
	for _, speed := range clients {
		total += speed
	}
	return min(servers[0], total)
}

// Middle is the sample whose bandwidth is the median, or nil.
func (s *Step) Middle() *Sample {
	if len(s.Samples) == 0 {
		return nil
	}
	sorted := slices.SortedStableFunc(slices.Values(s.Samples), func(a, b Sample) int { return cmp.Compare(a.BytesPerSecond, b.BytesPerSecond) })
	return &sorted[(len(sorted)-1)/2]
}
