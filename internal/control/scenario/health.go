package scenario

import "fabt/internal/work"

// health is a transfer in which the first node issues the operations. With a
// partner it so sends in a write, and receives in a read.
type health struct{ transfer }

func (s health) Roles(nodes []string) []work.Role {
	node, partner := nodes[0], nodes[len(nodes)-1]
	if s.Spec.Op == work.Read {
		return s.star(node, s.clients([]string{node, partner}))
	}
	return s.star(partner, s.clients([]string{partner, node}))
}
