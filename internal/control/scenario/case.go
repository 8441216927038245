package scenario

import (
	"time"

	"fabt/internal/result"
	"fabt/internal/work"
)

// conformanceCase has the two programs play a case, which they judge themselves.
type conformanceCase struct{ Setting }

func (s conformanceCase) Roles(nodes []string) []work.Role { return s.star(nodes[0], s.clients(nodes)) }

func (conformanceCase) Advance(_ time.Time, tasks []TaskView) []Action { return startAll(tasks) }

func (conformanceCase) Judge(tasks []result.Task) []result.Finding {
	return judge(tasks, sameProvider, succeeded)
}
