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
	const up = "ip link set lo up && "
	for name, c := range map[string]struct {
		setUp, provider string
		status          int
		text            string
	}{
		"only IPv6":        {up + "ip addr del 127.0.0.1/8 dev lo", "tcp", 0, "1 succeeded"},
		"down, on tcp":     {"true", "tcp", 2, `device "lo" is down`},
		"down, on shm":     {"true", "shm", 2, `device "lo" is down`},
		"a small /dev/shm": {up + "mount -t tmpfs -o size=64k shm /dev/shm", "shm", 2, "enlarge /dev/shm"},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := rig.Command(t, append([]string{"TMPDIR=" + t.TempDir()}, quick...), "unshare", append(unshare, "sh", "-c", c.setUp+` && exec "$@"`, "sh",
				filepath.Join(bin, "fabtrun"), "--provider", c.provider, "--bytes", "4k", "--only", "get/default")...)
			out, _ := cmd.CombinedOutput() // the status is checked below
			if cmd.ProcessState.ExitCode() != c.status || !strings.Contains(string(out), c.text) {
				t.Errorf("%v:\n%s", cmd.ProcessState, out)
			}
		})
	}
}
