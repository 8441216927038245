//go:build !faults

package transfer

import "fabt/internal/fabric"

// plant is where a build with the tag "faults" goes wrong on purpose. In this
// build its methods compile to nothing.
type plant struct{}

func (*plant) open() {}

func (*plant) fill(*pool, *buffer) bool { return false }

func (*plant) operation(*session, *queue, *fabric.Op) {}

func (*plant) completions(_ *session, all []fabric.Completion) []fabric.Completion { return all }

func (*plant) leak() {}

func openDomain(info *fabric.Info) (*fabric.Domain, error) { return fabric.Open(info) }

func withhold(_ uint64, infos []*fabric.Info, err error) ([]*fabric.Info, error) { return infos, err }
