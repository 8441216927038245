//go:build !faults

package service

import "fabt/internal/fabric"

// These are where a build with the tag "faults" goes wrong on purpose.

func plantedFill(h *header, b []byte) { h.fill(bulkData, b) }

func plantMessage(_ *header, _ part, message []byte) []byte { return message }

func plantOperation(*poller, *slot) (skipped bool) { return false }

func plantReply(*poller, *slot) (skipped bool) { return false }

func plantCompletions(_ *poller, all []fabric.Completion) []fabric.Completion { return all }

func plantHoard(int) {}

func plantLeak() {}

func openDomain(info *fabric.Info) (*fabric.Domain, error) { return fabric.Open(info) }
