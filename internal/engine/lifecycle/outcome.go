package lifecycle

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/text"
)

// failure is an error that knows its cause.
type failure struct {
	cause result.Cause
	error
}

func (f *failure) Unwrap() error { return f.error }

// Failf makes an error with a cause.
func Failf(cause result.Cause, format string, args ...any) error {
	return &failure{cause, fmt.Errorf(format, args...)}
}

// StoppedBy is the failure of a process that did not expect the signal.
func StoppedBy(signal os.Signal) error {
	number, _ := signal.(syscall.Signal)
	return Failf(result.Cancelled, "stopped by %s", unix.SignalName(number))
}

// CauseOf classifies an error. One that carries no cause arose in setting up.
func CauseOf(err error) result.Cause {
	var known *failure
	var wait *fabric.WaitError
	switch {
	case errors.As(err, &known):
		return known.cause
	case errors.Is(err, wire.ErrMalformed):
		return result.Violation
	case errors.As(err, &wait):
		return result.Unsupported
	case Exhausted(err):
		return result.Limit
	}
	return result.Setup
}

// Errno finds the system's or libfabric's code, which agree where both exist.
func Errno(err error) syscall.Errno {
	var code fabric.Errno
	if errors.As(err, &code) {
		return syscall.Errno(code)
	}
	var errno syscall.Errno
	errors.As(err, &errno)
	return errno
}

// Outcome judges a process that ended with err, which may be nil.
func Outcome(err error) result.Outcome {
	o := result.Outcome{Result: result.OK, Libfabric: fabric.Version(), Library: fabric.Library()}
	if err == nil {
		return o
	}
	if CauseOf(err) == result.Limit {
		err = AtLimit(err, remedyFor(err))
	}
	// Neither joined errors nor a peer's text may break up a report.
	o.Result, o.Cause, o.Detail = result.Fail, CauseOf(err), text.Line(strings.ReplaceAll(err.Error(), "\n", "; "))
	if o.Cause == result.Unsupported {
		o.Result = result.Skip
	}
	return o
}

// Finish adds to an outcome what this process ran on, if it got so far, its pauses and
// settings, and whether it closed everything. It removes the shared memory of what is still open.
func Finish(o result.Outcome, info *fabric.Info) result.Outcome {
	fabric.RemoveSharedMemory()
	o.Libfabric, o.Library, o.Released = fabric.Version(), fabric.Library(), fabric.OpenHandles() == 0
	o.Paused, o.Changed = Paused().Seconds(), fabric.Changed()
	if info != nil {
		o.Provider, o.Device = info.Provider, info.Device
	}
	return o
}
