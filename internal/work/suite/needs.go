package suite

import (
	"slices"
	"strings"
)

// maxNeeds bounds the links between a file's steps, and the work of finding them.
const maxNeeds = 1_000_000

// Prerequisites gives, for each step, the indexes of those that it needs.
func Prerequisites(steps []Step) [][]int {
	if !slices.ContainsFunc(steps, func(s Step) bool { return len(s.Needs) > 0 }) {
		return nil
	}
	index := make(map[string]int, len(steps))
	for i := range steps {
		index[steps[i].Name] = i
	}
	all := make([][]int, len(steps))
	for i := range steps {
		for _, name := range steps[i].Needs {
			if need, ok := index[name]; ok {
				all[i] = append(all[i], need)
			}
		}
	}
	return all
}

// NeedsLaterSteps reports whether a step stands before one that it needs.
func NeedsLaterSteps(steps []Step) bool {
	for i, needs := range Prerequisites(steps) {
		if len(needs) > 0 && slices.Max(needs) > i {
			return true
		}
	}
	return false
}

// resolveNeeds turns patterns into names, and refuses a cycle.
func (r *fileReader) resolveNeeds() error {
	all, found, work := &Suite{Steps: r.steps}, map[string][]int{}, 0
	for i := range r.steps {
		var names []string
		for _, pattern := range r.steps[i].Needs {
			exact, isName := r.index[pattern]
			if isName {
				found[pattern] = []int{exact}
			} else if found[pattern] == nil {
				found[pattern], work = all.matching(pattern), work+len(r.steps)/10
			}
			if len(found[pattern]) == 0 {
				return r.Errorf(r.needs[i], "needs: no step matches %q%s", pattern, all.suggest(pattern))
			}
			if work += len(found[pattern]); work > maxNeeds {
				return r.Errorf(r.needs[i], "needs: the suite has too many; the limit is %d in all", maxNeeds)
			}
			for _, need := range found[pattern] {
				if need != i || isName { // a pattern may well cover its own step
					names = append(names, r.steps[need].Name)
				}
			}
		}
		r.steps[i].Needs = names
	}
	cycle := findCycle(Prerequisites(r.steps))
	if cycle == nil {
		return nil
	}
	var names []string
	for _, i := range append(cycle, cycle[0]) {
		names = append(names, r.steps[i].Name)
	}
	return r.Errorf(r.needs[cycle[0]], "the needs go round in a cycle (%s); remove one of them", strings.Join(names, " needs "))
}

// findCycle returns steps of which each needs the next, and the last the first.
func findCycle(needs [][]int) []int {
	var path []int
	onPath, cleared := make([]bool, len(needs)), make([]bool, len(needs))
	var visit func(int) []int
	visit = func(i int) []int {
		if onPath[i] {
			return path[slices.Index(path, i):]
		}
		if cleared[i] {
			return nil
		}
		path, onPath[i] = append(path, i), true
		for _, need := range needs[i] {
			if cycle := visit(need); cycle != nil {
				return cycle
			}
		}
		path, onPath[i], cleared[i] = path[:len(path)-1], false, true
		return nil
	}
	for i := range needs {
		if cycle := visit(i); cycle != nil {
			return cycle
		}
	}
	return nil
}
