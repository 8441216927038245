package machine

import (
	"fmt"
	"slices"

	"fabt/internal/result"
)

// blame moves the blame for a wait from the task that waited to the one that it waited for.
func (x *execution) blame(f *result.Finding) {
	if f.Cause != result.Timeout && f.Cause != result.Hang && f.Cause != result.PeerLost {
		return
	}
	waiter := x.task(f.Role)
	peers := slices.DeleteFunc(slices.Clone(x.tasks), func(t *task) bool { return !t.due || t.peer != waiter })
	others := func(t *task, did func(*task) bool) bool {
		return !did(t) && slices.ContainsFunc(peers, func(o *task) bool { return o.node != t.node && did(o) })
	}
	for _, sign := range []struct {
		among []*task
		shows func(*task) bool
		what  string
	}{
		{x.tasks, (*task).frozen, "was frozen"},
		{peers, func(t *task) bool { return t.Params.Role.Barrier && others(t, (*task).ready) }, "never became ready, while other clients did"},
		{peers, func(t *task) bool { return others(t, (*task).moved) }, "moved nothing, while other clients did"},
		{peers, func(t *task) bool { return t.Interrupt == nil && others(t, (*task).succeeded) }, "did not finish, while other clients did"},
	} {
		if i := slices.IndexFunc(sign.among, sign.shows); i >= 0 {
			f.Role = sign.among[i].Params.Role.Name
			f.Detail += fmt.Sprintf("; %s %s", sign.among[i], sign.what)
			return
		}
	}
}

// frozen leaves out what the test itself froze.
func (t *task) frozen() bool {
	return t.ended() && t.status.Result.Frozen && (t.Interrupt == nil || t.Interrupt.Signal != result.Freeze)
}

func (t *task) ready() bool { return t.status.Ready }

func (t *task) moved() bool {
	return t.status.Flowing || t.ended() && t.status.Result.Outcome.Bytes > 0
}

func (t *task) succeeded() bool {
	return t.ended() && !t.status.Result.Stopped && t.status.Result.Outcome.Result == result.OK
}
