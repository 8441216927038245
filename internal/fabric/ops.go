package fabric

/*
#cgo noescape fabt_post
#cgo nocallback fabt_post
#cgo noescape fabt_answer
#cgo nocallback fabt_answer
#include "ops.h"
*/
import "C"

import "unsafe"

// MaxSegments is the most local or remote segments in one Op.
const MaxSegments = C.FABT_SEGMENTS

// Kind selects the call that posts an Op.
type Kind uint32

// The injecting kinds take one segment, and yield no completion.
const (
	OpSend         Kind = C.FABT_SEND
	OpRecv         Kind = C.FABT_RECV
	OpTaggedSend   Kind = C.FABT_TSEND
	OpTaggedRecv   Kind = C.FABT_TRECV
	OpWrite        Kind = C.FABT_WRITE
	OpRead         Kind = C.FABT_READ
	OpInject       Kind = C.FABT_INJECT_SEND
	OpTaggedInject Kind = C.FABT_TINJECT
	OpInjectWrite  Kind = C.FABT_INJECT_WRITE
)

var kindCalls = [...]string{
	OpSend: "fi_sendmsg", OpRecv: "fi_recvmsg", OpTaggedSend: "fi_tsendmsg", OpTaggedRecv: "fi_trecvmsg",
	OpWrite: "fi_writemsg", OpRead: "fi_readmsg", OpInject: "fi_inject", OpTaggedInject: "fi_tinject", OpInjectWrite: "fi_inject_write",
}

// String names the call.
func (k Kind) String() string { return kindCalls[k] }

// Injects is true of the kinds that yield no completion.
func (k Kind) Injects() bool { return k == OpInject || k == OpTaggedInject || k == OpInjectWrite }

// Op is one operation. It must not change between its post and its completion.
type Op struct{ c C.struct_fabt_op }

// Reset starts an operation without segments. data is the tag of a tagged
// message, or the remote CQ data of a write.
func (o *Op) Reset(kind Kind, peer Addr, flags, data uint64) {
	o.c.kind, o.c.locals, o.c.remotes = C.uint32_t(kind), 0, 0
	o.c.peer, o.c.flags, o.c.data = C.uint64_t(peer), C.uint64_t(flags), C.uint64_t(data)
}

// Kind returns the kind that Reset set.
func (o *Op) Kind() Kind { return Kind(o.c.kind) }

// Tag returns the data that Reset set.
func (o *Op) Tag() uint64 { return uint64(o.c.data) }

// AddLocal appends a part of a Memory that mr covers.
func (o *Op) AddLocal(b []byte, mr *MR) {
	o.c.local[o.c.locals] = C.struct_fabt_iov{base: C.uintptr_t(addressOf(b)), len: C.size_t(len(b))}
	o.c.desc[o.c.locals] = C.uintptr_t(mr.desc)
	o.c.locals++
}

// AddRemote appends a part of the peer's memory.
func (o *Op) AddRemote(addr uint64, size int, key uint64) {
	o.c.remote[o.c.remotes] = C.struct_fi_rma_iov{addr: C.uint64_t(addr), len: C.size_t(size), key: C.uint64_t(key)}
	o.c.remotes++
}

// Ops is a table of operations in C memory.
type Ops struct {
	All []Op
	*Memory
}

// AllocOps makes a table of count operations.
func AllocOps(count int) (Ops, error) {
	m, err := Alloc(count * C.sizeof_struct_fabt_op)
	if err != nil {
		return Ops{}, err
	}
	return Ops{All: unsafe.Slice((*Op)(unsafe.Pointer(&m.Bytes[0])), count), Memory: m}, nil
}

// Index finds the operation that a completion's context names. A provider may
// return anything, so the context is never followed.
func (t *Ops) Index(context uintptr) (int, bool) {
	offset := context - uintptr(unsafe.Pointer(unsafe.SliceData(t.All)))
	n := offset / C.sizeof_struct_fabt_op
	return int(n), n < uintptr(len(t.All)) && offset%C.sizeof_struct_fabt_op == 0
}

// Post posts operations of one table in order, in one call into C, and returns
// how many were taken. Fewer without an error means -FI_EAGAIN: read the
// completion queue, then post the rest.
func (e *Endpoint) Post(ops []Op) (int, error) {
	p := C.fabt_post(handle(e.raw), handle(unsafe.SliceData(ops)), C.size_t(len(ops)))
	if failed(p) {
		return int(p.count), postError(&ops[p.count], p)
	}
	return int(p.count), nil
}

// Answered says which of its two operations Answer posted.
type Answered struct{ Receive, Answer bool }

// Answer is one side of a round trip in one call into C. It posts receive, unless that
// is nil, does what CQ.Spin does, and posts answer as soon as awaited has completed.
func (p *Port) Answer(tries int, receive, awaited, answer *Op) ([]Completion, Answered, error) {
	a := C.fabt_answer(handle(p.CQ.raw), handle(p.CQ.entries), batch, C.int(tries), handle(p.raw), handle(receive), handle(awaited), handle(answer))
	posted := Answered{a.receive.count == 1, a.answer.count == 1}
	switch {
	case failed(a.receive):
		return nil, posted, postError(receive, a.receive)
	case failed(a.answer):
		return nil, posted, postError(answer, a.answer)
	}
	completions, err := p.CQ.completions(a.completions)
	return completions, posted, err
}

// handle is the address of something in C memory.
func handle[T any](p *T) C.uintptr_t { return C.uintptr_t(uintptr(unsafe.Pointer(p))) }

func failed(p C.struct_fabt_posted) bool { return p.rc != 0 && p.rc != -C.FI_EAGAIN }

func postError(op *Op, p C.struct_fabt_posted) error {
	return &Error{Call: op.Kind().String(), Code: Errno(max(p.rc, -p.rc))}
}

// Cancel asks for an operation to end early. Only its completion tells whether it did.
func (e *Endpoint) Cancel(op *Op) error {
	return check("fi_cancel", int(C.fabt_cancel(e.raw, unsafe.Pointer(op))))
}
