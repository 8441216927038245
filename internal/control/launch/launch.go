// Package launch owns starting one agent on each host through Slurm, PBS, mpiexec
// or ssh, and reading the host lists and variables that those systems use.
//
// What a launcher says only explains an agent's absence. It never decides a result.
package launch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"fabt/internal/text/hostlist"
)

// Names lists what New accepts.
var Names = []string{"auto", "slurm", "pbs", "mpiexec", "ssh"}

// Spec describes the agent to start.
type Spec struct {
	// Program is the agent's path, which is the same on every host.
	Program string
	Args    []string
	// Dir is the agent's working directory, on the hosts that have it. The default is ours.
	Dir string
	// Secret, if set, is handed to the agents outside their arguments. SecretFile
	// holds it too, for the launcher that has no other way.
	Secret     []byte
	SecretFile string
	// Log takes the output of the launcher and the agents.
	Log io.Writer
}

// Launcher starts agents on a fixed set of hosts.
type Launcher struct {
	name  string
	hosts []string
	extra []string
	// tool is the path of srun, mpiexec, ssh or pbs_tmrsh, and plan gives its command lines.
	tool string
	plan func(l *Launcher, spec Spec, env []string) ([]command, error)
}

// command is one run of the launcher's tool.
type command struct {
	host  string // empty when it starts every agent
	args  []string
	env   []string
	stdin string
}

// New returns the named launcher for the given hosts, or for those of the present
// job if there are none. extraArgs go on the command line of the launcher's tool.
func New(name string, hosts, extraArgs []string) (*Launcher, error) {
	if !slices.Contains(Names, name) {
		return nil, fmt.Errorf("unknown launcher %q: use one of %s", name, strings.Join(Names, ", "))
	}
	var err error
	if len(hosts) == 0 {
		hosts, err = allocation(name)
		if err != nil {
			return nil, fmt.Errorf("launcher %s: %w", name, err)
		}
	}
	for _, host := range hosts {
		if err := hostlist.Check(host); err != nil {
			return nil, err
		}
	}
	if name == "auto" {
		name = detect()
	}
	l := &Launcher{name: name, hosts: hosts, extra: extraArgs}
	if err := l.findTool(); err != nil {
		return nil, fmt.Errorf("launcher %s: %w", name, err)
	}
	return l, nil
}

func detect() string {
	switch {
	case slurmNodes() != "":
		return "slurm"
	case os.Getenv("PBS_NODEFILE") != "":
		return "pbs"
	}
	return "ssh"
}

func (l *Launcher) findTool() (err error) {
	switch l.name {
	case "slurm":
		l.plan = planSrun
		l.tool, err = exec.LookPath("srun")
	case "ssh":
		l.plan = planSSH
		l.tool, err = exec.LookPath("ssh")
	case "mpiexec":
		_, err = l.useMpiexec()
	case "pbs":
		// Slingshot needs the single launch of PALS. Elsewhere PBS's own tool is the
		// surer one: an mpiexec built without PBS support falls back on ssh.
		kind, noMpiexec := l.useMpiexec()
		if tmrsh, ok := findTmrsh(); ok && kind != pals {
			l.tool, l.plan = tmrsh, planTmrsh
		} else if noMpiexec != nil {
			err = errors.New("neither pbs_tmrsh nor mpiexec is on PATH")
		}
	}
	return err
}

// Name returns the launcher's name, which is never "auto".
func (l *Launcher) Name() string { return l.name }

// Hosts returns the hosts that get an agent.
func (l *Launcher) Hosts() []string { return slices.Clone(l.hosts) }

// Start starts an agent on every host, and does not wait for them.
func (l *Launcher) Start(spec Spec) (*Job, error) {
	if spec.Dir == "" {
		spec.Dir, _ = os.Getwd() // the agents can do without
	}
	commands, err := l.plan(l, spec, without(os.Environ(), SecretVariable))
	if err != nil {
		return nil, err
	}
	job := newJob(l, spec)
	for _, c := range commands {
		if err := job.start(c); err != nil {
			job.Stop(0)
			return nil, fmt.Errorf("launcher %s: %w", l.name, err)
		}
	}
	return job, nil
}
