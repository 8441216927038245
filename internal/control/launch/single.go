package launch

import (
	"context"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"fabt/internal/text/hostlist"
)

// exitMark starts the line by which a single launch tells of one agent's end.
const exitMark = "fabt-agent-ended"

// wrapper runs the agent in a single launch. It names the host whose agent has ended,
// which no launcher does in a dependable form, and hides the status, on which some
// would kill the other agents. It outlasts the signals that reach the agent, so that
// the launcher waits while that cleans up.
const wrapper = `trap : HUP INT TERM USR1; cd "$1" 2>/dev/null; shift; "$@"; ` +
	`echo "` + exitMark + ` $? ${SLURMD_NODENAME:-$(uname -n)}" >&2`

// single returns the one command that starts every agent. The site's arguments
// come after ours, to override them.
func (l *Launcher) single(options []string, spec Spec, env []string) []command {
	if len(spec.Secret) > 0 {
		env = append(env, SecretVariable+"="+string(spec.Secret))
	}
	agent := []string{"/bin/sh", "-c", wrapper, "sh", spec.Dir, spec.Program}
	return []command{{args: slices.Concat(options, l.extra, agent, spec.Args), env: env}}
}

// stepShaping lists the variables by which a job's own shape would narrow, rearrange
// or redirect our step. A job that is submitted from another inherits that one's too,
// and srun refuses to see two kinds of memory limit.
var stepShaping = []string{
	"SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_EXACT", "SLURM_EXCLUSIVE",
	"SLURM_HINT", "SLURM_CPU_BIND", "SLURM_MEM_BIND", "SLURM_DISTRIBUTION", "SLURM_HOSTFILE",
	"SLURM_NTASKS_PER_CORE", "SLURM_NTASKS_PER_GPU", "SLURM_NTASKS_PER_SOCKET", "SLURM_BCAST",
	"SLURM_NTASKS_PER_TRES", "SLURM_THREADS_PER_CORE", "SLURM_CPUS_PER_GPU", "SLURM_GPUS", "SLURM_GPUS_PER_TASK",
	"SLURM_MEM_PER_CPU", "SLURM_MEM_PER_GPU", "SLURM_MEM_PER_NODE", "SLURM_STDOUTMODE", "SLURM_STDERRMODE",
	"SRUN_OUTPUT", "SRUN_ERROR",
}

func planSrun(l *Launcher, spec Spec, env []string) ([]command, error) {
	n := strconv.Itoa(len(l.hosts))
	return l.single([]string{
		"--job-name=fabtrun", "--nodes=" + n, "--ntasks=" + n, "--ntasks-per-node=1", "--nodelist=" + hostlist.Compress(l.hosts),
		"--overlap", "--cpu-bind=none", "--mpi=none", "--export=ALL", "--input=none", "--chdir=/",
		"--no-kill", "--kill-on-bad-exit=0", "--wait=0",
	}, spec, without(env, stepShaping...)), nil
}

// mpiKind is a family of mpiexec: they agree on little more than -n.
type mpiKind int

const (
	hydra mpiKind = iota // MPICH, Intel MPI, MVAPICH
	openMPI
	pals // Cray
)

func (l *Launcher) useMpiexec() (kind mpiKind, err error) {
	l.tool, err = exec.LookPath("mpiexec")
	if err != nil {
		return kind, err
	}
	kind = identify(l.tool)
	l.plan = func(l *Launcher, spec Spec, env []string) ([]command, error) {
		// The ranks would all inherit this node's name.
		return l.single(mpiOptions(kind, l.hosts, spec, env), spec, without(env, "SLURMD_NODENAME")), nil
	}
	return kind, nil
}

func identify(mpiexec string) mpiKind {
	says := func(flag string, words ...string) bool {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		cmd := exec.CommandContext(ctx, mpiexec, flag)
		cmd.WaitDelay = time.Second
		out, _ := cmd.CombinedOutput() // some print their help and fail
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(string(out), w) })
	}
	switch {
	case says("--version", "Open MPI", "OpenRTE", "open-mpi"):
		return openMPI
	case strings.Contains(mpiexec, "/pals/") || says("--help", "Parallel Application Launch Service", "no-transfer"):
		return pals
	}
	return hydra
}

func mpiOptions(kind mpiKind, hosts []string, spec Spec, env []string) []string {
	n, list := strconv.Itoa(len(hosts)), strings.Join(hosts, ",")
	switch kind {
	case pals:
		return []string{
			"-n", n, "--ppn", "1", "--hosts", list, "--cpu-bind", "none", "--envall", "--wdir", "/",
			"--no-transfer", "--no-abort-on-failure",
		}
	case openMPI:
		options := []string{"-n", n, "--map-by", "ppr:1:node", "--host", list, "--bind-to", "none", "--wdir", "/"}
		for _, entry := range settings(env) {
			name, _, _ := strings.Cut(entry, "=")
			options = append(options, "-x", name)
		}
		if len(spec.Secret) > 0 {
			options = append(options, "-x", SecretVariable)
		}
		return options
	}
	// Hydra passes the whole environment and binds nothing unless told to.
	return []string{"-disable-auto-cleanup", "-genv", "I_MPI_PIN", "0", "-hosts", list, "-ppn", "1", "-wdir", "/", "-n", n}
}
