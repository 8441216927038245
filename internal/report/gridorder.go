package report

import (
	"cmp"
	"fmt"
	"slices"

	"fabt/internal/result"
	"fabt/internal/work"
)

// The views of a grid, beside the latest readings.
const (
	loadedView = "with every node busy"
	tailsView  = "slowest round trips"
)

// band is the rows, and the columns, of one switch's nodes.
type band struct {
	Name        string
	First, Size int
}

// sweepGrids lists the matrices. Of a tapered fabric it adds what the rounds read, if asked.
func sweepGrids(sweep *result.Sweep, loaded bool) []grid {
	var grids []grid
	for i := range sweep.Tails {
		grids = append(grids, orderedGrid(&sweep.Tails[i], sweep.Nodes, tailsView))
	}
	tapered := slices.ContainsFunc(sweep.Contention, func(c result.Contention) bool { return c.Taper >= result.NoticeableTaper })
	for i := range sweep.Matrices {
		m := &sweep.Matrices[i]
		grids = append(grids, orderedGrid(m, sweep.Nodes, ""))
		if loaded && tapered && m.Measure == work.Bandwidth && len(m.Loaded) > 0 {
			grids = append(grids, orderedGrid(m, sweep.Nodes, loadedView))
		}
	}
	return grids
}

// orderedGrid puts the rows and columns in the order of their switches.
func orderedGrid(m *result.Matrix, nodes []string, view string) grid {
	order, bands := bySwitch(m.Groups, nodes)
	sorted := *m
	g := grid{Matrix: &sorted, bands: bands, view: view}
	sorted.States, sorted.Values = nil, nil
	loaded := map[[2]int]float32{}
	if view == loadedView {
		for _, r := range m.Loaded {
			loaded[[2]int{r.From, r.To}] = r.Value
		}
	}
	for _, from := range order {
		states, values := make([]byte, len(order)), make([]float32, len(order))
		for column, to := range order {
			state, value := m.State(from, to), cmp.Or(loaded[[2]int{from, to}], float32(m.Value(from, to)))
			if view == loadedView && state == result.LinkOK && float64(value) < m.Limit {
				state = result.LinkShared
			}
			if state == result.LinkOK && m.IsBound(from, to) {
				state = result.LinkBound
			}
			states[column], values[column] = byte(state), value
		}
		g.nodes, sorted.States, sorted.Values = append(g.nodes, nodes[from]), append(sorted.States, string(states)), append(sorted.Values, values)
	}
	return g
}

// bySwitch sorts the nodes by their lowest group. Those without one come first, under no heading.
func bySwitch(groups []result.Group, nodes []string) (order []int, bands []band) {
	lowest := map[string]int{}
	for i, group := range groups {
		for _, name := range group.Nodes {
			lowest[name] = i + 1
		}
	}
	for node := range nodes {
		order = append(order, node)
	}
	slices.SortStableFunc(order, func(a, b int) int { return lowest[nodes[a]] - lowest[nodes[b]] })
	last := 0
	for row, node := range order {
		if group := lowest[nodes[node]]; group != last {
			last, bands = group, append(bands, band{Name: cmp.Or(groups[group-1].Switch, fmt.Sprint("group ", len(bands)+1)), First: row})
		}
		if last > 0 {
			bands[len(bands)-1].Size++
		}
	}
	return order, bands
}
