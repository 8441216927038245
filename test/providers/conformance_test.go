//go:build slow

package providers

import (
	"path/filepath"
	"testing"

	"fabt/test/transfer/rig"
)

func TestConformanceFailsOnlyByKnownBugs(t *testing.T) {
	for name, c := range map[string]struct {
		provider string
		env      []string
	}{
		"psm3":    {"psm3", nil}, // each fi_close lingers for a second, so this takes minutes
		"ucx-tcp": {"ucx", []string{"FI_UCX_DEVICES=lo", "UCX_TLS=tcp"}},
		"ucx-sm":  {"ucx", []string{"FI_UCX_DEVICES=lo", "UCX_TLS=sm,self"}},
		"lnx":     {"lnx", []string{"FI_LNX_PROV_LINKS=shm+tcp;ofi_rxm:lo"}},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := isolated(t, c.provider, filepath.Join(rig.PeerDir(t, "FABT_BIN"), "fabtrun"), "--provider", c.provider, "--suite", "conformance",
				"--stall-timeout", "5s", "--libfabric", rig.PeerDir(t, "FABT_FULL_LIBFABRIC"), "--expect", "known", "--dir", t.TempDir())
			cmd.Env = append(cmd.Env, c.env...)
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
