package agent

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"al.essio.dev/pkg/shellescape"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
)

const (
	// termGrace is the time between TERM and KILL.
	termGrace = 500 * time.Millisecond
	// killLimit is how long a killed process may stay in a driver before it is given up.
	killLimit = 10 * time.Second
)

// process is one run of fabtget or fabtput.
type process struct {
	name    string
	cmd     *exec.Cmd
	log     logBuffer
	status  protocol.TaskStatus
	outcome *result.Outcome
	// barrier is the standard input of a process that waits for its end.
	barrier io.Closer
	// frozen means that it stood still when it was to be ended.
	frozen bool
	// stopping and killed say how far the agent went to end it.
	stopping, killed bool
	started, counted time.Time
}

// Run implements Starter.
func (p *Programs) Run(ctx context.Context, params protocol.Params, controls Controls, update func(protocol.TaskStatus)) protocol.TaskResult {
	if ctx.Err() != nil {
		return protocol.TaskResult{Outcome: failure(result.Cancelled, "it was stopped before it started"), Stopped: true}
	}
	c := &process{name: params.Role.Program.Command()}
	var ended protocol.TaskResult
	counters := p.watchCounters(&params)
	err := onLockedThread(func() error {
		events, err := c.start(p, &params)
		if err == nil {
			ended = c.watch(ctx, events, controls, update)
		}
		return err
	})
	if err == nil && ended.Outcome.Library != "" {
		err = checkLibrary(p.library(params.Variant.Library), ended.Outcome.Library)
	}
	if err != nil {
		ended.Outcome = unable(err)
	}
	ended.Log, ended.Frozen = c.log.bytes(), c.frozen
	ended.Adapter, ended.Counters = counters.Moved(ended.Outcome.Device)
	noteChanges(&ended, &params)
	return ended
}

func failure(cause result.Cause, format string, args ...any) result.Outcome {
	return result.Outcome{Result: result.Fail, Cause: cause, Detail: fmt.Sprintf(format, args...)}
}

func (c *process) start(p *Programs, params *protocol.Params) (*os.File, error) {
	path, err := findProgram(params.Role.Program)
	if err != nil {
		return nil, err
	}
	env, err := p.variables(params)
	if err != nil {
		return nil, err
	}
	events, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = childEnd.Close() }()
	args := p.arguments(params)
	c.cmd = command(context.Background(), path, slices.Concat(eventsFlag, args), env)
	if params.Role.Barrier {
		if c.barrier, err = c.cmd.StdinPipe(); err != nil {
			_ = events.Close()
			return nil, err
		}
	}
	c.cmd.Stdout, c.cmd.Stderr, c.cmd.ExtraFiles = &c.log, &c.log, []*os.File{childEnd}
	// Without the pipe for events, so that a person can paste it.
	fmt.Fprintf(&c.log, "%s%s\n", commandMark, shellescape.QuoteCommand(slices.Concat(env, []string{path}, args)))
	c.started = time.Now()
	if err := c.cmd.Start(); err != nil {
		_ = events.Close()
		return nil, err
	}
	return events, nil
}

func readEvents(pipe io.Reader, events chan<- result.Event) {
	defer close(events)
	lines := bufio.NewScanner(pipe)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		var event result.Event
		if json.Unmarshal(lines.Bytes(), &event) == nil {
			events <- event
		}
	}
}

// watch follows the process until it has been reaped.
func (c *process) watch(ctx context.Context, pipe *os.File, controls Controls, update func(protocol.TaskStatus)) protocol.TaskResult {
	events, exited := make(chan result.Event), make(chan time.Time, 1)
	go readEvents(pipe, events)
	go func() {
		_ = c.cmd.Wait() // ProcessState tells all
		exited <- time.Now()
	}()
	// drain takes the last events, without waiting for a descendant that holds the pipe.
	drain := func() {
		_ = pipe.SetReadDeadline(time.Now().Add(time.Second))
		for event := range events {
			c.hear(event)
		}
		_ = pipe.Close()
	}
	var signal result.Signal
	var strike, escalate <-chan time.Time
	for stop, incoming := ctx.Done(), events; ; {
		select {
		case event, open := <-incoming:
			if !open {
				incoming = nil
			} else if c.hear(event) {
				update(c.status)
			}
		case <-controls.Release:
			controls.Release = nil
			if c.barrier != nil {
				_ = c.barrier.Close() // a process that has ended needs no release
			}
		case order := <-controls.Interrupt:
			signal, strike = order.Signal, time.After(order.After)
		case <-strike:
			c.status.Interrupted = c.strike(signal)
			update(c.status)
		case <-stop:
			stop, strike, controls, escalate = nil, nil, Controls{}, time.After(termGrace)
			c.frozen = standsStill(c.cmd.Process.Pid)
			c.stopping = c.signal(syscall.SIGTERM)
			c.signal(syscall.SIGCONT)
		case <-escalate:
			if c.killed {
				drain()
				return protocol.TaskResult{Outcome: failure(result.Hang, "%s (process %d) outlived SIGKILL by %v", c.name, c.cmd.Process.Pid, killLimit)}
			}
			c.signal(syscall.SIGKILL)
			c.killed, escalate = true, time.After(killLimit)
		case at := <-exited:
			drain()
			return c.result(at)
		}
	}
}

func (c *process) signal(sig syscall.Signal) bool { return c.cmd.Process.Signal(sig) == nil }

func (c *process) strike(signal result.Signal) bool {
	sig, known := map[result.Signal]syscall.Signal{
		result.Interrupt: syscall.SIGINT, result.Kill: syscall.SIGKILL, result.Freeze: syscall.SIGSTOP,
	}[signal]
	return known && c.signal(sig)
}

// hear takes an event, and reports whether the task's status changed.
func (c *process) hear(event result.Event) bool {
	now := time.Now()
	switch {
	case event.Outcome != nil:
		c.outcome = event.Outcome
	case event.Address != "":
		c.status.Address = event.Address
	case event.Ready:
		c.status.Ready = true
	case event.Flowing:
		c.status.Flowing, c.counted = true, now
	case event.Bytes > c.status.Bytes:
		if elapsed := now.Sub(c.counted); !c.counted.IsZero() && elapsed > time.Millisecond {
			c.status.Rate = float64(event.Bytes-c.status.Bytes) / elapsed.Seconds()
		}
		c.status.Bytes, c.counted = event.Bytes, now
	}
	return event.Outcome == nil
}

// standsStill reports whether a process is stopped, by a signal or a debugger.
func standsStill(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	state := bytes.TrimSpace(stat[bytes.LastIndexByte(stat, ')')+1:])
	return bytes.HasPrefix(bytes.ToUpper(state), []byte("T"))
}
