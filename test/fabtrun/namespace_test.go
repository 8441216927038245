package fabtrun

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fabt/test/transfer/rig"
)

func TestOnNodesThatLackSomething(t *testing.T) {
	t.Parallel()
	unshare := []string{"--map-root-user", "--net", "--mount"}
	if out, err := exec.Command("unshare", append(unshare, "ip", "link", "set", "lo", "up")...).CombinedOutput(); err != nil {
		t.Skipf("no namespaces here: %v: %s", err, out)
	}
	const (
		up, onlyIPv6 = "ip link set lo up && ", "ip addr del 127.0.0.1/8 dev lo"
		transfer     = "--bytes 4k --only get/default --provider "
	)
	for name, c := range map[string]struct {
		setUp, flags string
		status       int
		text         string
	}{
		"only IPv6":                 {up + onlyIPv6, transfer + "tcp", 0, "1 succeeded"},
		"only IPv6, for shm's case": {up + onlyIPv6, "--suite conformance --only completion/msg/target/payload --provider shm", 0, "1 succeeded"},
		"down, on tcp":              {"true", transfer + "tcp", 2, `device "lo" is down`},
		"down, on shm":              {"true", transfer + "shm", 2, `device "lo" is down`},
		"a small /dev/shm":          {up + "mount -t tmpfs -o size=64k shm /dev/shm", transfer + "shm", 2, "enlarge /dev/shm"},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := rig.Command(t, append([]string{"TMPDIR=" + t.TempDir()}, quick...), "unshare",
				append(unshare, "sh", "-c", c.setUp+` && exec "$0" `+c.flags, filepath.Join(bin, "fabtrun"))...)
			out, _ := cmd.CombinedOutput() // the status is checked below
			if cmd.ProcessState.ExitCode() != c.status || !strings.Contains(string(out), c.text) {
				t.Errorf("%v:\n%s", cmd.ProcessState, out)
			}
		})
	}
}
