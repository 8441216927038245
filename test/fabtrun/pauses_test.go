package fabtrun

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"fabt/internal/result"
)

func stopped(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Contains(string(stat), ") T ")
}

func send(t *testing.T, sig syscall.Signal, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		if err := syscall.Kill(pid, sig); err != nil {
			t.Fatal(err)
		}
	}
}

// The pause is the experiment: longer than the node's, the step's and the run's limits allow.
func TestCtrlZCountsAgainstNobody(t *testing.T) {
	t.Parallel()
	for _, who := range []string{"server", "client"} {
		t.Run(who, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			suite := writeSuite(t, "steps: [{name: a, duration: 1, latency: true, modes: wait}]")
			both := map[string]*process{
				"server": start(t, "server", "--dir", dir, "--suite", suite, "--node-timeout", "3", "--format", "json"),
				"client": start(t, "client", "--dir", dir),
			}
			both["client"].await("waiting up to 10m0s for the server in " + dir)
			both["server"].await("parameter set a")
			both[who].signal(syscall.SIGTSTP)
			eventually(t, "the stop", func() bool { return stopped(both[who].Process.Pid) })
			time.Sleep(5 * time.Second)
			both[who].signal(syscall.SIGCONT)
			doc := both["server"].reports(0, "finished ok")
			both["client"].exits(0)
			if step := doc.Steps[0]; step.Retaken == 0 || len(step.Samples) != 1 {
				t.Errorf("the sample was not taken again: %+v", step)
			}
			if warnings := strings.Join(doc.Warnings, "\n"); !strings.Contains(warnings, "are one host") {
				t.Errorf("nothing says that the traffic crossed no network: %q", warnings)
			}
		})
	}
}

func TestAFrozenProcessIsBlamedAndNotTheOneThatWaited(t *testing.T) {
	t.Parallel()
	for i, program := range []string{"fabtget", "fabtput"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			p := start(t, "--suite", writeSuite(t, long), "--only", "long", "--stall-timeout", "1", "--step-timeout", "6", "--dir", t.TempDir(), "--format", "json")
			get, put := p.transferring()
			send(t, syscall.SIGSTOP, []int{get, put}[i])
			step := decode[result.Document](t, p.exits(1)).Steps[0]
			if step.Failure.Program != program || !strings.Contains(step.Detail, "was frozen") || step.Retaken > 0 {
				t.Errorf("the step is %+v, with %+v", step, step.Failure)
			}
		})
	}
}

func TestARestartedClientIsTakenBack(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := start(t, "client", "--dir", dir, "--name", "n2")
	server := start(t, "server", "--dir", dir, "--name", "n1", "--suite", writeSuite(t, long), "--node-timeout", "3", "--format", "json")
	server.await("parameter set long")
	first.signal(syscall.SIGKILL)
	first.exits(-1)
	second := start(t, "client", "--dir", dir, "--name", "n2")
	server.reports(1, "finished ok fail/node-lost ok")
	second.exits(1)
}
