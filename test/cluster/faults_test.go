//go:build cluster

package cluster

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"fabt/internal/result"
	"fabt/test/lab"
)

// bound is the node timeout of these runs, the stopping of a process, and room for a busy machine.
const bound = 15 * time.Second

// pair is a server on n1 and a client on n2, in the middle of a held run.
type pair struct {
	site
	server, client *lab.Process
}

func startPair(t *testing.T, rendezvous string) pair {
	s := up(t, lab.Options{Nodes: 2})
	s.Env = append(s.Env, "FABTSUITE_SECRET="+secret)
	serves, joins := "", "--dir run"
	if rendezvous == "tcp" {
		serves, joins = listen, connect
	}
	p := pair{s, s.start("n1", "fabtrun server --dir run --node-timeout 3s", held, serves), s.start("n2", "fabtrun client", joins)}
	s.awaitCancelStep("n2")
	return p
}

func (p pair) losesTheClient(since time.Time) {
	p.t.Helper()
	doc := p.interrupted(p.exits(p.server, 1).Stdout, result.NodeLost)
	p.within(since, "the server's end")
	p.names(doc, "n2", result.Lost, "")
}

func TestAKilledClient(t *testing.T) {
	t.Parallel()
	p := startPair(t, "dir")
	p.client.Signal(syscall.SIGKILL)
	p.losesTheClient(time.Now())
	p.leftClean()
}

func TestAFrozenNode(t *testing.T) {
	t.Parallel()
	p := startPair(t, "tcp")
	p.Freeze("n2")
	p.losesTheClient(time.Now())
	p.Thaw("n2")
	p.exits(p.client, 1)
	p.leftClean()
}

func TestACutControlLink(t *testing.T) {
	t.Parallel()
	p := startPair(t, "tcp")
	p.DropPort("n1", port)
	p.DropPort("n2", port)
	cut := time.Now()
	p.losesTheClient(cut)
	p.exits(p.client, 1)
	p.within(cut, "the client's end")
	p.leftClean()
}

func TestAKilledServer(t *testing.T) {
	t.Parallel()
	p := startPair(t, "dir")
	p.server.Signal(syscall.SIGKILL)
	killed := time.Now()
	if r := p.exits(p.client, 1); !strings.Contains(r.Stderr, "coordinator") && !strings.Contains(r.Stderr, "server") {
		t.Errorf("the client does not say why it left: %v", r)
	}
	p.within(killed, "the client's end")
	p.leftClean()

	r := p.exits(p.start("n2", "fabtrun report run"), 1)
	if doc := p.document(r.Stdout); len(doc.Steps) != 6 || doc.Steps[0].Result != result.OK || doc.Steps[1].Result == result.OK {
		t.Errorf("want the first step ok and the second not: %v", r)
	}
}

func TestASignalToTheClientCancelsTheRun(t *testing.T) {
	t.Parallel()
	p := startPair(t, "tcp")
	p.client.Signal(syscall.SIGTERM)
	if doc := p.interrupted(p.exits(p.server, 1).Stdout, result.Cancelled); doc.State != result.RunCancelled {
		t.Errorf("the run is %s", doc.State)
	}
	p.exits(p.client, 1)
	p.leftClean()
}

func TestAKilledLauncherLeavesNothing(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 2, SSH: true})
	for _, launcher := range []string{"ssh", "mpiexec"} {
		run := s.start("head", "fabtrun --hosts n1,n2 --node-timeout 3s --launcher", launcher, held)
		s.awaitCancelStep("n2")
		run.Signal(syscall.SIGKILL)
		s.leftClean()
	}
}
