//go:build slow

package providers

import (
	"os/exec"
	"path/filepath"
	"testing"

	"fabt/test/transfer/rig"
)

// isolated makes a command that sees only a network of its own, and that loads the full library.
func isolated(t *testing.T, provider string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "./veth.sh", args...)
	cmd.Env = append(cmd.Environ(), "LD_LIBRARY_PATH="+rig.PeerDir(t, "FABT_FULL_LIBFABRIC"), "FI_PROVIDER="+provider)
	return cmd
}

func TestPsm3FailsOnlyByItsKnownBugs(t *testing.T) {
	for _, suite := range []string{"classic", "sessions", "perf", "faults"} {
		t.Run(suite, func(t *testing.T) {
			out, err := isolated(t, "psm3", filepath.Join(rig.PeerDir(t, "FABT_BIN"), "fabtrun"), "--provider", "psm3", "--suite", suite,
				"--libfabric", rig.PeerDir(t, "FABT_FULL_LIBFABRIC"), "--expect", "known", "--strict", "--dir", t.TempDir()).CombinedOutput()
			if err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func TestPsm3sBugsShowWithoutFabt(t *testing.T) {
	mustReproduce(t, "psm3", "gathered_write_misplaced", "read_of_absent_peer_blocks", "late_read_has_holes", "close_with_request_arriving",
		"write_beside_registration")
}

// mustReproduce checks that each reproducer fails on that provider, and passes on tcp.
func mustReproduce(t *testing.T, faulty string, names ...string) {
	t.Helper()
	rig.PeerDir(t, "FABT_FULL_LIBFABRIC")
	program := filepath.Join(t.TempDir(), "reproduce")
	const build = `${CC:-cc} -Wall -o "$0" ../reproducers/*.c $(pkg-config --cflags --libs libfabric) -lpthread`
	if out, err := rig.Command(t, nil, "sh", "-c", build, program).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	const cannotRun = 2
	for _, name := range names {
		for provider, shows := range map[string]bool{faulty: true, "tcp": false} {
			cmd := isolated(t, provider, program, provider, name)
			out, err := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() == cannotRun || (err != nil) != shows {
				t.Errorf("%s on %s: %v\n%s", name, provider, err, out)
			}
		}
	}
}
