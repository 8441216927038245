package fabric

/*
#include "binding.h"

// The padding is for a newer library, and for the data that follows an event.
struct event {
	struct fi_eq_err_entry entry;
	char padding[256];
	uint32_t kind;
};
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"
)

type event = C.struct_event

// EventError is an entry of an endpoint's event queue: an error that belongs to
// no operation or, with a zero Code, an event that nothing asked for.
type EventError struct {
	Code Errno
	// Event names an entry that is no error.
	Event string
	ProviderError
}

func (e *EventError) Error() string {
	if e.Code == 0 {
		return "event queue: unexpected " + e.Event
	}
	return "event queue: " + e.describe(e.Code)
}

// Unwrap returns the code.
func (e *EventError) Unwrap() error { return e.Code }

// bindEQ gives the endpoint an event queue if the provider has one for it.
// efa aborts the process when it has an error for an endpoint without.
func (e *Endpoint) bindEQ() error {
	const size = 64
	attr := C.struct_fi_eq_attr{size: size, wait_obj: C.FI_WAIT_NONE}
	var eq *C.struct_fid_eq
	err := opened("fi_eq_open", C.traced_fi_eq_open(e.domain.fabric, &attr, &eq))
	if declined(err) {
		return nil
	} else if err != nil {
		return err
	}
	err = check("fi_ep_bind(eq)", int(C.traced_fi_ep_bind(e.raw, &eq.fid, 0)))
	if err == nil {
		e.eq, e.event = eq, (*C.struct_event)(C.malloc(C.sizeof_struct_event))
		return nil
	}
	if declined(err) {
		err = nil
	}
	return errors.Join(err, closeFID("fi_close(eq)", &eq.fid))
}

// ReadEvent returns the next entry of the event queue as an *EventError, or nil.
func (e *Endpoint) ReadEvent() error {
	if e.eq == nil {
		return nil
	}
	*e.event = C.struct_event{}
	entry := &e.event.entry
	n := C.traced_fi_eq_read(e.eq, &e.event.kind, unsafe.Pointer(entry), C.size_t(unsafe.Offsetof(e.event.kind)))
	switch {
	case n == 0 || n == -C.FI_EAGAIN || n == -C.FI_EINTR:
		return nil
	case n > 0:
		return &EventError{Event: C.GoString(C.fi_tostr(unsafe.Pointer(&e.event.kind), C.FI_TYPE_EQ_EVENT))}
	case n != -C.FI_EAVAIL:
		return check("fi_eq_read", int(n))
	}
	n = C.traced_fi_eq_readerr(e.eq, entry)
	if n < 0 {
		return check("fi_eq_readerr", int(n))
	}
	code := Errno(max(entry.err, -entry.err))
	own := providerError(code, entry.prov_errno, entry.err_data, func(buffer *C.char, size C.size_t) *C.char {
		return C.fi_eq_strerror(e.eq, entry.prov_errno, entry.err_data, buffer, size)
	})
	if code == 0 {
		return &EventError{Event: fmt.Sprintf("error entry without a code (the provider's is %d)", own.ProviderCode)}
	}
	return &EventError{Code: code, ProviderError: own}
}

func (e *Endpoint) closeEQ() error {
	if e.eq == nil {
		return nil
	}
	err := closeFID("fi_close(eq)", &e.eq.fid)
	C.free(unsafe.Pointer(e.event))
	e.eq, e.event = nil, nil
	return err
}
