package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// runLimit bounds a command that Run waits for.
const runLimit = 4 * time.Minute

// Result is how a command ended. A signal gives the status -1.
type Result struct {
	Status         int
	Stdout, Stderr string
}

func (r Result) String() string {
	return fmt.Sprintf("exit status %d\n--- stdout\n%s\n--- stderr\n%s", r.Status, r.Stdout, r.Stderr)
}

// Process is a command running on a host.
type Process struct {
	lab            *Lab
	name           string
	cmd            *exec.Cmd
	stdout, stderr buffer
	ended          chan struct{}
}

// Start starts a command on a host. Leading NAME=VALUE words set its environment.
func (l *Lab) Start(host string, args ...string) *Process {
	l.t.Helper()
	p := &Process{lab: l, name: host + ": " + strings.Join(args, " "), ended: make(chan struct{})}
	p.cmd = exec.Command("bash", slices.Concat([]string{l.script(), "exec", l.dir, host}, l.Env, args)...)
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	p.cmd.WaitDelay = time.Second
	l.check(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // Wait reports the status
		close(p.ended)
	}()
	l.started = append(l.started, p)
	return p
}

// Run runs a command on a host to its end.
func (l *Lab) Run(host string, args ...string) Result {
	l.t.Helper()
	return l.Start(host, args...).Wait(runLimit)
}

// Must runs a command that has to succeed, and returns its output.
func (l *Lab) Must(host string, args ...string) string {
	l.t.Helper()
	r := l.Run(host, args...)
	if r.Status != 0 {
		l.t.Fatalf("%s: %s: %v", host, strings.Join(args, " "), r)
	}
	return strings.TrimSpace(r.Stdout)
}

// Wait waits for the command to end, for at most limit.
func (p *Process) Wait(limit time.Duration) Result {
	p.lab.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(limit):
		p.lab.t.Fatalf("%s is still running after %v\n%s%s", p.name, limit, &p.stdout, &p.stderr)
	}
	return Result{p.cmd.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String()}
}

// Stderr returns what the command has written there so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Signal signals the command itself, which is the child of the nsenter that we started.
func (p *Process) Signal(signal syscall.Signal) {
	p.lab.t.Helper()
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", p.cmd.Process.Pid))
	p.lab.check(err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(children)))
	p.lab.check(err)
	p.lab.check(syscall.Kill(pid, signal))
}

// wakeCommands continues each nsenter, which stops itself when its child does.
func (l *Lab) wakeCommands() {
	for _, p := range l.started {
		_ = p.cmd.Process.Signal(syscall.SIGCONT) // most have ended
	}
}

// Task is a live process of a host.
type Task struct {
	// PID is its id as the test sees it.
	PID  int
	Args []string
}

// Tasks returns the live processes of a host whose program's name starts with prefix.
func (l *Lab) Tasks(host, prefix string) []Task {
	own, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/pid", l.initOf(host)))
	if err != nil {
		return nil // the host is dead
	}
	var tasks []Task
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		if ns, _ := os.Readlink(dir + "/ns/pid"); ns != own {
			continue
		}
		line, _ := os.ReadFile(dir + "/cmdline") // empty for a zombie
		args := strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
		if pid, err := strconv.Atoi(filepath.Base(dir)); err == nil && len(line) > 0 && strings.HasPrefix(filepath.Base(args[0]), prefix) {
			tasks = append(tasks, Task{pid, args})
		}
	}
	return tasks
}

// initOf returns the id of a host's first process, or 0 once the host has been killed.
func (l *Lab) initOf(host string) (pid int) {
	record, _ := os.ReadFile(filepath.Join(l.dir, "pid", host))
	_, _ = fmt.Sscan(string(record), &pid)
	return pid
}

// Kill ends a host with all its processes. Its adapters go too, so its peers hear nothing.
func (l *Lab) Kill(host string) {
	l.t.Helper()
	pid := l.initOf(host)
	if pid == 0 {
		l.t.Fatalf("%s is not up", host)
	}
	l.Isolate(host)
	l.check(syscall.Kill(pid, syscall.SIGKILL))
	l.Await("the end of "+host, time.Minute, func() bool { return len(l.Tasks(host, "")) == 0 })
	l.check(os.Remove(filepath.Join(l.dir, "pid", host)))
}

// Freeze stops every process of a host. Its kernel still answers.
func (l *Lab) Freeze(host string) {
	for range 2 { // one may have been forking
		l.signalAll(host, syscall.SIGSTOP)
	}
}

// Thaw undoes Freeze.
func (l *Lab) Thaw(host string) {
	l.signalAll(host, syscall.SIGCONT)
	l.wakeCommands()
}

func (l *Lab) signalAll(host string, signal syscall.Signal) {
	for _, task := range l.Tasks(host, "") {
		_ = syscall.Kill(task.PID, signal) // it may just have ended
	}
}

// buffer collects output that is read while it is being written.
type buffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
