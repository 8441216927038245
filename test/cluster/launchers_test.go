//go:build cluster

package cluster

import (
	"strings"
	"testing"

	"fabt/internal/result"
	"fabt/test/lab"
)

func TestLaunchersWithEitherRendezvous(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 3, SSH: true, Slurm: true, Cache: 3})
	s.Env = append(s.Env, "FI_UNIVERSE_SIZE=77")
	hostfile := s.WriteFile("hosts", "\ufeff# rack 1\r\nn1 slots=4\r\nn2:2\r\nn1\r\nn3\r\n")
	for _, launch := range []string{
		"fabtrun --launcher ssh --hosts n[1-3]",
		"fabtrun --launcher mpiexec --hostfile " + hostfile,
		"salloc -N3 fabtrun --launcher auto",
	} {
		for _, rendezvous := range []string{"", listen} {
			doc := s.passed(s.exits(s.start("head", launch, rendezvous, brief), 0).Stdout, 1, "n1", "n2", "n3")
			for _, node := range doc.Nodes {
				if node.Env["FI_UNIVERSE_SIZE"] != "77" {
					t.Errorf("%s: %s has the settings %v", launch, node.Name, node.Env)
				}
			}
			s.leftClean()
		}
	}
}

func TestTheSecretIsInNoArguments(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 2, SSH: true, Slurm: true})
	s.Env = append(s.Env, "FABTSUITE_SECRET="+secret)
	for _, launcher := range []string{"ssh", "mpiexec", "slurm"} {
		run := s.start("head", "fabtrun --dir run --hosts n1,n2 --launcher", launcher, listen, held)
		s.awaitCancelStep("n2")
		for _, host := range s.hosts {
			for _, task := range s.Tasks(host, "") {
				if strings.Contains(strings.Join(task.Args, " "), secret) {
					t.Errorf("%s: %s shows it: %v", launcher, host, task.Args)
				}
			}
		}
		s.exits(s.start("n2", "fabtrun cancel run"), 0)
		if r := s.exits(run, 1); strings.Contains(r.String(), secret) || s.Run("head", "grep", "-r", secret, "run").Status != 1 {
			t.Errorf("%s: the secret is in the output or the run directory", launcher)
		}
		s.leftClean()
	}
}

// tmrsh stands in for pbs_tmrsh, as its manual describes it: the host must be in the
// node file; the task gets its arguments as they are, no input, no environment and
// the home directory; its output goes to the job's file; the status is the task's, or 255.
const tmrsh = `#!/bin/bash
host=$1; shift
grep -qxF "$host" "$PBS_NODEFILE" || { echo "pbs_tmrsh: host \"$host\" is not a node in job <$PBS_JOBID>" >&2; exit 255; }
echo "$host" >>"$PBS_O_WORKDIR/tmrsh.calls"
exec ssh -n "$host" "cd; exec env -i $(printf '%q ' "$@")" >>"$PBS_O_WORKDIR/job.out" 2>&1
`

func TestThePBSScript(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 3, SSH: true})
	nodes := []string{"n1.cluster.test", "n2.cluster.test", "n3.cluster.test"}
	nodefile := s.WriteFile("nodefile", strings.Join([]string{nodes[0], nodes[0], nodes[1], nodes[1], nodes[2], ""}, "\n"))
	s.Env = append(s.Env, "PBS_NODEFILE="+nodefile, "PBS_O_WORKDIR="+s.Shared, "FABTSUITE_ONLY=put/default", "FABTSUITE_BYTES=100k")
	job := func(id, env string) {
		s.passed(s.exits(s.start("n1", "env -C / PBS_JOBID="+id, env, script("fabtrun.pbs")), 0).Stdout, 1, nodes...)
		s.exits(s.start("n2", "fabtrun report fabtrun-"+id), 0)
		s.leftClean()
	}
	job("1.head", "") // through mpiexec

	s.Install(s.WriteFile("pbs_tmrsh", tmrsh))
	job("2.head", "")
	job("3.head", "FABTSUITE_LISTEN=:7700")
	if calls := strings.Fields(s.ReadFile("tmrsh.calls")); len(calls) != 6 {
		t.Errorf("two jobs of three nodes called pbs_tmrsh for %v", calls)
	}
}

func TestAnAgentThatCannotStartIsNamed(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 3, SSH: true, Slurm: true})
	s.Must("n3", "mount", "-t", "tmpfs", "empty", s.Bin)
	// The join timeout is beyond the test's patience, so only the launcher's word can end the wait.
	const flags = "--join-timeout 10m " + brief
	for _, launcher := range []string{"ssh", "mpiexec", "slurm"} {
		r := s.exits(s.start("head", "fabtrun --hosts n[1-3] --launcher", launcher, flags), 1)
		s.names(s.document(r.Stdout), "n3", result.Lost, s.Bin+"/fabtrun")
	}

	s.Must("n2", "mount", "--bind", "/dev/null", s.Shared+"/../etc/id.pub")
	r := s.exits(s.start("head", "fabtrun --launcher ssh --hosts n1,n2", flags), 2)
	if !strings.Contains(r.Stderr, "n2: ") || !strings.Contains(r.Stderr, "Permission denied") {
		t.Errorf("a failed login gave %v", r)
	}
	s.leftClean()
}
