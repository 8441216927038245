package transfer

import (
	"errors"
	"fmt"
	"syscall"

	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// failure is an error that knows its cause.
type failure struct {
	cause result.Cause
	error
}

func (f *failure) Unwrap() error { return f.error }

func failf(cause result.Cause, format string, args ...any) error {
	return &failure{cause, fmt.Errorf(format, args...)}
}

// causeOf classifies an error. One that carries no cause arose in setting up.
func causeOf(err error) result.Cause {
	var known *failure
	var wait *fabric.WaitError
	switch {
	case errors.As(err, &known):
		return known.cause
	case errors.Is(err, wire.ErrMalformed):
		return result.Violation
	case errors.As(err, &wait):
		return result.Unsupported
	case exhausted(err):
		return result.Limit
	}
	return result.Setup
}

// errnoOf finds the system's or libfabric's code, which agree where both exist.
func errnoOf(err error) syscall.Errno {
	var code fabric.Errno
	if errors.As(err, &code) {
		return syscall.Errno(code)
	}
	var errno syscall.Errno
	errors.As(err, &errno)
	return errno
}

func exhausted(err error) bool {
	switch errnoOf(err) {
	case syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE, syscall.ENOSPC:
		return true
	}
	return false
}

// trafficFailure classifies the error of a post or a completion.
func trafficFailure(err error) error {
	switch errnoOf(err) {
	case syscall.ECONNRESET, syscall.ECONNREFUSED, syscall.ECONNABORTED, syscall.ENOTCONN, syscall.EPIPE,
		syscall.ESHUTDOWN, syscall.ETIMEDOUT, syscall.EHOSTUNREACH, syscall.EHOSTDOWN, syscall.ENETUNREACH,
		syscall.ENETDOWN, syscall.ECANCELED, syscall.EIO, syscall.EREMOTEIO, syscall.ESRCH, syscall.ENOENT:
		return failf(result.PeerLost, "lost the peer: %w", err)
	case syscall.Errno(fabric.ErrTruncated), syscall.EMSGSIZE:
		return failf(result.Violation, "oversized message: %w", err)
	}
	if exhausted(err) {
		return &failure{result.Limit, err}
	}
	return &failure{result.Violation, err}
}

// errAborted is the failure of sessions that their own process stops. The
// process knows why, so this never becomes the outcome.
var errAborted = failf(result.Cancelled, "stopped")
