package scenario

import (
	"fabt/internal/result"
	"fabt/internal/work"
)

// soak has sessions come and go, while both programs watch themselves for leaks.
type soak struct{ transfer }

func (s soak) Roles(nodes []string) []work.Role {
	roles := s.transfer.Roles(nodes)
	roles[1].Spec.Seed = s.Seed // fabtput prints it, and the run's --seed repeats the soak
	return roles
}

// Judge compares no byte counts, since a soak cancels some of its sessions.
func (soak) Judge(tasks []result.Task) []result.Finding {
	return judge(tasks, sameProvider, succeeded, movedBytes)
}
