package scenario

import (
	"cmp"
	"slices"
	"time"

	"fabt/internal/result"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// churnTail is how long the late clients run beside the others.
const churnTail = 200 * time.Millisecond

// service has clients call on one server. Under churn they stream, while one
// process of them is killed and another joins late, and are then told to leave.
type service struct{ Setting }

// victim is the index of the task to kill, just before the late one, or -1.
func (s service) victim(tasks int) int {
	if s.Churn == suite.Die || s.Churn == suite.Return {
		return tasks - 2
	}
	return -1
}

func (s service) Roles(nodes []string) []work.Role {
	clients := s.clients(nodes)
	if s.Churn == "" {
		return s.star(nodes[0], clients)
	}
	clients = append(clients, clients[0])
	total := len(clients) * cmp.Or(s.Spec.Sessions, 1)
	if s.Churn != suite.Join {
		clients = append(clients, clients[0])
	}
	roles := s.streaming(s.star(nodes[0], clients))
	roles[0].Spec.Modes &^= work.Cancel // the server ends when its clients have left
	for i := range roles {
		roles[i].Total = total
	}
	if late := &roles[len(roles)-1].Spec; s.Churn == suite.Return {
		late.Returning, late.Seed = true, roles[s.victim(len(roles))].Spec.Seed
	}
	return roles
}

func (s service) Advance(_ time.Time, tasks []TaskView) []Action {
	early, victim := tasks[:len(tasks)-1], s.victim(len(tasks))
	switch {
	case s.Churn == "":
		return startAll(tasks)
	case !flowing(early[1:]):
		return startAll(early)
	case victim >= 0 && !tasks[victim].Ended:
		return []Action{{Verb: Signal, Task: victim, Signal: result.Kill, After: faultDelay}}
	case !flowing(tasks[1:]):
		return startAll(tasks)
	}
	var actions []Action
	for i := 1; i < len(tasks); i++ {
		if i != victim {
			actions = append(actions, Action{Verb: Signal, Task: i, Signal: result.Interrupt, After: churnTail})
		}
	}
	return actions
}

func (s service) Judge(tasks []result.Task) []result.Finding {
	victim := s.victim(len(tasks))
	return judge(tasks, s.audit, func(t *result.Task) *result.Finding {
		switch cause := t.Outcome.Cause; {
		case victim >= 0 && t == &tasks[victim] && t.Signalled && cause != result.NodeLost && cause != result.Corrupt:
			return nil
		case s.Churn != "" && t.Role.Program == work.Put:
			return cmp.Or(succeeded(t), wasSignalled(t), movedBytes(t))
		}
		return cmp.Or(succeeded(t), movedBytes(t))
	})
}

// audit checks the server's account against the clients', and against what befell them.
func (s service) audit(tasks []result.Task) *result.Finding {
	var killed, returned int
	if victim := s.victim(len(tasks)); victim >= 0 {
		killed, tasks = cmp.Or(s.Spec.Sessions, 1), slices.Delete(slices.Clone(tasks), victim, victim+1)
	}
	if s.Churn == suite.Return {
		returned = killed
	}
	var replies int64
	for i := range tasks[1:] {
		replies += tasks[1+i].Outcome.Stats.Service.Requests
	}
	switch served := &tasks[0].Outcome.Stats.Service; {
	case served.Lost != killed:
		return failure(result.PeerLost, "fabtget lost %d clients where %d were killed", served.Lost, killed)
	case served.Returned != returned:
		return failure(result.Violation, "fabtget saw %d clients return under their names where %d did", served.Returned, returned)
	case served.Requests-served.LostRequests != replies:
		return failure(result.Violation, "fabtget answered %d requests of the clients that lived, but they had %d replies", served.Requests-served.LostRequests, replies)
	}
	return sameProvider(tasks)
}
