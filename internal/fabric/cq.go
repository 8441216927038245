package fabric

/*
#cgo noescape fabt_spin
#cgo nocallback fabt_spin
#include "ops.h"

static int cq_trywait(struct fid_fabric *fabric, struct fid_cq *cq) {
	struct fid *fid = &cq->fid;
	return TRACED(fi_trywait, fabric, &fid, 1);
}

// The entry grew in 1.20, and a newer library may fill more than these headers know.
struct padded_error {
	struct fi_cq_err_entry entry;
	char padding[64];
};
*/
import "C"

import (
	"errors"
	"unsafe"
)

// batch is the most completions that one Read returns.
const batch = 128

// Completion has the layout of fi_cq_tagged_entry.
type Completion struct {
	Context uintptr
	Flags   uint64
	Len     uintptr
	Buf     uintptr
	Data    uint64
	Tag     uint64
}

// CompletionError is an operation that ended in an error.
type CompletionError struct {
	Completion
	Code Errno
	// Overflow counts the bytes that a truncated receive lost.
	Overflow int
	ProviderError
}

func (e *CompletionError) Error() string { return e.describe(e.Code) }

// Unwrap returns the code.
func (e *CompletionError) Unwrap() error { return e.Code }

// WaitError says why a queue can have no descriptor.
type WaitError struct{ Reason error }

func (e *WaitError) Error() string { return "no wait descriptor: " + e.Reason.Error() }

// CQ is a completion queue.
type CQ struct {
	// FD is the wait descriptor, or -1.
	FD int

	raw     *C.struct_fid_cq
	domain  *Domain
	entries *[batch]Completion
	// bindings counts those of open endpoints.
	bindings int
}

// OpenCQ opens a queue. With wait it has a descriptor, or the error is a *WaitError.
func (d *Domain) OpenCQ(size int, wait bool) (*CQ, error) {
	if !wait {
		return d.openCQ(size, C.FI_CQ_FORMAT_TAGGED, C.FI_WAIT_NONE)
	}
	cq, err := d.openCQ(size, C.FI_CQ_FORMAT_TAGGED, C.FI_WAIT_FD)
	if declined(err) {
		return nil, d.blameWait(size, err)
	} else if err != nil {
		return nil, err
	}
	var fd C.int
	err = check("fi_control(FI_GETWAIT)", int(C.traced_fi_control(&cq.raw.fid, C.FI_GETWAIT, unsafe.Pointer(&fd))))
	if declined(err) {
		err = &WaitError{err}
	}
	if err != nil {
		return nil, errors.Join(err, cq.Close())
	}
	cq.FD = int(fd)
	return cq, nil
}

// declined is true for the codes with which providers turn down a wait object,
// which fi_getinfo does not advertise. Any other is a failure.
func declined(err error) bool {
	code, _ := errors.AsType[Errno](err)
	return code == ErrNoSys || code == ErrNotSupported || code == ErrNoData || code == C.FI_EINVAL
}

// blameWait lays a refused queue to its wait object only if one without opens.
func (d *Domain) blameWait(size int, refusal error) error {
	plain, err := d.OpenCQ(size, false)
	if err == nil {
		err = plain.Close()
	}
	if err != nil {
		return err
	}
	return &WaitError{refusal}
}

func (d *Domain) openCQ(size int, format C.enum_fi_cq_format, wait C.enum_fi_wait_obj) (*CQ, error) {
	if reason := d.Info.Quirks.NoWait; reason != "" && wait != C.FI_WAIT_NONE {
		return nil, &WaitError{errors.New(reason)}
	}
	attr := C.struct_fi_cq_attr{size: C.size_t(size), format: format, wait_obj: wait}
	var raw *C.struct_fid_cq
	if err := opened("fi_cq_open", C.traced_fi_cq_open(d.raw, &attr, &raw)); err != nil {
		return nil, err
	}
	entries := (*[batch]Completion)(C.malloc(batch * C.sizeof_struct_fi_cq_tagged_entry))
	return &CQ{FD: -1, raw: raw, domain: d, entries: entries}, nil
}

// Read drives progress and returns the completions at hand, which last until
// the next Read. A failed operation comes alone, as a *CompletionError.
func (cq *CQ) Read() ([]Completion, error) { return cq.Spin(1) }

// Spin is Read, tried up to that many times within one call into C.
func (cq *CQ) Spin(tries int) ([]Completion, error) {
	return cq.completions(C.fabt_spin(handle(cq.raw), handle(cq.entries), batch, C.int(tries)))
}

// completions is what a result of fi_cq_read stands for.
func (cq *CQ) completions(n C.ssize_t) ([]Completion, error) {
	switch {
	case n >= 0:
		return cq.entries[:n], nil
	case n == -C.FI_EAGAIN || n == -C.FI_EINTR:
		return nil, nil
	case n == -C.FI_EAVAIL:
		return nil, cq.readError()
	}
	return nil, check("fi_cq_read", int(n))
}

func (cq *CQ) readError() error {
	padded := (*C.struct_padded_error)(C.malloc(C.sizeof_struct_padded_error))
	defer C.free(unsafe.Pointer(padded))
	C.memset(unsafe.Pointer(padded), 0, C.sizeof_struct_padded_error)
	e := &padded.entry
	if n := C.traced_fi_cq_readerr(cq.raw, e); n == 0 || n == -C.FI_EAGAIN {
		return nil
	} else if n < 0 {
		return check("fi_cq_readerr", int(n))
	}
	code := Errno(max(e.err, -e.err)) // some providers store it negated
	own := providerError(code, e.prov_errno, e.err_data, func(buffer *C.char, size C.size_t) *C.char {
		if cq.bindings == 0 {
			return nil // rxm asks the queue's first endpoint, even if there is none
		}
		return C.fi_cq_strerror(cq.raw, e.prov_errno, e.err_data, buffer, size)
	})
	return &CompletionError{Completion: *(*Completion)(unsafe.Pointer(e)), Code: code, Overflow: int(e.olen), ProviderError: own}
}

// TryWait reports whether it is safe to sleep on FD.
func (cq *CQ) TryWait() (bool, error) {
	rc := C.cq_trywait(cq.domain.fabric, cq.raw)
	if rc == -C.FI_EAGAIN || rc == -C.FI_EINTR {
		return false, nil
	}
	return rc == 0, check("fi_trywait", int(rc))
}

// Close closes the queue, after its endpoints.
func (cq *CQ) Close() error {
	err := closeFID("fi_close(cq)", &cq.raw.fid)
	if err == nil {
		C.free(unsafe.Pointer(cq.entries))
	}
	return err
}
