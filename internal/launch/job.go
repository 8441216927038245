package launch

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"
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

// maxLine bounds what is held of a line that does not end.
const maxLine = 64 << 10

var exitLine = regexp.MustCompile(exitMark + ` ([0-9]+) (\S+)`)

// output takes one launch process's output line by line.
type output struct {
	job     *Job
	host    string
	partial []byte
	// first and last are lines: mpiexec gives the cause first and a trace after it.
	first, last string
}

func (o *output) Write(p []byte) (int, error) {
	o.partial = append(o.partial, p...)
	for {
		line, rest, whole := bytes.Cut(o.partial, []byte("\n"))
		if !whole && len(line) < maxLine {
			return len(p), nil
		}
		o.line(string(line))
		o.partial = rest
	}
}

func (o *output) line(line string) {
	if m := exitLine.FindStringSubmatch(line); m != nil && o.host == "" {
		hosts := o.job.launcher.hosts
		if i := MatchHost(hosts, m[2]); i >= 0 {
			status, _ := strconv.Atoi(m[1]) // a shell wrote it
			o.job.tell(hosts[i], o.explainAgent(status))
		}
		return
	}
	line = strings.TrimSpace(strings.Map(printable, line))
	if line == "" {
		return
	}
	o.job.log(o.host, line)
	if strings.ContainsFunc(line, unicode.IsLetter) { // not a rule of dashes
		o.last = fmt.Sprintf("%.300s", line)
		if o.first == "" {
			o.first = o.last
		}
	}
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return ' '
}

// explainAgent words the status of one agent of a single launch, whose output is mixed with the others'.
func (o *output) explainAgent(status int) string {
	if reason := o.job.unrunnable(status); reason != "" {
		return reason
	}
	if status > 128 {
		return fmt.Sprintf("its agent ended with signal: %v", syscall.Signal(status-128))
	}
	reason := fmt.Sprintf("its agent ended with exit status %d", status)
	if status != 0 && o.last != "" {
		reason += "; the launch last printed: " + o.last
	}
	return reason
}

// explain words the end of the launch process.
func (o *output) explain(status int, how string) string {
	switch {
	case o.host == "" && o.first != o.last:
		return how + ": " + o.first + " ... " + o.last
	case o.last != "":
		return how + ": " + o.last
	case o.host != "" && o.job.unrunnable(status) != "": // PBS keeps a task's output to itself
		return o.job.unrunnable(status)
	}
	return how
}

// unrunnable words the statuses by which a shell says that it could not run the agent.
func (j *Job) unrunnable(status int) string {
	switch status {
	case 126:
		return j.spec.Program + " cannot be executed there"
	case 127:
		return j.spec.Program + " was not found there: install fabt at the same path on every node"
	}
	return ""
}
