package fabric

// #include "binding.h"
import "C"

import "fmt"

// Errno is a libfabric error code, as a positive number. Use it with errors.Is.
type Errno int

// The codes that callers tell apart.
const (
	ErrAgain       Errno = C.FI_EAGAIN
	ErrBusy        Errno = C.FI_EBUSY
	ErrCanceled    Errno = C.FI_ECANCELED
	ErrInterrupted Errno = C.FI_EINTR
	ErrNoData      Errno = C.FI_ENODATA
	ErrNoMemory    Errno = C.FI_ENOMEM
	ErrNoSys       Errno = C.FI_ENOSYS
	ErrTooManyOpen Errno = C.FI_EMFILE
	ErrTruncated   Errno = C.FI_ETRUNC
)

func (e Errno) Error() string {
	return fmt.Sprintf("%s (%d)", C.GoString(C.fi_strerror(C.int(e))), int(e))
}

// Error is a failed call.
type Error struct {
	Call string
	Code Errno
}

func (e *Error) Error() string { return e.Call + ": " + e.Code.Error() }

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }

// check turns a negative return value into an error.
func check(call string, rc int) error {
	if rc >= 0 {
		return nil
	}
	return &Error{Call: call, Code: Errno(-rc)}
}
