package fabric

// #include "binding.h"
import "C"

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"unsafe"
)

// This file holds what an endpoint needs to serve many peers from several threads.

// Context is how a completion names the operation.
func (o *Op) Context() uintptr { return uintptr(unsafe.Pointer(o)) }

// SharedCQ is one thread's way into a queue of an FI_THREAD_SAFE domain.
type SharedCQ struct {
	cq      *CQ
	entries *[batch]Completion
}

// An error entry borrows the provider's memory until the next one is read.
var readingError sync.Mutex

// Share lets one more thread read the queue.
func (cq *CQ) Share() *SharedCQ {
	return &SharedCQ{cq, (*[batch]Completion)(C.malloc(batch * C.sizeof_struct_fi_cq_tagged_entry))}
}

// Read is CQ.Read. It takes few completions at a time, which leaves some to the other threads.
func (s *SharedCQ) Read() ([]Completion, error) {
	const few = 16
	switch n := C.traced_fi_cq_read(s.cq.raw, unsafe.Pointer(s.entries), few); {
	case n > few:
		return nil, check("fi_cq_read", -C.FI_EOVERRUN)
	case n >= 0:
		return s.entries[:n], nil
	case n == -C.FI_EAGAIN || n == -C.FI_EINTR:
		return nil, nil
	case n == -C.FI_EAVAIL:
		readingError.Lock()
		defer readingError.Unlock()
		return nil, s.cq.readError()
	default:
		return nil, check("fi_cq_read", int(n))
	}
}

// Free ends the thread's use of the queue.
func (s *SharedCQ) Free() { C.free(unsafe.Pointer(s.entries)) }

// ThresholdError says why a multi-receive buffer might not be released in time for a message.
type ThresholdError struct{ Reason error }

func (e *ThresholdError) Error() string {
	return "FI_OPT_MIN_MULTI_RECV cannot be set: " + e.Reason.Error()
}

// OpenMultiRecvPort opens a port whose multi-receive buffers always have room for a message of that length.
func (d *Domain) OpenMultiRecvPort(queueSize, peers, longest int) (*Port, error) {
	value := binary.NativeEndian.AppendUint64(nil, uint64(longest))
	// Before 2.0 shm crashes on any option before fi_enable. Its own threshold is ample.
	keepsDefault := d.Info.Quirks.Local
	p := &Port{}
	err := p.open(d, queueSize, peers, false, func() error {
		if keepsDefault {
			return nil
		}
		err := p.SetOption(C.FI_OPT_MIN_MULTI_RECV, value)
		if declined(err) || errors.Is(err, Errno(C.FI_ENOPROTOOPT)) {
			return &ThresholdError{err}
		}
		return err
	})
	if err == nil && keepsDefault {
		_, err = p.GetOption(C.FI_OPT_MIN_MULTI_RECV, value, len(value))
		if least := binary.NativeEndian.Uint64(value); err == nil && least < uint64(longest) {
			err = &ThresholdError{fmt.Errorf("it is %d, and a request may have %d bytes", least, longest)}
		}
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}
