package work

import (
	"slices"
	"strings"
)

// VariablePrefixes lists the prefixes of the variables that tune libfabric and the
// libraries under it.
var VariablePrefixes = []string{"FI_", "OFI_", "CXI_", "EFA_", "HFI_", "IBV_", "MLX5_", "PSM2_", "PSM3_", "RDMAV_", "UCX_"}

// FabricVariables picks them out of an environment.
func FabricVariables(environ []string) map[string]string {
	found := map[string]string{}
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); IsFabricVariable(name) {
			found[name] = value
		}
	}
	return found
}

// IsFabricVariable reports whether a step may set the variable, and whether a
// report should record it.
func IsFabricVariable(name string) bool {
	return !strings.ContainsAny(name, "=\x00") &&
		slices.ContainsFunc(VariablePrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
