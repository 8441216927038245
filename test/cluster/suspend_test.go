//go:build cluster

package cluster

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"fabt/internal/result"
	"fabt/test/lab"
)

var moments = flag.Int("suspensions", 0, "suspend each suite at this many random moments; 0 suspends a short run once")

const nodeTimeout = 2 * time.Second

// suspendedJob runs a job, and suspends it for three node timeouts after each of some
// random stretches. The sleeps are the experiment. It returns how many it got in.
func (s site) suspendedJob(flags string, most int, stretch time.Duration) (suspensions int) {
	s.t.Helper()
	id := s.submit("-N3", script("fabtrun.slurm"), "--node-timeout", nodeTimeout.String(), flags)
	running := func() bool { return s.Must("head", "squeue", "-h", "-o%T", "-j", id) == "RUNNING" }
	s.Await("the job's start", patience, func() bool { return len(s.Tasks("n1", "fabtrun")) > 0 })
	for suspensions < most {
		time.Sleep(rand.N(stretch))
		if !running() || s.Start("head", "scontrol", "suspend", id).Wait(patience).Status != 0 {
			break
		}
		// Slurm sends SIGTSTP, and SIGSTOP 2 s later.
		time.Sleep(2*time.Second + 3*nodeTimeout)
		s.Start("head", "scontrol", "resume", id).Wait(patience)
		suspensions++
	}
	output := s.awaitJob(id, "0:0")
	doc := s.document(output)
	for _, step := range doc.Steps {
		if step.Result != result.OK {
			s.t.Errorf("%s is %s: %s", step.Name, step.Result, step.Detail)
		}
	}
	s.t.Logf("%s: %d suspensions, %d attempts taken again", flags, suspensions, strings.Count(output, "is taken again"))
	return suspensions
}

func TestASuspendedJobPasses(t *testing.T) {
	t.Parallel()
	suites := map[string]string{"short": "--only put/wait --duration 3 --stall-timeout 2"}
	if *moments > 0 {
		suites = map[string]string{"classic": "--bytes 1M", "perf": "--suite perf", "faults": "--suite faults", "sweep": "--suite sweep"}
	}
	for name, flags := range suites {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := up(t, lab.Options{Nodes: 3, Slurm: true})
			if name == "sweep" {
				// Unshaped, the processors would set the pace, and a busy machine make suspects.
				for _, node := range s.hosts[1:] {
					s.Shape(node, "eth0", 40)
				}
			}
			for jobs, left := 0, max(*moments, 1); left > 0; jobs++ {
				if jobs > 2*max(*moments, 1) {
					t.Fatal("the jobs end before they can be suspended")
				}
				left -= s.suspendedJob(flags, left, 3*time.Second)
			}
			s.leftClean()
		})
	}
}
