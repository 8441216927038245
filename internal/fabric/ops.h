// One operation of the data path, with all that must outlive its post.
#ifndef FABT_OPS_H
#define FABT_OPS_H

#include "binding.h"

#define FABT_SEGMENTS 8

enum fabt_kind { FABT_SEND, FABT_RECV, FABT_TSEND, FABT_TRECV, FABT_WRITE, FABT_READ, FABT_TINJECT, FABT_INJECT_WRITE };

// An iovec whose address Go can store without a write barrier.
struct fabt_iov {
	uintptr_t base;
	size_t len;
};

struct fabt_op {
	struct fi_context2 context; // first, so that a completion names the operation
	uint32_t kind;
	uint16_t locals, remotes;
	uint64_t flags, data, peer; // data is the tag, or the remote CQ data
	struct fabt_iov local[FABT_SEGMENTS];
	uintptr_t desc[FABT_SEGMENTS];
	struct fi_rma_iov remote[FABT_SEGMENTS];
};

struct fabt_posted {
	ssize_t count, rc;
};

struct fabt_posted fabt_post(uintptr_t endpoint, uintptr_t first, size_t count);

// The type of the first argument of fi_cancel differs between releases.
static inline ssize_t fabt_cancel(struct fid_ep *ep, void *context)
{
	return TRACED(fi_cancel, (void *)ep, context);
}

#endif
