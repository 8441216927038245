package fabric

/*
#include "request.h"
#include <rdma/fi_atomic.h>

// The request's local segments are the operand, the result and the comparand, as far as the call has them.
static ssize_t issue_atomic(struct fid_ep *ep, struct fabt_request *r, void *context, size_t count, int type, int op) {
	struct fi_ioc buf = {(void *)r->local[0].base, count}, result = {(void *)r->local[1].base, count}, compare = {(void *)r->local[2].base, count};
	void **desc = (void **)r->desc;
	uint64_t addr = r->remote->addr, key = r->remote->key;
	struct fi_rma_ioc remote = {addr, count, key};
	struct fi_msg_atomic msg = {&buf, desc, 1, r->peer, &remote, 1, type, op, context, r->data};

	switch (r->locals * FABT_FORMS + r->form) {
	case FABT_FORMS + FABT_PLAIN: return TRACED(fi_atomic, ep, buf.addr, count, *desc, r->peer, addr, key, type, op, context);
	case FABT_FORMS + FABT_VECTOR: return TRACED(fi_atomicv, ep, &buf, desc, 1, r->peer, addr, key, type, op, context);
	case FABT_FORMS + FABT_MESSAGE: return TRACED(fi_atomicmsg, ep, &msg, r->flags);
	case FABT_FORMS + FABT_INJECT: return TRACED(fi_inject_atomic, ep, buf.addr, count, r->peer, addr, key, type, op);
	case 2 * FABT_FORMS + FABT_PLAIN:
		return TRACED(fi_fetch_atomic, ep, buf.addr, count, *desc, result.addr, *desc, r->peer, addr, key, type, op, context);
	case 2 * FABT_FORMS + FABT_VECTOR:
		return TRACED(fi_fetch_atomicv, ep, &buf, desc, 1, &result, desc, 1, r->peer, addr, key, type, op, context);
	case 2 * FABT_FORMS + FABT_MESSAGE: return TRACED(fi_fetch_atomicmsg, ep, &msg, &result, desc, 1, r->flags);
	case 3 * FABT_FORMS + FABT_PLAIN:
		return TRACED(fi_compare_atomic, ep, buf.addr, count, *desc, compare.addr, *desc, result.addr, *desc, r->peer, addr, key, type, op, context);
	case 3 * FABT_FORMS + FABT_VECTOR:
		return TRACED(fi_compare_atomicv, ep, &buf, desc, 1, &compare, desc, 1, &result, desc, 1, r->peer, addr, key, type, op, context);
	case 3 * FABT_FORMS + FABT_MESSAGE: return TRACED(fi_compare_atomicmsg, ep, &msg, &compare, desc, 1, &result, desc, 1, r->flags);
	}
	return -FI_EINVAL;
}

static int atomic_valid(struct fid_ep *ep, int segments, int type, int op, size_t *count) {
	return segments == 1 ? TRACED(fi_atomicvalid, ep, type, op, count) :
	       segments == 2 ? TRACED(fi_fetch_atomicvalid, ep, type, op, count) : TRACED(fi_compare_atomicvalid, ep, type, op, count);
}
*/
import "C"

import "unsafe"

// Atomics is the capability, and the flag of their completions.
const Atomics uint64 = C.FI_ATOMIC

// Atomic describes an atomic operation. The zero value is none.
type Atomic struct {
	// Name is the call's.
	Name string
	// Datatype and Operation are libfabric's numbers.
	Datatype, Operation, Count int
}

// IssueAtomic is Issue for an atomic. With one local segment it only writes, with
// two it fetches into the second, and with three it compares with the third.
func (e *Endpoint) IssueAtomic(call Call, a Atomic, r, context *Request) error {
	r.c.form, r.c.peer, r.c.flags, r.c.data = C.uint32_t(call.Form), C.uint64_t(call.Peer), C.uint64_t(call.Flags), C.uint64_t(call.Data)
	return check(a.Name, int(C.issue_atomic(e.raw, &r.c, unsafe.Pointer(context), C.size_t(a.Count), C.int(a.Datatype), C.int(a.Operation))))
}

// AtomicLimit is the most elements in such an atomic with so many local segments.
func (e *Endpoint) AtomicLimit(a Atomic, segments int) (int, error) {
	var count C.size_t
	rc := C.atomic_valid(e.raw, C.int(segments), C.int(a.Datatype), C.int(a.Operation), &count)
	return limit(count), check("fi_atomicvalid", int(rc))
}
