package fabric

// #include "binding.h"
import "C"

import (
	"fmt"
	"strings"
	"unsafe"
)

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

// ProviderError is what a provider adds to an error entry. Hardware providers
// report many different faults as one FI_EIO.
type ProviderError struct {
	// ProviderCode is prov_errno, such as the status of a verbs work completion.
	ProviderCode int
	// ProviderText is from fi_cq_strerror or fi_eq_strerror, if it says anything new.
	ProviderText string
}

func providerError(code Errno, own C.int, data unsafe.Pointer, strerror func(*C.char, C.size_t) *C.char) ProviderError {
	p := ProviderError{ProviderCode: int(own)}
	if data == nil && !p.differs(code) {
		return p
	}
	const size = 1024
	buffer := (*C.char)(C.calloc(1, size+1))
	defer C.free(unsafe.Pointer(buffer))
	text := C.GoString(strerror(buffer, size))
	// libfabric's default takes any provider's code for an errno.
	if text != C.GoString(C.fi_strerror(own)) {
		p.ProviderText = strings.Join(strings.Fields(text), " ")
	}
	return p
}

func (p ProviderError) differs(code Errno) bool {
	return p.ProviderCode != 0 && max(p.ProviderCode, -p.ProviderCode) != int(code)
}

func (p ProviderError) describe(code Errno) string {
	text := code.Error()
	if p.differs(code) {
		text += fmt.Sprintf(", provider's code %d", p.ProviderCode)
	}
	if p.ProviderText != "" {
		text += ": " + p.ProviderText
	}
	return text
}
