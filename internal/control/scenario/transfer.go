package scenario

import (
	"cmp"
	"slices"
	"time"

	"fabt/internal/result"
	"fabt/internal/work"
)

// transfer moves a workload from each client to the server.
type transfer struct{ Setting }

func (s transfer) Roles(nodes []string) []work.Role { return s.star(nodes[0], s.clients(nodes)) }

func (transfer) Advance(_ time.Time, tasks []TaskView) []Action { return startAll(tasks) }

func (transfer) Judge(tasks []result.Task) []result.Finding {
	return judge(tasks, func(tasks []result.Task) *result.Finding {
		return cmp.Or(sameProvider(tasks), allArrived(tasks))
	}, succeeded, movedBytes)
}

// allArrived checks the senders' accounts against the receivers', and against what was asked.
func allArrived(tasks []result.Task) *result.Finding {
	var asked, sent, received int64
	for i := range tasks {
		if t := &tasks[i]; t.Role.Program == work.Get {
			received += t.Outcome.Bytes
		} else {
			sent += t.Outcome.Bytes
			if t.Role.Spec.CutAfter > 0 && slices.Contains(t.Outcome.Stats.Notes, result.CutShort) {
				asked += t.Outcome.Bytes
			} else {
				asked += t.Role.Spec.Bytes * int64(max(t.Role.Spec.Sessions, 1))
			}
		}
	}
	switch {
	case sent != received:
		return failure(result.Corrupt, "the clients sent %d bytes, but fabtget received %d", sent, received)
	case sent < asked:
		return failure(result.Corrupt, "%d bytes moved where %d were asked for", sent, asked)
	}
	return nil
}
