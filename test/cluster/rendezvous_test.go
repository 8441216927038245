//go:build cluster

package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fabt/internal/result"
	"fabt/test/lab"
)

// wholeSuite checks a classic run whose 13 uncancelled steps each move so many bytes.
func (s site) wholeSuite(server, client *lab.Process, bytes int64) {
	s.t.Helper()
	server.Wait(3 * patience)
	s.passed(s.exits(server, 0).Stdout, 15, "n1", "n2")
	s.exits(client, 0)
	received, _ := s.Traffic("n1", "eth0")
	_, sent := s.Traffic("n2", "eth0")
	s.t.Logf("n2 sent %d bytes and n1 received %d", sent, received)
	if min(sent, received) < 13*bytes {
		s.t.Errorf("the link carried less than the suite's %d bytes", 13*bytes)
	}
	s.leftClean()
}

func TestTheSuiteThroughACachedDirectory(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 2, Cache: 3})
	// Both hosts begin by believing that the directory is missing.
	s.Run("n1", "ls", "run")
	s.Run("n2", "ls", "run")
	client := s.start("n2", "fabtrun client --dir run")
	s.wholeSuite(s.start("n1", "fabtrun server --dir run --cancel-after 0.2"), client, 7_600_000)

	// What that run left is not taken for the next one's.
	client = s.start("n2", "fabtrun client --dir run")
	s.passed(s.exits(s.start("n1", "fabtrun server --dir run", brief), 0).Stdout, 1, "n1", "n2")
	s.exits(client, 0)
}

func TestTheSuiteThroughTCP(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 2})
	s.Env = append(s.Env, "FABTSUITE_SECRET="+secret)
	client := s.start("n2", "env -C / fabtrun client", connect)
	s.wholeSuite(s.start("n1", "fabtrun server --dir run --cancel-after 0.2 --bytes 1000000", listen), client, 1_000_000)
	if r := s.Run("n1", "grep", "-r", secret, "run"); r.Status != 1 {
		t.Errorf("the secret is in the run directory: %v", r)
	}
}

// Not parallel: it takes all the processors.
func TestSeveralClientsRunTheSessionsSuite(t *testing.T) {
	s := up(t, lab.Options{Nodes: 3})
	s.Must("head", "mkdir", "-m", "775", "run")
	clients := []*lab.Process{s.start("n2", "fabtrun client --dir run"), s.start("n3", "fabtrun client --dir run")}
	server := s.start("n1", "fabtrun server --dir run --clients 2 --suite sessions --bytes 20k")
	server.Wait(3 * patience) // dozens of spinning workers share the processors
	doc := s.document(s.exits(server, 0).Stdout)
	for _, step := range doc.Steps {
		if step.Result != result.OK || len(step.Nodes) != 3 {
			t.Errorf("%s is %s on %v: %s", step.Name, step.Result, step.Nodes, step.Detail)
		}
	}
	for _, client := range clients {
		s.exits(client, 0)
	}
}

func TestASecondLiveRunInOneDirectoryIsRefused(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 3, Cache: 3})
	server := s.start("n1", "fabtrun server --dir run", brief)
	s.Await("the first server", patience, func() bool {
		hubs, _ := os.ReadDir(filepath.Join(s.Export, "run", "mail"))
		return len(hubs) > 0
	})
	if r := s.exits(s.start("n3", "fabtrun server --dir run", brief), 2); !strings.Contains(r.Stderr, "n1") {
		t.Errorf("the refusal does not say where the live run is: %v", r)
	}
	s.exits(s.start("n2", "fabtrun client --dir run"), 0)
	s.passed(s.exits(server, 0).Stdout, 1, "n1", "n2")
}

// pester sends garbage, and a huge frame inside TLS, and then holds 500 idle connections.
const pester = `head -c 100000 /dev/urandom >/dev/tcp/n1/$0
	{ printf '\177\377\377\377'; head -c 20000000 /dev/zero; } | timeout 20 openssl s_client -quiet -connect n1:$0 >/dev/null 2>&1
	[ $? != 124 ] || exit 1
	for i in $(seq 500); do exec {fd}<>/dev/tcp/n1/$0 || exit; done
	echo holding >&2; exec sleep 600`

func TestStrangersDoNotDisturbARun(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 3})
	server := s.start("n1", "fabtrun server --dir run --only get/* --bytes 100k --cancel-after 1", listen)
	s.Await("the generated secret", patience, func() bool {
		return s.ReadFile("run/secret") != "" && s.Must("n1", "ss", "-Hltn") != ""
	})
	if mode := s.Must("n1", "stat", "-c", "%a", "run", "run/secret"); mode != "700\n600" {
		t.Errorf("the run directory and its secret have the modes %q", mode)
	}
	wave := func() {
		stranger := s.Start("n3", "bash", "-c", pester, fmt.Sprint(port))
		s.Await("the idle connections", patience, func() bool { return strings.Contains(stranger.Stderr(), "holding") })
	}
	wave()
	if r := s.exits(s.start("n3", "FABTSUITE_SECRET=wrong fabtrun client", connect), 2); !strings.Contains(r.Stderr, "different secret") {
		t.Errorf("a wrong secret gave %v", r)
	}
	client := s.start("n2", "fabtrun client --secret-file run/secret", connect)
	s.awaitCancelStep("n2")
	wave()
	s.passed(s.exits(server, 0).Stdout, 6, "n1", "n2")
	s.exits(client, 0)
}
