package agent

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/text/limits"
	"fabt/internal/work"
)

// result squares what the process said with how it ended.
func (c *process) result(at time.Time) protocol.TaskResult {
	ended := protocol.TaskResult{Outcome: c.ending(), Seconds: at.Sub(c.started).Seconds(), Env: work.FabricVariables(c.cmd.Env)}
	if own := c.outcome; own != nil {
		o := &ended.Outcome
		o.Provider, o.Device, o.Libfabric, o.Library = own.Provider, own.Device, own.Libfabric, own.Library
		o.Paused, o.Changed = own.Paused, own.Changed
	}
	if ended.Outcome.Result != result.OK {
		removeSharedMemory(c.cmd.Process.Pid)
	}
	switch cause := ended.Outcome.Cause; {
	case !c.stopping:
	case ended.Outcome.Result == result.OK:
		// A program that expects a signal takes ours for it, even before it has a session.
		own := &ended.Outcome
		ended.Stopped = (own.Sessions.Cancelled > 0 || c.expectsSignal && own.Bytes == 0) && !c.status.Interrupted
	default:
		ended.Stopped = cause == result.Cancelled || cause == result.PeerLost
	}
	return ended
}

func (c *process) ending() result.Outcome {
	status, _ := c.cmd.ProcessState.Sys().(syscall.WaitStatus)
	log, sig := c.log.bytes(), status.Signal()
	oomKill := oomKills.roseSince(c.started)
	switch own := c.outcome; {
	case own != nil && own.Result == result.Fail && own.Cause != result.PeerLost && own.Cause != result.Cancelled:
		return *own // what went wrong first, whatever came after
	case own != nil && status.Exited() && status.ExitStatus() <= 1 && (status.ExitStatus() == 0) == (own.Result == result.OK):
		return *own
	case sig == syscall.SIGKILL && c.killed:
		return failure(result.Cancelled, "%s was killed, having ignored SIGTERM for %v", c.name, termGrace)
	case sig == syscall.SIGTERM || sig == syscall.SIGINT || sig == syscall.SIGHUP:
		return failure(result.Cancelled, "%s was ended by %s", c.name, unix.SignalName(sig))
	}
	if limit := cmp.Or(c.limitBehind(sig, oomKill), limitIn(log)); limit != "" {
		return failure(result.Limit, "%s hit a resource limit: %s", c.name, limit)
	}
	switch {
	case status.Signaled():
		return failure(result.Crash, "%s was killed by %s", c.name, cmp.Or(signalIn(log), unix.SignalName(sig)))
	case status.ExitStatus() == loaderFailure:
		return failure(result.Setup, "%s could not start: %s", c.name, tellingLine(log))
	}
	return failure(result.Crash, "%s ended with status %d: %s", c.name, status.ExitStatus(), cmp.Or(tellingLine(log), "it gave no reason"))
}

// limitBehind names the limit for which the kernel sent a signal, or returns "".
func (c *process) limitBehind(sig syscall.Signal, oomKill bool) string {
	// The kernel's own account of processor time is finer than the one it reports.
	const rounding = 100 * time.Millisecond
	used := c.cmd.ProcessState.UserTime() + c.cmd.ProcessState.SystemTime() + rounding
	seconds, limited := limits.Soft(unix.RLIMIT_CPU)
	switch {
	case sig == syscall.SIGXFSZ:
		return "SIGXFSZ: " + limits.FileSize
	case sig == syscall.SIGXCPU:
		return "SIGXCPU: " + limits.CPUTime
	case sig != syscall.SIGKILL || c.status.Interrupted:
		return ""
	case limited && used.Seconds() >= float64(seconds):
		return fmt.Sprintf("SIGKILL after %d s of processor time: %s", seconds, limits.CPUTime)
	case oomKill:
		return "SIGKILL from the OOM killer: " + limits.JobMemory
	}
	return ""
}

// unable is the outcome of a process that the agent could not run as it was asked to.
func unable(err error) result.Outcome {
	switch {
	case errors.Is(err, syscall.EMFILE):
		return failure(result.Limit, "%v: %s", err, limits.Descriptors)
	case errors.Is(err, syscall.ENFILE):
		return failure(result.Limit, "%v: %s", err, limits.SystemFiles)
	case errors.Is(err, syscall.EAGAIN):
		return failure(result.Limit, "%v: %s", err, limits.Threads())
	case errors.Is(err, syscall.ENOMEM):
		return failure(result.Limit, "%v: %s", err, limits.Memory())
	}
	return failure(result.Setup, "%v", err)
}

// loaderFailure is the status with which the dynamic loader gives up.
const loaderFailure = 127

// removeSharedMemory removes the regions that a process left, which are named for its id.
func removeSharedMemory(pid int) {
	entries, _ := os.ReadDir("/dev/shm")
	for _, entry := range entries {
		if rest, ours := strings.CutPrefix(entry.Name(), strconv.Itoa(pid)); ours && strings.IndexAny(rest, ":_") == 0 {
			_ = os.Remove(filepath.Join("/dev/shm", entry.Name()))
		}
	}
}
