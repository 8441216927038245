package conform

import (
	"slices"

	"fabt/internal/fabric"
	"fabt/internal/work/program"
)

const allClasses = program.Msg | program.Tagged | program.RMA

// discover takes a provider with every class of transfer if there is one, and
// else one with any. It also returns the classes that this one lacks.
func discover(find func(caps uint64) ([]*fabric.Info, error)) (chosen *fabric.Info, lacks uint64, err error) {
	infos, err := find(allClasses)
	if err == nil {
		return infos[0], 0, nil
	}
	for _, class := range []uint64{fabric.Tagged, fabric.Msg, fabric.RMA} {
		some, missing := find(class)
		if missing == nil && chosen == nil {
			chosen = some[0]
		}
		if missing != nil || !slices.ContainsFunc(some, func(i *fabric.Info) bool { return i.Provider == chosen.Provider }) {
			lacks |= class
		}
	}
	if chosen == nil {
		return nil, 0, err
	}
	return chosen, lacks, nil
}
