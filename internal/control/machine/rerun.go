package machine

import (
	"fmt"
	"slices"
	"strconv"

	"fabt/internal/text"
)

// Named lists the steps with the given name or number: one for each variant.
func (s *State) Named(name string) ([]int, error) {
	var ids []int
	var names []string
	for _, st := range s.allSteps() {
		names = append(names, st.Name)
		if st.Name == name || strconv.Itoa(st.id) == name {
			ids = append(ids, st.id)
		}
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("the run has no step %q%s", name, text.Suggest(name, names))
	}
	return ids, nil
}

// From lists the step with the given name or number, and all that follow it.
func (s *State) From(name string) ([]int, error) {
	named, err := s.Named(name)
	if err != nil {
		return nil, err
	}
	var ids []int
	for id := named[0]; s.step(id) != nil; id++ {
		ids = append(ids, id)
	}
	return ids, nil
}

// withDependants adds every step that needs one of the given, however indirectly.
func (s *State) withDependants(ids []int) []int {
	dependants := map[int][]int{}
	for _, st := range s.steps {
		for _, need := range st.needs {
			dependants[need.id] = append(dependants[need.id], st.id)
		}
	}
	var all []int
	seen := map[int]bool{}
	for todo := slices.Clone(ids); len(todo) > 0; todo = todo[1:] {
		if id := todo[0]; !seen[id] {
			seen[id], all = true, append(all, id)
			todo = append(todo, dependants[id]...)
		}
	}
	slices.Sort(all)
	return all
}
