package host

import "fabt/internal/work/program"

// FlagNames writes the flags of an operation or a completion as C would.
func FlagNames(flags uint64) string { return program.Flags(flags).String() }

// CapNames is FlagNames for capabilities, some of which share their bits with flags.
func CapNames(caps uint64) string { return program.Caps(caps).String() }
