package fabric

// #include "request.h"
import "C"

import "unsafe"

// Flags and capabilities that a transfer has no use for.
const (
	MultiRecv           uint64 = C.FI_MULTI_RECV
	Source              uint64 = C.FI_SOURCE
	DirectedRecv        uint64 = C.FI_DIRECTED_RECV
	LocalComm           uint64 = C.FI_LOCAL_COMM
	Inject              uint64 = C.FI_INJECT
	Peek                uint64 = C.FI_PEEK
	Claim               uint64 = C.FI_CLAIM
	Discard             uint64 = C.FI_DISCARD
	WantCompletion      uint64 = C.FI_COMPLETION
	SelectiveCompletion uint64 = C.FI_SELECTIVE_COMPLETION
)

// MaxRequestSegments is the most local or remote segments in one Request.
const MaxRequestSegments = C.FABT_REQUEST_SEGMENTS

// Form is one of the ways to ask for a kind of operation. Providers implement
// each apart, so each can be wrong apart.
type Form uint32

// The forms, by their untagged send.
const (
	FormPlain      Form = C.FABT_PLAIN       // fi_send
	FormVector     Form = C.FABT_VECTOR      // fi_sendv
	FormMessage    Form = C.FABT_MESSAGE     // fi_sendmsg, the only one that takes flags
	FormData       Form = C.FABT_DATA        // fi_senddata
	FormInject     Form = C.FABT_INJECT      // fi_inject
	FormInjectData Form = C.FABT_INJECT_DATA // fi_injectdata
)

// Call is a data call and its arguments, apart from memory and context.
type Call struct {
	Kind                     Kind
	Form                     Form
	Peer                     Addr
	Flags, Data, Tag, Ignore uint64
}

// Request is an operation that may take any form, where an Op takes the fastest.
type Request struct{ c C.struct_fabt_request }

// AllocRequests makes count requests, which last as long as the Memory.
func AllocRequests(count int) ([]Request, *Memory, error) {
	m, err := Alloc(count * C.sizeof_struct_fabt_request)
	if err != nil {
		return nil, nil, err
	}
	return unsafe.Slice((*Request)(unsafe.Pointer(unsafe.SliceData(m.Bytes))), count), m, nil
}

// Context is how a completion names the request.
func (r *Request) Context() uintptr { return uintptr(unsafe.Pointer(r)) }

// ClearSegments forgets the segments, but not what the provider keeps in the context.
func (r *Request) ClearSegments() { r.c.locals, r.c.remotes = 0, 0 }

// AddLocal appends size bytes at an offset in m, which mr covers.
func (r *Request) AddLocal(m *Memory, offset, size int, mr *MR) {
	_ = m.Bytes[offset : offset+size]
	r.c.local[r.c.locals] = C.struct_fabt_iov{base: C.uintptr_t(m.Address() + uintptr(offset)), len: C.size_t(size)}
	r.c.desc[r.c.locals] = C.uintptr_t(mr.desc)
	r.c.locals++
}

// AddRemote appends a part of the peer's memory.
func (r *Request) AddRemote(addr uint64, size int, key uint64) {
	r.c.remote[r.c.remotes] = C.struct_fi_rma_iov{addr: C.uint64_t(addr), len: C.size_t(size), key: C.uint64_t(key)}
	r.c.remotes++
}

// Issue makes the call, which an error gives that name, with r's segments, and with context (usually r) as its context.
func (e *Endpoint) Issue(name string, call Call, r, context *Request) error {
	r.c.kind, r.c.form, r.c.peer = C.uint32_t(call.Kind), C.uint32_t(call.Form), C.uint64_t(call.Peer)
	r.c.flags, r.c.data = C.uint64_t(call.Flags), C.uint64_t(call.Data)
	r.c.tag, r.c.ignore = C.uint64_t(call.Tag), C.uint64_t(call.Ignore)
	return check(name, int(C.fabt_issue(e.raw, &r.c, unsafe.Pointer(context))))
}

// CancelRequest is Cancel for a request.
func (e *Endpoint) CancelRequest(r *Request) error {
	return check("fi_cancel", int(C.fabt_cancel(e.raw, unsafe.Pointer(r))))
}
