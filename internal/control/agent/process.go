package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/prometheus/procfs"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/work"
)

const (
	// termGrace is the time between TERM and KILL.
	termGrace = 500 * time.Millisecond
	// killLimit is how long a killed process may stay in a driver before it is given up.
	killLimit = 10 * time.Second
)

// process is a child at work on one task.
type process struct {
	*child
	name          string
	status        protocol.TaskStatus
	outcome       *result.Outcome
	expectsSignal bool
	// spare means that it has passed, and waits for another task.
	spare bool
	// reused means that it has served other tasks.
	reused bool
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
	c := &process{child: new(child), name: params.Role.Program.Command(), expectsSignal: params.Role.Spec.Modes.Has(work.Cancel)}
	var ended protocol.TaskResult
	counters := p.watchCounters(&params)
	err := c.start(p, &params)
	if err == nil {
		ended = c.watch(ctx, controls, update)
	}
	if err == nil && ended.Outcome.Library != "" {
		err = checkLibrary(p.library(params.Variant.Library), ended.Outcome.Library)
	}
	if err != nil {
		ended.Outcome = unable(err)
	}
	ended.Log, ended.Frozen, ended.Reused = c.log.bytes(), c.frozen, c.reused
	ended.Adapter, ended.Counters = p.movedCounters(counters, ended.Outcome.Device)
	ended.Outcome.LinkBitsPerSecond = cmp.Or(p.linkSpeed(ended.Adapter), ended.Outcome.LinkBitsPerSecond)
	noteChanges(&ended, &params)
	if c.spare {
		p.spares.put(c.child)
	}
	return ended
}

func failure(cause result.Cause, format string, args ...any) result.Outcome {
	return result.Outcome{Result: result.Fail, Cause: cause, Detail: fmt.Sprintf(format, args...)}
}

// start gives the task to a process that waits for one, or else to a new one.
func (c *process) start(p *Programs, params *protocol.Params) error {
	path, err := findProgram(params.Role.Program)
	if err != nil {
		return err
	}
	env, err := p.variables(params)
	if err != nil {
		return err
	}
	args, key := p.arguments(params), p.reuseKey(params, env)
	var spare *child
	if !params.Fresh {
		spare = p.spares.take(params.Batch, key)
	}
	c.child, c.reused = cmp.Or(spare, &child{batch: params.Batch, key: key}), spare != nil
	// Without the flags that only an agent needs, so that a person can paste it.
	c.log.restart(commandMark + shellescape.QuoteCommand(slices.Concat(env, []string{path}, args)) + "\n")
	if c.batch != "" {
		args = append([]string{"--more"}, args...)
	}
	args, c.started = slices.Concat(eventsFlag, args), time.Now()
	if spare == nil {
		return c.spawn(path, args, env, params.Role.Barrier || c.batch != "")
	}
	fmt.Fprintf(&c.log, "fabtrun: process %d served earlier steps, and was given this command line by --more\n", c.cmd.Process.Pid)
	c.give(args)
	return nil
}

// watch follows the process until it has been reaped, or has passed and waits for more.
func (c *process) watch(ctx context.Context, controls Controls, update func(protocol.TaskStatus)) protocol.TaskResult {
	// drain takes the last events, without waiting for a descendant that holds the pipe.
	drain := func() {
		_ = c.pipe.SetReadDeadline(time.Now().Add(time.Second))
		for event := range c.events {
			c.hear(event)
		}
		_ = c.pipe.Close()
	}
	// The line that says it waits is the last of its log, but may overtake the outcome.
	var waits <-chan struct{}
	var signal result.Signal
	var strike, escalate <-chan time.Time
	for stop, incoming := ctx.Done(), c.events; ; {
		select {
		case event, open := <-incoming:
			switch {
			case !open:
				incoming = nil
			case c.hear(event):
				update(c.status)
			case c.batch != "" && c.outcome.Result == result.OK:
				waits = c.log.waits
			}
		case <-waits:
			if !c.stopping {
				c.spare = true
				return protocol.TaskResult{Outcome: *c.outcome, Seconds: time.Since(c.started).Seconds(), Env: work.FabricVariables(c.cmd.Env)}
			}
			waits = nil
			_ = c.input.Close() // the signal may have come too late to be noticed
		case <-controls.Release:
			controls.Release = nil
			c.release()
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
		case <-c.exited:
			drain()
			return c.result(c.exitedAt)
		}
	}
}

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
	case event.Tally != nil:
		c.status.Tally = *event.Tally
	case event.Advances > 0:
		c.status.Advances = event.Advances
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
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return false
	}
	stat, err := proc.Stat()
	return err == nil && strings.EqualFold(stat.State, "T")
}
