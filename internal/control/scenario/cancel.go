package scenario

import (
	"time"

	"fabt/internal/result"
	"fabt/internal/work"
)

// cancel interrupts every process while data flows, and each must end cleanly.
type cancel struct{ Setting }

func (s cancel) Roles(nodes []string) []work.Role {
	return s.streaming(s.star(nodes[0], s.clients(nodes)))
}

func (s cancel) Advance(_ time.Time, tasks []TaskView) []Action {
	if !flowing(tasks) {
		return startAll(tasks)
	}
	return interruptAll(tasks, s.CancelAfter)
}

func interruptAll(tasks []TaskView, after time.Duration) []Action {
	var actions []Action
	for i := range tasks {
		actions = append(actions, Action{Verb: Signal, Task: i, Signal: result.Interrupt, After: after})
	}
	return actions
}

func (cancel) Judge(tasks []result.Task) []result.Finding {
	return judge(tasks, sameProvider, succeeded, wasSignalled, movedBytes)
}

// streaming has the roles move data until they are signalled.
func (s Setting) streaming(roles []work.Role) []work.Role {
	for i := range roles {
		role := &roles[i]
		role.Spec.Modes, role.Barrier = role.Spec.Modes|work.Cancel, false
		if role.Program == work.Put {
			// Left alone, fabtput would give up before a late signal.
			role.Spec.Duration = s.CancelAfter + s.noticeLimit() + 2*s.Join
		}
	}
	return roles
}
