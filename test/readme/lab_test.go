//go:build cluster

package readme

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fabt/test/lab"
)

func TestInTheLab(t *testing.T) {
	const nodes = 8
	l := lab.Up(t, lab.Options{Nodes: nodes, Slurm: true, SSH: true})
	for node := 1; node <= nodes; node++ {
		l.Shape(fmt.Sprint("n", node), "eth0", 100)
	}
	l.Shape("n5", "eth0", 30)
	checkout, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range inCheckout {
		r := l.Run("head", slices.Concat(toolchain(t), e.env(), []string{"sh", "-c", `cd "$0" && ` + e.line, checkout})...)
		e.check(t, checkout, r.Status, r.Stdout+r.Stderr)
	}

	l.Env = append(l.Env, "PATH="+l.Must("head", "printenv", "HOME")+"/.local/bin:/usr/sbin:/usr/bin:/sbin:/bin")
	l.Must("head", "cp", "-r", filepath.Join(checkout, "batch"), ".")
	linkLibraries(t, l.Export, l.Must("head", "fabtrun", "doctor", "--provider", "tcp"))
	for _, e := range inLab {
		r := l.Run("head", append(e.env(), "sh", "-c", e.line)...)
		status, output := r.Status, r.Stdout+r.Stderr
		id, submitted := strings.CutPrefix(strings.TrimSpace(r.Stdout), "Submitted batch job ")
		if submitted {
			status, output = awaitJob(t, l, id)
		}
		e.check(t, l.Export, status, output)
	}
}

// toolchain lets a host, which has no network and a home of its own, build as this process would.
func toolchain(t *testing.T) []string {
	t.Helper()
	names := []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	env := []string{"PATH=" + os.Getenv("PATH")}
	for i, value := range strings.Split(string(values), "\n")[:len(names)] {
		env = append(env, names[i]+"="+value)
	}
	return env
}

// awaitJob returns a job's exit status and output.
func awaitJob(t *testing.T, l *lab.Lab, id string) (int, string) {
	t.Helper()
	ended := regexp.MustCompile(`(?s)JobState=(?:COMPLETED|FAILED) .* ExitCode=(\d+):0`)
	var match []string
	l.Await("the end of job "+id, 4*time.Minute, func() bool {
		match = ended.FindStringSubmatch(l.Must("head", "scontrol", "show", "job", id))
		return match != nil
	})
	status, _ := strconv.Atoi(match[1]) // it is all digits
	return status, l.ReadFile("slurm-" + id + ".out")
}
