//go:build cluster

package sweep

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fabt/test/lab"
)

// make test-cluster runs the tests whose names start with TestQuick.

func TestQuickNodeAtHalfSpeed(t *testing.T) {
	s := up(t, lab.Options{Nodes: 8})
	s.Shape("n3", "eth0", rate/2)
	doc, report := s.blames(s.sweep(), "node n3 slow")
	s.complete(doc, "n3")
	s.says(report, "sbatch --exclude=n3\n", "sending to 7 of 7 partners", "receiving from 7 of 7 partners")
	if !strings.HasPrefix(report, "Suspects:\n") {
		t.Errorf("the report does not open with the suspects:\n%s", report)
	}
}

func TestQuickNodeKilledInMidSweep(t *testing.T) {
	s := up(t, lab.Options{Nodes: 8})
	p := s.sweep(impatient)
	s.awaitRound(p, 3)
	s.Kill("n6")
	doc, _ := s.blames(p, "node n6 down")
	s.complete(doc, "n6")
}

func TestLinkSlowOneWay(t *testing.T) {
	s := up(t, lab.Options{Nodes: 8})
	s.ShapeLink("n5", "n2", "eth0", rate/2)
	s.blames(s.sweep(), "link n5>n2 slow")
}

func TestLinkThatDropsEverything(t *testing.T) {
	s := up(t, lab.Options{Nodes: 8})
	s.Drop("n4", "n7", "eth0")
	s.Drop("n7", "n4", "eth0")
	s.blames(s.sweep(impatient), "link n4,n7 down")
}

func TestOneSlowAdapterOfTwo(t *testing.T) {
	s := up(t, lab.Options{Nodes: 8, Adapters: 2})
	s.Shape("n2", "eth1", rate/2)
	doc, _ := s.blames(s.sweep("--iface all"), "device n2 eth1 slow")
	s.complete(doc, "n2")
}

func TestOneDeadAdapterOfTwo(t *testing.T) {
	s := up(t, lab.Options{Nodes: 8, Adapters: 2})
	s.Must("head", "ip", "link", "set", "v1-8", "nomaster")
	doc, _ := s.blames(s.sweep("--iface eth0,eth1", impatient), "device n8 eth1 down")
	s.complete(doc, "n8")
}

func TestTwoFaultsAtOnce(t *testing.T) {
	s := up(t, lab.Options{Nodes: 8})
	s.Shape("n1", "eth0", rate/2)
	s.Drop("n3", "n6", "eth0")
	_, report := s.blames(s.sweep(impatient), "node n1 slow", "link n3,n6 down")
	s.says(report, "sbatch --exclude=n1\n", "sbatch --exclude='n[1,3]'\n")
}

func TestNodeThatCorruptsWhatItSends(t *testing.T) {
	faulty := filepath.Join(t.TempDir(), "faulty")
	build := exec.Command("scripts/with-libfabric.sh", "go", "build", "-tags", "faults", "-o", faulty, "./fabtput")
	build.Dir = lab.Root()
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	s := up(t, lab.Options{Nodes: 5})
	s.Install(faulty)
	s.Must("n5", "mount", "--bind", s.WriteFile("flip", "#!/bin/sh\nFABT_PLANT=flip-byte exec faulty \"$@\"\n"), s.Bin+"/fabtput")
	doc, report := s.blames(s.sweep("--retries 1"), "node n5 corrupt")
	s.complete(doc, "n5")
	s.says(report, "sending to 4 of 4 partners: data was corrupted")
}

func TestFrozenNode(t *testing.T) {
	s := up(t, lab.Options{Nodes: 8})
	p := s.sweep(impatient)
	s.awaitRound(p, 2)
	s.Freeze("n1")
	doc, _ := s.blames(p, "node n1 down")
	s.complete(doc, "n1")
}

func TestTwoNodesCannotBeToldApart(t *testing.T) {
	s := up(t, lab.Options{Nodes: 2})
	_, report := s.blames(s.sweep("--min-bandwidth 1G"), "link n1,n2 slow?")
	s.says(report, "the evidence cannot say")
}

func TestASampleFindsASlowNode(t *testing.T) {
	s := up(t, lab.Options{Nodes: 7})
	s.Shape("n4", "eth0", rate/2)
	s.blames(s.sweep("--rounds 2"), "node n4 slow")
}
