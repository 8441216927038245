package scenario

import (
	"cmp"
	"time"

	"fabt/internal/result"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// faultDelay lets the window fill before a fault strikes.
const faultDelay = 100 * time.Millisecond

// fault kills or freezes one process in mid-transfer. Its counterpart must notice
// the loss, lose nothing else, and release everything.
type fault struct {
	Setting
	// noticeBy is when the survivors must have ended. It is zero until the fault has struck.
	noticeBy time.Time
}

// noticeLimit is how long the survivors of a fault have to end.
func (s Setting) noticeLimit() time.Duration { return 4*s.Stall + 5*time.Second }

func (s *fault) hitsServer() bool {
	return s.Fault == suite.KillServer || s.Fault == suite.FreezeServer
}

func (s *fault) victim() int {
	if s.hitsServer() {
		return 0
	}
	return 1
}

func (s *fault) Roles(nodes []string) []work.Role {
	clients := s.clients(nodes)
	if !s.hitsServer() && len(clients) == 1 {
		clients = append(clients, clients[0]) // a bystander, to show that other sessions go on
	}
	if s.Fault == suite.RestartClient {
		clients = append(clients, clients[0]) // the victim's successor
	}
	return s.streaming(s.star(nodes[0], clients))
}

func (s *fault) Advance(now time.Time, tasks []TaskView) []Action {
	victim := s.victim()
	if s.Fault == suite.RestartClient && !tasks[victim].Ended {
		tasks = tasks[:len(tasks)-1] // the successor waits
	}
	if !flowing(tasks[1:]) {
		return startAll(tasks)
	}
	if !tasks[victim].Signalled || s.Fault == suite.RestartClient && !tasks[victim].Ended {
		signal := result.Kill
		if s.Fault == suite.FreezeClient || s.Fault == suite.FreezeServer {
			signal = result.Freeze
		}
		return []Action{{Verb: Signal, Task: victim, Signal: signal, After: faultDelay}}
	}
	return s.awaitSurvivors(now, tasks)
}

func (s *fault) awaitSurvivors(now time.Time, tasks []TaskView) []Action {
	if s.noticeBy.IsZero() {
		s.noticeBy = now.Add(s.noticeLimit())
	}
	if now.After(s.noticeBy) {
		return []Action{{Verb: Fail, Finding: failure(result.Hang, "a survivor had not ended %v after the fault", s.noticeLimit())}}
	}
	var actions []Action
	survivors := 0
	for i, t := range tasks {
		if i == s.victim() || t.Ended {
			continue
		}
		survivors++
		if !s.hitsServer() {
			// The other sessions stream on until fabtget must have noticed the loss.
			actions = append(actions, Action{Verb: Signal, Task: i, Signal: result.Interrupt, After: s.Stall * 3 / 2})
		}
	}
	if survivors == 0 {
		return []Action{{Verb: Stop, Task: s.victim()}}
	}
	return actions
}

func (s *fault) Judge(tasks []result.Task) []result.Finding {
	victim := &tasks[s.victim()]
	return judge(tasks, nil, func(t *result.Task) *result.Finding {
		switch cause := t.Outcome.Cause; {
		case cause == result.NodeLost || cause == result.Corrupt:
			return succeeded(t)
		case t == victim && t.Signalled:
			return nil
		case t != victim && victim.Signal != "" && (t.Role.Program == work.Get || s.hitsServer()):
			return s.noticedLoss(t)
		}
		return cmp.Or(succeeded(t), wasSignalled(t), movedBytes(t))
	})
}

func (s *fault) noticedLoss(t *result.Task) *result.Finding {
	own, lost := &t.Outcome, cmp.Or(s.Spec.Sessions, 1)
	switch {
	case own.Result == result.OK:
		return failure(result.Violation, "%s reported success although its peer was lost", &t.Role)
	case own.Cause != result.PeerLost:
		return succeeded(t)
	case !own.Released:
		return failure(result.Leak, "%s noticed the loss of its peer but did not release everything: %s", &t.Role, own.Detail)
	case own.Sessions.Failed != lost:
		return failure(result.PeerLost, "%s lost %d sessions where the fault took %d: %s", &t.Role, own.Sessions.Failed, lost, own.Detail)
	}
	return nil
}
