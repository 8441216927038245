package fabric

// #include "binding.h"
import "C"

import (
	"time"
	"unsafe"
)

// Format is how much a queue tells about each completion.
type Format int

// The formats. Each is a prefix of the one before.
const (
	FormatTagged Format = iota
	FormatData
	FormatMsg
	FormatContext
)

var formats = [...]struct {
	raw  C.enum_fi_cq_format
	size int
}{
	FormatTagged:  {C.FI_CQ_FORMAT_TAGGED, C.sizeof_struct_fi_cq_tagged_entry},
	FormatData:    {C.FI_CQ_FORMAT_DATA, C.sizeof_struct_fi_cq_data_entry},
	FormatMsg:     {C.FI_CQ_FORMAT_MSG, C.sizeof_struct_fi_cq_msg_entry},
	FormatContext: {C.FI_CQ_FORMAT_CONTEXT, C.sizeof_struct_fi_cq_entry},
}

// UnwrittenSource is the source of an entry for which fi_cq_readfrom stored none.
const UnwrittenSource Addr = 0x5a5a5a5a5a5a5a5a

// Reader reads a queue in the ways that a transfer has no use for: in any
// format, with sources, blocking, or only for progress.
type Reader struct {
	*CQ
	stride int
}

// ReaderOf wraps a queue from OpenCQ.
func ReaderOf(cq *CQ) Reader { return Reader{cq, formats[FormatTagged].size} }

// OpenReader opens a queue without a descriptor. With blocking, it allows ReadBlocking.
func (d *Domain) OpenReader(size int, format Format, blocking bool) (Reader, error) {
	var wait C.enum_fi_wait_obj = C.FI_WAIT_NONE
	if blocking {
		wait = C.FI_WAIT_UNSPEC
	}
	cq, err := d.openCQ(size, formats[format].raw, wait)
	return Reader{cq, formats[format].size}, err
}

// Read is CQ.Read in the queue's own format. Fields that it lacks are zero.
func (r Reader) Read() ([]Completion, error) {
	return r.decode("fi_cq_read", C.traced_fi_cq_read(r.raw, unsafe.Pointer(r.entries), batch))
}

// ReadFrom is Read with each completion's source.
func (r Reader) ReadFrom() ([]Completion, []Addr, error) {
	sources := make([]Addr, batch)
	for i := range sources {
		sources[i] = UnwrittenSource
	}
	n := C.traced_fi_cq_readfrom(r.raw, unsafe.Pointer(r.entries), batch, (*C.fi_addr_t)(&sources[0]))
	list, err := r.decode("fi_cq_readfrom", n)
	return list, sources[:len(list)], err
}

// ReadBlocking is Read through fi_cq_sread. A process signal gives ErrInterrupted.
func (r Reader) ReadBlocking(timeout time.Duration) ([]Completion, error) {
	n := C.traced_fi_cq_sread(r.raw, unsafe.Pointer(r.entries), batch, C.int(timeout.Milliseconds()))
	if n == -C.FI_EINTR {
		return nil, ErrInterrupted
	}
	return r.decode("fi_cq_sread", n)
}

// Progress reads no entries, which only drives the endpoints.
func (r Reader) Progress() error {
	n := C.traced_fi_cq_read(r.raw, unsafe.Pointer(r.entries), 0)
	if n == -C.FI_EAGAIN || n == -C.FI_EINTR || n == -C.FI_EAVAIL {
		return nil
	}
	return check("fi_cq_read", int(n))
}

// Signal wakes a thread in ReadBlocking.
func (r Reader) Signal() error { return check("fi_cq_signal", int(C.traced_fi_cq_signal(r.raw))) }

func (r Reader) decode(call string, n C.ssize_t) ([]Completion, error) {
	switch {
	case n == -C.FI_EAGAIN || n == -C.FI_EINTR:
		return nil, nil
	case n == -C.FI_EAVAIL:
		return nil, r.readError()
	case n < 0:
		return nil, check(call, int(n))
	case n > batch:
		return nil, check(call, -C.FI_EOVERRUN)
	}
	list := make([]Completion, n)
	for i := range list {
		C.memcpy(unsafe.Pointer(&list[i]), unsafe.Add(unsafe.Pointer(r.entries), i*r.stride), C.size_t(r.stride))
	}
	return list, nil
}
