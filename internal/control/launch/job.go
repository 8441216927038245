package launch

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

// killDelay is how long a launch process has to obey TERM, or to let go of its output.
const killDelay = 2 * time.Second

// Exit tells that an agent, or a whole launch, has ended.
type Exit struct {
	// Host is as the host list spells it, or empty for a whole single launch.
	Host   string
	Reason string
}

// Job is the agents of one Start.
type Job struct {
	launcher *Launcher
	spec     Spec
	exits    chan Exit
	ctx      context.Context
	end      context.CancelFunc
	running  sync.WaitGroup

	mu   sync.Mutex      // guards told and the log
	told map[string]bool // by Exit.Host
}

func newJob(l *Launcher, spec Spec) *Job {
	if spec.Log == nil {
		spec.Log = io.Discard
	}
	j := &Job{launcher: l, spec: spec, exits: make(chan Exit, len(l.hosts)+1), told: map[string]bool{}}
	j.ctx, j.end = context.WithCancel(context.Background())
	return j
}

// Exits yields at most one Exit for each host, and one for a single launch as a
// whole. It is never closed, and need not be read.
func (j *Job) Exits() <-chan Exit { return j.exits }

// Stop gives the agents grace to leave, and then ends the launch processes.
func (j *Job) Stop(grace time.Duration) {
	deadline := time.AfterFunc(grace, j.end)
	defer deadline.Stop()
	j.running.Wait()
	j.end()
}

func (j *Job) start(c command) error {
	out := &output{job: j, host: c.host}
	cmd := exec.CommandContext(j.ctx, j.launcher.tool, c.args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = c.env, out, out
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin + "\n")
	}
	// A session of its own keeps the terminal's signals and prompts away from it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = killDelay

	started := make(chan error)
	j.running.Go(func() {
		// The death signal follows the starting thread, so that must live as long as the process.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err != nil {
			return
		}
		_ = cmd.Wait() // the state says it all
		if j.ctx.Err() != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // helpers, such as mpiexec's ssh
		}
		out.line(string(out.partial))
		j.tell(c.host, out.explain(cmd.ProcessState.ExitCode(), fmt.Sprintf("%s ended with %v", filepath.Base(cmd.Path), cmd.ProcessState)))
	})
	return <-started
}

func (j *Job) tell(host, reason string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.told[host] {
		j.told[host] = true
		j.exits <- Exit{Host: host, Reason: reason}
	}
}

func (j *Job) log(host, line string) {
	if host != "" {
		line = host + ": " + line
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	fmt.Fprintln(j.spec.Log, line)
}
