//go:build cluster

package sweep

import (
	"flag"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"fabt/internal/result"
	"fabt/test/lab"
)

var (
	sweeps = flag.Int("sweeps", 10, "how often each healthy fabric is swept")
	hogs   = flag.Int("hogs", runtime.NumCPU(), "how many processes keep a busy machine busy")
)

func TestUnderSlurm(t *testing.T) {
	s := up(t, lab.Options{Nodes: 16, Slurm: true})
	s.Shape("n11", "eth0", rate/2)
	job := s.Start("head", "sbatch", "--wait", "-N16", filepath.Join(lab.Root(), "batch", "fabtrun.slurm"),
		"--suite", "sweep", "--provider", "tcp", "--output", "run.json")
	doc, _ := s.blames(job, "node n11 slow")
	s.complete(doc, "n11")

	// Slurm takes the list as it is printed.
	_, exclude, _ := strings.Cut(s.ReadFile("slurm-1.out"), "sbatch --exclude=")
	exclude, _, _ = strings.Cut(exclude, "\n")
	if hosts := s.Must("head", "sh", "-c", "srun -N15 --exclude="+exclude+" hostname"); strings.Count(hosts, "n") != 15 || strings.Contains(hosts, "n11") {
		t.Errorf("--exclude=%s gave\n%s", exclude, hosts)
	}
}

func TestPausedThenKilledThenResumed(t *testing.T) {
	s := up(t, lab.Options{Nodes: 8})
	s.Shape("n3", "eth0", rate/2)
	p := s.sweep("--node-timeout 3s")
	s.awaitRound(p, 2)
	s.Must("head", "fabtrun", "pause", "run")
	s.Await("the pause", patience, func() bool { return strings.Contains(p.Stderr(), "paused") })
	s.says(s.Run("head", "fabtrun", "report", "run").Stdout, "none so far", " of 7 rounds")
	s.Must("head", "fabtrun", "resume", "run")
	s.awaitRound(p, 5)
	p.Signal(syscall.SIGKILL)
	p.Wait(patience)

	doc, _ := s.blames(s.fabtrun("resume run --output run.json"), "node n3 slow")
	s.complete(doc, "n3")
	if first := doc.Sweep.Tests - doc.Sweep.Retests; first != 84 || result.Count(doc.Steps).OK != doc.Sweep.Tests {
		t.Errorf("the rounds had %d tests, want 84; the steps are %+v", first, result.Count(doc.Steps))
	}
}

func TestHealthyFabricsYieldNoSuspect(t *testing.T) {
	for name, taper := range map[string]int{"flat": 1, "tapered": 2} {
		for _, load := range []string{"idle", "busy"} {
			t.Run(name+"-"+load, func(t *testing.T) {
				s := view{named: true}.switches(t, 4, 4*rate/taper, 4*rate/taper)
				if load == "busy" {
					s.occupyProcessors()
				}
				for i := range *sweeps {
					flags := []string{s.flags, ""}[i%2]
					doc, _ := s.blames(s.sweep(flags))
					if load == "idle" {
						s.complete(doc)
					}
					if flags != "" || taper > 1 {
						s.tapers(doc, 0.8*float64(taper), 1.25*float64(taper))
					}
				}
			})
		}
	}
}

// occupyProcessors keeps each one busy until the lab ends.
func (s site) occupyProcessors() {
	for range *hogs {
		s.Start("head", "timeout", "30m", "sha256sum", "/dev/zero")
	}
}
