package scenario

import (
	"fmt"

	"fabt/internal/work"
)

// pairs has every second node send to the one before it, all from one barrier.
type pairs struct{ transfer }

func (s pairs) Roles(nodes []string) []work.Role {
	if len(nodes) == 1 {
		return s.transfer.Roles(nodes)
	}
	var roles []work.Role
	for i := 0; i+1 < len(nodes); i += 2 {
		pair := s.star(nodes[i], nodes[i+1:i+2])
		server, client := &pair[0], &pair[1]
		server.Name, client.Name = fmt.Sprint("server", i/2+1), fmt.Sprint("client", i/2+1)
		client.Peer, client.Barrier, client.Spec.Seed = server.Name, true, s.payloadSeed(i+1)
		roles = append(roles, pair...)
	}
	return roles
}
