// One operation of the data path, with all that must outlive its post.
#ifndef FABT_OPS_H
#define FABT_OPS_H

#include "binding.h"

#define FABT_SEGMENTS 8

enum fabt_kind { FABT_SEND, FABT_RECV, FABT_TSEND, FABT_TRECV, FABT_WRITE, FABT_READ, FABT_TINJECT, FABT_INJECT_WRITE, FABT_INJECT_SEND };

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

// A batch of completions, or the error of reading them, and the posts before and after it.
struct fabt_answered {
	ssize_t completions;
	struct fabt_posted receive, answer;
};

struct fabt_answered fabt_answer(uintptr_t cq, uintptr_t entries, size_t count, int tries, uintptr_t endpoint, uintptr_t receive, uintptr_t awaited, uintptr_t answer);

// Handles cross as integers on the data path, which spares cgo's pointer checks.
static inline ssize_t fabt_spin(uintptr_t cq, uintptr_t entries, size_t count, int tries)
{
	struct fabt_trace *trace = fabt_enter("fi_cq_read");
	ssize_t n;
	while ((n = fi_cq_read((struct fid_cq *)cq, (void *)entries, count)) == -FI_EAGAIN && --tries > 0)
		;
	return fabt_leave(trace, n);
}

// The type of the first argument of fi_cancel differs between releases.
static inline ssize_t fabt_cancel(struct fid_ep *ep, void *context)
{
	return TRACED(fi_cancel, (void *)ep, context);
}

#endif
