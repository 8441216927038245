package fabtrun

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"fabt/internal/control/machine"
	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

func TestPauseResumeAndCancel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := start(t, "server", "--dir", dir, "--suite", writeSuite(t, long), "--format", "json")
	server.await("waiting for clients")
	start(t, "server", "--dir", dir).await("is live in")

	start(t, "pause", dir).exits(0)
	client := start(t, "client", "--dir", dir)
	server.await("paused")
	eventually(t, "the client", func() bool { return len(statusOf(t, dir).Nodes) == 2 })
	if status := statusOf(t, dir); status.State != result.RunPaused || status.Coordinator != result.Alive || status.Steps[0].State != result.StepQueued {
		t.Errorf("the status is %+v", status)
	}

	start(t, "resume", dir).exits(0)
	server.await("parameter set long")
	status := statusOf(t, dir)
	if running := status.Steps[1]; status.Done != 1 || running.State != result.StepRunning || running.Started.IsZero() || status.Nodes[1].State != result.Busy {
		t.Errorf("the status is %+v", status)
	}

	watch := start(t, "status", dir, "--watch")
	start(t, "cancel", dir).exits(0)
	server.reports(1, "cancelled ok fail/cancelled not-run")
	client.await("cancelled by fabtrun cancel")
	client.exits(1)
	if seen := watch.exits(0); !strings.Contains(seen, "cancelled (cancelled by fabtrun cancel)") {
		t.Errorf("--watch showed %s", seen)
	}
}

func TestAFrozenCoordinatorIsReplaced(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	frozen := start(t, "--dir", dir, "--bytes", "1k", "--only", "put/contiguous*")
	frozen.await("parameter set contiguous,reregister")
	frozen.signal(syscall.SIGSTOP)
	start(t, "resume", dir, "--format", "json").reports(0, "finished ok ok ok")
	frozen.signal(syscall.SIGCONT)
	frozen.await("another coordinator took the run directory over")
	frozen.exits(1)
	start(t, "report", dir, "--format", "json").reports(0, "finished ok ok ok")
}

// TestKillAndResume kills the coordinator at random moments. FABT_KILLS says how often.
func TestKillAndResume(t *testing.T) {
	t.Parallel()
	kills := 4
	if text := os.Getenv("FABT_KILLS"); text != "" {
		if _, err := fmt.Sscan(text, &kills); err != nil {
			t.Fatal(err)
		}
	}
	seed := uint64(time.Now().UnixNano())
	t.Log("seed", seed)
	rng := rand.New(rand.NewPCG(seed, 0))
	args := []string{"--bytes", "1k", "--only", "put/contiguous*"}
	began := time.Now()
	start(t, args...).exits(0)
	whole := time.Since(began)
	for kills > 0 {
		dir := t.TempDir()
		p := start(t, append(args, "--dir", dir)...)
		eventually(t, "the journal", func() bool { return len(journals(t, dir)) > 0 })
		for ; kills > 0 && killedAfter(p, time.Duration(rng.Int64N(int64(whole)))); kills-- {
			p = start(t, "resume", dir)
		}
		if p.ProcessState == nil {
			p.exits(0)
		}
		start(t, "report", dir, "--format", "json").reports(0, "finished ok ok ok")
		checkEachStepRanOnce(t, dir)
	}
}

// killedAfter reports whether the process lived long enough to be killed.
func killedAfter(p *process, delay time.Duration) bool {
	defer time.AfterFunc(delay, func() { _ = p.Process.Kill() }).Stop()
	_ = p.Wait() // the state says how
	return !p.ProcessState.Exited()
}

func journals(t *testing.T, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "epoch-*", "journal.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// checkEachStepRanOnce reads the journal without the code that is under test.
func checkEachStepRanOnce(t *testing.T, dir string) {
	t.Helper()
	stepOf, ended := map[int]int{}, map[int]int{}
	for _, path := range journals(t, dir) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			var entry struct{ Data machine.Record }
			switch err := json.Unmarshal([]byte(line), &entry); {
			case err != nil: // torn
			case entry.Data.Start != nil:
				if stepOf[entry.Data.Start.Attempt] = entry.Data.Start.Step; ended[entry.Data.Start.Step] > 0 {
					t.Errorf("%s starts step %d, which had finished", path, entry.Data.Start.Step)
				}
			case entry.Data.End != nil:
				ended[stepOf[entry.Data.End.Number]]++
			}
		}
	}
	if got := fmt.Sprint(ended); got != "map[1:1 2:1 3:1]" {
		t.Errorf("the results of each step number %s", got)
	}
}

func TestAFullDiskStopsTheRunAndLosesNothing(t *testing.T) {
	t.Parallel()
	if exec.Command("unshare", "--map-root-user", "--mount", "true").Run() != nil {
		t.Skip("this machine allows no user namespace, in which to mount a small file system")
	}
	const script = `mount -t tmpfs -o size=32k full "$1" || exit
		fabtrun --dir "$1/run" --bytes 1k --only 'put/contiguous*' --only 'get/*reregister' >/dev/null; echo "run: $?"
		fabtrun status "$1/run" | grep -c 'finished .* ok$'
		mount -o remount,size=1m "$1"
		fabtrun resume "$1/run" 2>/dev/null | tail -n 1`
	env := append([]string{"PATH=" + bin + ":" + os.Getenv("PATH")}, quick...)
	out, err := rig.Command(t, env, "unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", t.TempDir()).CombinedOutput()
	for _, want := range []string{"no space left on device; fabtrun resume ", "\nrun: 1\n", "\n5 tests, 5 succeeded, 0 failed\n"} {
		if err != nil || !strings.Contains(string(out), want) || strings.Contains(string(out), "\n0\n") {
			t.Errorf("%v; want %q and some finished steps in:\n%s", err, want, out)
		}
	}
}
