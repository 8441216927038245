package result

import (
	"maps"
	"slices"
)

// Counters tells by how much an adapter's counters rose, under the kernel's names.
// Those that stood still are left out. They count all the node's traffic, not only ours.
type Counters struct {
	// Loss has packets that were dropped or sent again.
	Loss map[string]int64 `json:"loss,omitempty"`
	// Errors has faults of the link and of PCIe.
	Errors map[string]int64 `json:"errors,omitempty"`
	// Congestion has waits, notices and full queues, which a healthy fabric has under load.
	Congestion map[string]int64 `json:"congestion,omitempty"`
	// Sent counts the packets that the adapter sent meanwhile, where it says.
	Sent int64 `json:"packets_sent,omitempty"`
}

// Moved reports whether any counter but Sent rose.
func (c *Counters) Moved() bool { return len(c.Loss)+len(c.Errors)+len(c.Congestion) > 0 }

// All puts every counter but Sent in one map.
func (c *Counters) All() map[string]int64 {
	all := map[string]int64{}
	maps.Copy(all, c.Loss)
	maps.Copy(all, c.Errors)
	maps.Copy(all, c.Congestion)
	return all
}

// Rise tells by how much one counter rose.
func (c *Counters) Rise(name string) int64 { return c.Loss[name] + c.Errors[name] + c.Congestion[name] }

// Add adds the rises of another stretch of time.
func (c *Counters) Add(more Counters) { c.merge(more, func(a, b int64) int64 { return a + b }) }

func (c *Counters) merge(more Counters, combine func(a, b int64) int64) {
	into := func(own, more map[string]int64) map[string]int64 {
		if own == nil {
			return maps.Clone(more)
		}
		for name, rise := range more {
			own[name] = combine(own[name], rise)
		}
		return own
	}
	c.Loss, c.Errors, c.Congestion = into(c.Loss, more.Loss), into(c.Errors, more.Errors), into(c.Congestion, more.Congestion)
	c.Sent = combine(c.Sent, more.Sent)
}

// AdapterCounters are the counters of one adapter of one node.
type AdapterCounters struct {
	Node    string `json:"node"`
	Adapter string `json:"adapter"`
	Counters
}

// AddCounters adds more to a list that has each adapter once.
func AddCounters(list, more []AdapterCounters) []AdapterCounters {
	for _, m := range more {
		at := slices.IndexFunc(list, func(c AdapterCounters) bool { return c.Node == m.Node && c.Adapter == m.Adapter })
		if at < 0 {
			at, list = len(list), append(list, AdapterCounters{Node: m.Node, Adapter: m.Adapter})
		}
		list[at].Add(m.Counters)
	}
	return list
}

// countersOf lists the adapters on which something moved. Tasks that share one
// have seen the same rise, so the largest stands for them all.
func countersOf(tasks []Task) []AdapterCounters {
	var list []AdapterCounters
	index := map[[2]string]int{}
	for i := range tasks {
		t := &tasks[i]
		if !t.Counters.Moved() {
			continue
		}
		key := [2]string{t.Role.Node, t.Adapter}
		if _, listed := index[key]; !listed {
			index[key], list = len(list), append(list, AdapterCounters{Node: t.Role.Node, Adapter: t.Adapter})
		}
		list[index[key]].merge(t.Counters, func(a, b int64) int64 { return max(a, b) })
	}
	return list
}
