package scenario

import "fabt/internal/result"

// conformanceCase has the two programs play a case, which they judge themselves.
type conformanceCase struct{ transfer }

func (conformanceCase) Judge(tasks []result.Task) []result.Finding {
	return judge(tasks, sameProvider, succeeded)
}
