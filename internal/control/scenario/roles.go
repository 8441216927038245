package scenario

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"fabt/internal/work"
)

// clients lists the node of each fabtput. The first node serves, and alone it plays both parts.
func (s Setting) clients(nodes []string) []string {
	processes := cmp.Or(s.Processes, 1)
	if len(nodes) == 1 {
		return slices.Repeat(nodes, processes*cmp.Or(s.Clients, s.LocalClients, 1))
	}
	var clients []string
	for _, node := range nodes[1:] {
		clients = append(clients, slices.Repeat([]string{node}, processes)...)
	}
	return clients
}

// star is one fabtget, followed by a fabtput on each of the clients' nodes.
func (s Setting) star(server string, clients []string) []work.Role {
	total := len(clients) * cmp.Or(s.Spec.Sessions, 1)
	roles := append(make([]work.Role, 0, 1+len(clients)), work.Role{
		Name: "server", Node: server, Program: work.Get, Timed: s.Side == work.Get,
		Spec: s.Spec.TakenBy(work.Get),
	})
	for i, node := range clients {
		role := work.Role{
			Name: fmt.Sprint("client", i+1), Node: node, Program: work.Put, Peer: "server", Spec: s.Spec,
			Timed: s.Side != work.Get, Barrier: len(clients) > 1 && s.Measure != "",
		}
		role.Spec.Sessions, role.Spec.Seed = 0, s.payloadSeed(len(roles))
		if total > 1 {
			role.Spec.Sessions = total / len(clients)
		}
		roles = append(roles, role)
	}
	for i := range roles {
		role := &roles[i]
		role.Total, role.Spec.Modes = total, 0
		if s.Side == "" || s.Side == role.Program {
			role.Spec.Modes, role.Env = s.Spec.Modes, s.Env
		}
	}
	return roles
}

// payloadSeed differs for every step and process, so that bytes from another cannot verify.
func (s Setting) payloadSeed(role int) uint64 {
	digest := sha256.Sum256(fmt.Append(nil, s.Seed, " ", s.Name, " ", role))
	return binary.LittleEndian.Uint64(digest[:])
}

// startAll starts each task as soon as it can, and opens the barrier when all have reached it.
func startAll(tasks []TaskView) []Action {
	var actions []Action
	open := !slices.ContainsFunc(tasks, func(t TaskView) bool { return t.Role.Barrier && !t.Ready })
	for i, t := range tasks {
		switch {
		case t.CanStart && !t.Started:
			actions = append(actions, Action{Verb: Start, Task: i})
		case open && t.Role.Barrier:
			actions = append(actions, Action{Verb: Release, Task: i})
		}
	}
	return actions
}

// flowing reports whether every task has moved payload.
func flowing(tasks []TaskView) bool {
	return !slices.ContainsFunc(tasks, func(t TaskView) bool { return !t.Flowing })
}
