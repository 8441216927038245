//go:build cluster

package cluster

import (
	"slices"
	"strings"
	"testing"
	"time"

	"fabt/internal/result"
	"fabt/test/lab"
)

// submit queues a job and returns its id.
func (s site) submit(line ...string) string {
	s.t.Helper()
	return strings.TrimSpace(s.exits(s.start("head", append([]string{"sbatch --parsable"}, line...)...), 0).Stdout)
}

// awaitJob waits for a job to end with the given exit code, as scontrol spells it,
// and returns its output. It notices sooner than sbatch --wait.
func (s site) awaitJob(id, exit string) string {
	s.t.Helper()
	s.Await("the end of job "+id, patience, func() bool {
		time.Sleep(200 * time.Millisecond)
		return s.Must("head", "squeue", "-h", "-j", id) == ""
	})
	output := s.ReadFile("slurm-" + id + ".out")
	if job := s.Must("head", "scontrol", "show", "job", id); !strings.Contains(job, " ExitCode="+exit) {
		s.t.Fatalf("want the exit code %s, got\n%s\n%s", exit, job, output)
	}
	return output
}

func TestSbatchGivesTheRunsVerdict(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 3, Slurm: true})
	s.exits(s.start("head", "FABTSUITE_BYTES=100k FABTSUITE_CANCEL_TIMEOUT=0.2 sbatch --wait -N3", script("fabtrun.slurm")), 0)
	s.passed(s.ReadFile("slurm-1.out"), 15, "n1", "n2", "n3")

	// One node's sender crashes in every step.
	crash := s.WriteFile("crash", "#!/bin/sh\nkill -SEGV $$\n")
	s.Must("n3", "mount", "--bind", crash, s.Bin+"/fabtput")
	s.exits(s.start("head", "sbatch --wait -N3", script("fabtrun.slurm"), brief), 1)
	step := s.document(s.ReadFile("slurm-2.out")).Steps[0]
	if step.Result != result.Fail || step.Cause != result.Crash || step.Failure.Node != "n3" {
		t.Errorf("want a crash on n3, got %+v", step)
	}
	s.leftClean()
}

func TestTwoJobsMeetThroughADirectory(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 2, Slurm: true, Cache: 3})
	client := s.submit("-w n2", script("client.slurm"), "run")
	server := s.submit("-w n1", script("server.slurm"), "run --only get/* --bytes 100k --cancel-after 0.2")
	s.passed(s.awaitJob(server, "0:0"), 6, "n1", "n2")
	s.awaitJob(client, "0:0")
}

func TestOneStepAtATime(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 2, Slurm: true, Cache: 3})
	s.Env = append(s.Env, "FABTSUITE_ONLY=put/contiguous*", "FABTSUITE_BYTES=100k")
	s.passed(s.awaitJob(s.submit(script("steps.slurm")), "0:0"), 3, "n1", "n2")
}

func TestScancelYieldsAPartialReport(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 3, Slurm: true})
	id := s.submit("-N3", script("fabtrun.slurm"), held)
	s.awaitCancelStep("n3")
	s.Must("head", "scancel", id)
	cancelled := time.Now()
	doc := s.interrupted(s.awaitJob(id, ""), result.Cancelled)
	s.within(cancelled, "the job's end")
	if doc.State != result.RunCancelled {
		t.Errorf("the run is %s", doc.State)
	}
	s.leftClean()
}

func TestARequeuedJobFinishesItsRun(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 2, Slurm: true})
	id := s.submit(script("fabtrun.slurm"), "--only get/* --bytes 100k --cancel-after 4")
	s.awaitCancelStep("n2")
	s.Must("head", "scontrol", "requeue", id)
	s.Await("the job's return to the queue", patience, func() bool { return s.Must("head", "squeue", "-h", "-o%T", "-j", id) == "PENDING" })
	before := s.document(s.ReadFile("slurm-" + id + ".out"))
	// Slurm would hold the job for two minutes. Within the second of the requeue, its nodes refuse it as revoked.
	s.Must("head", "scontrol", "update", "job="+id, "StartTime=now+2")

	output := s.awaitJob(id, "0:0")
	after := s.passed(output, 6, "n1", "n2")
	if before.Verdict != result.VerdictFail || after.RunID != before.RunID || strings.Count(output, "parameter set default") != 1 {
		t.Errorf("want one run, whose first step ran once; got\n%s", output)
	}
}

// Not parallel: its sound steps must beat a short timeout.
func TestTheSuiteCompletesAroundABrokenNode(t *testing.T) {
	s := up(t, lab.Options{Nodes: 4, Adapters: 2, Slurm: true})
	for _, peer := range []string{"n1", "n2", "n4"} {
		s.Drop(peer, "n3", "eth1")
	}
	id := s.submit("-N4", script("fabtrun.slurm"), "--iface eth1 --retries 1 --step-timeout 4s --only get/* --bytes 20k --cancel-after 0.2")
	output := s.awaitJob(id, "1:0")
	doc := s.document(output)
	s.names(doc, "n3", result.Suspended, "")
	for _, step := range doc.Steps {
		if step.Result != result.OK && step.Result != result.Flaky || slices.Contains(step.Nodes, "n3") {
			t.Fatalf("%s is %s on %v\n%s", step.Name, step.Result, step.Nodes, output)
		}
	}
	s.leftClean()
}
