package fabtrun

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

// long has a step that lasts until a test ends it. It sleeps between round trips,
// so that it leaves the processors to other tests.
const long = `
defaults: {bytes: 1k}
steps:
  - name: before
  - {name: long, bytes: 1000GiB, latency: true, modes: wait}
  - name: after
`

// spinning is the same for shm, which cannot sleep but has files to leave behind.
var spinning = strings.Replace(long, ", modes: wait", "", 1)

func TestCtrlCGivesThePartialReport(t *testing.T) {
	t.Parallel()
	p := start(t, "--suite", writeSuite(t, spinning), "--provider", "shm", "--dir", t.TempDir(), "--format", "json")
	p.await("parameter set long")
	get, put := p.transferring()
	p.signal(syscall.SIGINT)
	p.reports(1, "cancelled ok fail/cancelled not-run")
	if !gone(get) || !gone(put) {
		t.Error("a child or its shared memory survives")
	}
}

func TestChildrenDieWithFabtrun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := start(t, "--suite", writeSuite(t, spinning), "--only", "long", "--provider", "shm", "--dir", dir)
	get, put := p.transferring()
	eventually(t, "shared memory", func() bool { return len(rig.SharedMemory(get)) > 1 && len(rig.SharedMemory(put)) > 0 })
	p.signal(syscall.SIGKILL)
	p.exits(-1)
	eventually(t, "the children's end", func() bool { return gone(get) && gone(put) })
	if status := statusOf(t, dir); status.Coordinator != result.Dead || status.Steps[0].State != result.StepRunning {
		t.Errorf("the status is %+v", status)
	}
	start(t, "cancel", dir).exits(0)
	start(t, "report", dir, "--format", "json").reports(1, "cancelled not-run")
}

func TestAKilledChildIsTheCauseAndTheRunGoesOn(t *testing.T) {
	t.Parallel()
	p := start(t, "--suite", writeSuite(t, spinning), "--provider", "shm", "--dir", t.TempDir(), "--format", "json")
	p.await("parameter set long")
	get, put := p.transferring()
	eventually(t, "shared memory", func() bool { return len(rig.SharedMemory(put)) > 0 })
	if err := syscall.Kill(put, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	step := p.reports(1, "finished ok fail/crash ok").Steps[1]
	if step.Failure.Program != "fabtput" || step.Detail != "fabtput was killed by SIGKILL" || !gone(get) || !gone(put) {
		t.Errorf("the step is %+v, with %+v", step, step.Failure)
	}
}

func TestATemporaryDirectoryIsKeptOnlyForAFailure(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	suite := writeSuite(t, long)
	before, _ := os.ReadDir(os.Getenv("TMPDIR"))
	start(t, "--suite", suite, "--only", "before").exits(0)
	if after, _ := os.ReadDir(os.Getenv("TMPDIR")); len(after) != len(before) {
		t.Errorf("a pass leaves %v", after)
	}
	doc := start(t, "--suite", suite, "--only", "long", "--step-timeout", "0.1", "--format", "json").reports(1, "finished fail/timeout")
	start(t, "report", doc.Dir, "--format", "json").reports(1, "finished fail/timeout")
}

func TestAKilledClientIsLost(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	client := start(t, "client", "--dir", dir, "--name", "n2")
	server := start(t, "server", "--dir", dir, "--name", "n1", "--suite", writeSuite(t, long), "--node-timeout", "3", "--format", "json")
	server.await("parameter set long")
	client.signal(syscall.SIGKILL)
	client.exits(-1)
	if doc := server.reports(1, "finished ok fail/node-lost not-run"); doc.Nodes[1].State != result.Lost {
		t.Errorf("the nodes are %+v", doc.Nodes)
	}
}

func TestAClientLeavesAKilledServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := start(t, "server", "--dir", dir, "--suite", writeSuite(t, long), "--node-timeout", "3")
	client := start(t, "client", "--dir", dir)
	server.await("parameter set long")
	server.signal(syscall.SIGKILL)
	server.exits(-1)
	client.await("the coordinator is gone")
	client.exits(1)
}
