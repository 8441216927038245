package launch

import (
	"slices"
	"strings"

	"fabt/internal/work"
)

// SecretVariable may hold the secret of a TCP rendezvous.
const SecretVariable = "FABTSUITE_SECRET"

// without returns env less the named variables.
func without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// settings selects what must reach an agent even when its launcher passes no environment.
func settings(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !work.IsFabricVariable(name) && name != "PATH" && name != "LD_LIBRARY_PATH" && name != "LD_PRELOAD"
	})
}
