package lifecycle

import (
	"errors"
	"syscall"

	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/text/limits"
)

// limitError is a failure for want of a resource.
type limitError struct {
	error
	remedy string
}

func (e *limitError) Error() string { return e.error.Error() + ": " + e.remedy }

func (e *limitError) Unwrap() error { return e.error }

// AtLimit gives an error the cause Limit and a remedy, unless either is empty or it has a remedy.
func AtLimit(err error, remedy string) error {
	_, explained := errors.AsType[*limitError](err)
	if err == nil || remedy == "" || explained {
		return err
	}
	return &failure{result.Limit, &limitError{err, remedy}}
}

// Exhausted is true if the system has run out of something.
func Exhausted(err error) bool { return remedyFor(err) != "" }

func remedyFor(err error) string {
	switch Errno(err) {
	case syscall.ENOMEM:
		return limits.Memory()
	case syscall.EMFILE:
		return limits.Descriptors
	case syscall.ENFILE:
		return limits.SystemFiles
	case syscall.ENOSPC:
		return limits.SharedMemory
	case syscall.EFBIG:
		return limits.FileSize
	}
	return ""
}

// SetupFailure blames a limit for an error in setting up, if the process is at
// one. Call it before anything is released.
func SetupFailure(err error) error {
	if err == nil || Exhausted(err) {
		return AtLimit(err, remedyFor(err))
	}
	// No call that opens something has a queue to be full: the code is pthread_create's.
	if errors.Is(err, fabric.ErrAgain) {
		return AtLimit(err, limits.Threads())
	}
	return AtLimit(err, fabric.OutOfResources())
}
