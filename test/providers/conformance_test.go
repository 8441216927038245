//go:build slow

package providers

import (
	"path/filepath"
	"testing"

	"fabt/test/transfer/rig"
)

// firstGroups are those whose failures on every one of these providers are known.
var firstGroups = []string{"option", "address", "endpoint", "completion", "truncate", "cancel", "exhaust", "recover", "wait", "vector", "register"}

func TestConformanceFailsOnlyByKnownBugs(t *testing.T) {
	for name, c := range map[string]struct {
		provider    string
		env, groups []string
	}{
		"psm3":    {"psm3", nil, firstGroups}, // each fi_close lingers for a second, so this takes a quarter of an hour
		"ucx-tcp": {"ucx", []string{"FI_UCX_DEVICES=lo", "UCX_TLS=tcp"}, firstGroups},
		"ucx-sm":  {"ucx", []string{"FI_UCX_DEVICES=lo", "UCX_TLS=sm,self"}, nil},
		"lnx":     {"lnx", []string{"FI_LNX_PROV_LINKS=shm+tcp;ofi_rxm:lo"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			args := []string{
				filepath.Join(rig.PeerDir(t, "FABT_BIN"), "fabtrun"), "--provider", c.provider, "--suite", "conformance", "--stall-timeout", "5s",
				"--libfabric", rig.PeerDir(t, "FABT_FULL_LIBFABRIC"), "--expect", "known", "--dir", t.TempDir(),
			}
			for _, group := range c.groups {
				args = append(args, "--only", group+"/*")
			}
			cmd := isolated(t, c.provider, args...)
			cmd.Env = append(cmd.Env, c.env...)
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
