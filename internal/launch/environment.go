package launch

import (
	"slices"
	"strings"
)

// SecretVariable may hold the secret of a TCP rendezvous.
const SecretVariable = "FABTSUITE_SECRET"

// settingPrefixes selects what must reach an agent even when its launcher passes no
// environment: the settings of libfabric, the loader and the libraries under the providers.
var settingPrefixes = []string{
	"FI_", "OFI_", "PATH=", "LD_LIBRARY_PATH=", "LD_PRELOAD=",
	"CXI_", "EFA_", "HFI_", "IBV_", "MLX5_", "PSM2_", "PSM3_", "RDMAV_", "UCX_",
}

// without returns env less the named variables.
func without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

func settings(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return !slices.ContainsFunc(settingPrefixes, func(p string) bool { return strings.HasPrefix(entry, p) })
	})
}
