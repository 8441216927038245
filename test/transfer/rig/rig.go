// Package rig builds fabtget and fabtput, and runs them as real processes for
// tests and benchmarks. It keeps them on loopback.
package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"fabt/internal/result"
)

// limit bounds every process.
const limit = 3 * time.Minute

// Rig is a build of the two programs, and the surroundings that they run in.
type Rig struct {
	Dir      string
	Provider string
	Env      []string
	// Stdin, if set, is the programs' standard input.
	Stdin *os.File
	// Wrapper, if set, is a command that runs the program.
	Wrapper []string
}

// On returns the rig with another provider.
func (r Rig) On(provider string) Rig {
	r.Provider = provider
	return r
}

// With returns the rig with more variables.
func (r Rig) With(env ...string) Rig {
	r.Env = append(r.Env[:len(r.Env):len(r.Env)], env...)
	return r
}

// Under returns the rig with a shell's ulimit, such as "-n 16".
func (r Rig) Under(ulimit string) Rig {
	// A test that plays a peer has libfabric's descriptors open, and every child inherits them.
	// They would take the few that Go's runtime needs to start.
	const closeInherited = "exec 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-; "
	r.Wrapper = []string{"sh", "-c", closeInherited + "ulimit " + ulimit + ` && exec "$@"`, "sh"}
	return r
}

// Process is a running program.
type Process struct {
	*exec.Cmd
	t              testing.TB
	events         *json.Decoder
	stdout, stderr bytes.Buffer
}

// Result is how a program ended.
type Result struct {
	result.Outcome
	Status         int
	Stdout, Stderr string
}

// Command makes a command that ends with the test, or with the test's process.
func Command(t testing.TB, env []string, path string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	t.Cleanup(func() {
		cancel()
		if cmd.Process != nil {
			_ = cmd.Wait() // it has usually been waited for
			for _, name := range SharedMemory(cmd.Process.Pid) {
				_ = os.Remove(name) // left by a killed process
			}
		}
	})
	return cmd
}

// SharedMemory lists a process's entries in /dev/shm.
func SharedMemory(pid int) []string {
	names, _ := filepath.Glob(fmt.Sprintf("/dev/shm/%d[:_]*", pid)) // the pattern is well formed
	return names
}

// Start starts a program with flags that are split on spaces.
func (r Rig) Start(t testing.TB, program, flags string) *Process {
	t.Helper()
	events, sink, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	args := append([]string{"--events", "3"}, strings.Fields(flags)...)
	for _, usual := range [][]string{{"--provider", r.Provider}, {"--iface", "lo"}} {
		if !slices.Contains(args, usual[0]) {
			args = append(usual, args...)
		}
	}
	args = slices.Concat(r.Wrapper, []string{filepath.Join(r.Dir, program)}, args)
	p := &Process{Cmd: Command(t, r.Env, args[0], args[1:]...), t: t, events: json.NewDecoder(events)}
	p.Stdout, p.Stderr, p.ExtraFiles = &p.stdout, &p.stderr, []*os.File{sink}
	if r.Stdin != nil {
		p.Stdin = r.Stdin
	}
	t.Cleanup(func() { _ = events.Close() })
	err = p.Start()
	if closeErr := sink.Close(); err != nil || closeErr != nil {
		t.Fatal(err, closeErr)
	}
	return p
}

// Get starts fabtget, and returns it with its address.
func (r Rig) Get(t testing.TB, flags string) (*Process, string) {
	t.Helper()
	p := r.Start(t, "fabtget", flags)
	return p, p.await(func(e result.Event) bool { return e.Address != "" }).Address
}

// Put starts fabtput.
func (r Rig) Put(t testing.TB, flags, address string) *Process {
	t.Helper()
	return r.Start(t, "fabtput", flags+" "+address)
}

// Pair runs both programs to their end.
func (r Rig) Pair(t testing.TB, getFlags, putFlags string) (get, put Result) {
	t.Helper()
	server, address := r.Get(t, getFlags)
	client := r.Put(t, putFlags, address)
	put = client.Wait()
	return server.Wait(), put
}

func (p *Process) await(wanted func(result.Event) bool) result.Event {
	p.t.Helper()
	for {
		var e result.Event
		if err := p.events.Decode(&e); err != nil || e.Outcome != nil {
			p.t.Fatalf("%s ended early: %s", p.Args, p.Wait().Stderr)
		} else if wanted(e) {
			return e
		}
	}
}

// AwaitFlowing returns once all the program's sessions have moved data.
func (p *Process) AwaitFlowing() {
	p.t.Helper()
	p.await(func(e result.Event) bool { return e.Flowing })
}

// AwaitReady returns once the program waits at its barrier.
func (p *Process) AwaitReady() {
	p.t.Helper()
	p.await(func(e result.Event) bool { return e.Ready })
}

// AwaitAdvances waits until the program has told of so many slow starts.
func (p *Process) AwaitAdvances(count int64) {
	p.t.Helper()
	p.await(func(e result.Event) bool { return e.Advances >= count })
}

// Signal sends a signal.
func (p *Process) Signal(signal syscall.Signal) {
	p.t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

// Wait waits for the program's end.
func (p *Process) Wait() (r Result) {
	for {
		var e result.Event
		if p.events.Decode(&e) != nil {
			break
		} else if e.Outcome != nil {
			r.Outcome = *e.Outcome
		}
	}
	_ = p.Cmd.Wait() // the status is in the result
	r.Status, r.Stdout, r.Stderr = p.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String()
	return r
}

// MustPass checks for a clean success.
func (r Result) MustPass(t testing.TB) Result {
	t.Helper()
	if r.Status != 0 || r.Result != result.OK || !r.Released {
		t.Fatalf("status %d, %+v\n%s", r.Status, r.Outcome, r.Stderr)
	}
	return r
}

// MustFail checks for exit status 1, and one line with the cause and the text.
func (r Result) MustFail(t testing.TB, cause result.Cause, text string) Result {
	t.Helper()
	line := string(cause) + ": " + r.Detail + "\n"
	if r.Status != 1 || r.Cause != cause || !strings.Contains(r.Detail, text) || !strings.HasSuffix(r.Stderr, line) || strings.Count(r.Stderr, "\n") != 1 {
		t.Fatalf("want %s with %q, got status %d, %+v\n%s", cause, text, r.Status, r.Outcome, r.Stderr)
	}
	return r
}
