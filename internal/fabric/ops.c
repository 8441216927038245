#include "ops.h"

static inline ssize_t post(struct fid_ep *ep, struct fabt_op *op)
{
	const struct iovec *iov = (const struct iovec *)op->local;
	void **desc = (void **)op->desc;
	uint64_t flags = op->flags | FI_COMPLETION;

	switch (op->kind) {
	case FABT_SEND:
	case FABT_RECV: {
		struct fi_msg m = {iov, desc, op->locals, op->peer, op, 0};
		return op->kind == FABT_SEND ? TRACED(fi_sendmsg, ep, &m, flags) : TRACED(fi_recvmsg, ep, &m, flags);
	}
	case FABT_TSEND:
	case FABT_TRECV: {
		struct fi_msg_tagged m = {iov, desc, op->locals, op->peer, op->data, 0, op, 0};
		return op->kind == FABT_TSEND ? TRACED(fi_tsendmsg, ep, &m, flags) : TRACED(fi_trecvmsg, ep, &m, flags);
	}
	case FABT_WRITE:
	case FABT_READ: {
		struct fi_msg_rma m = {iov, desc, op->locals, op->peer, op->remote, op->remotes, op, op->data};
		return op->kind == FABT_WRITE ? TRACED(fi_writemsg, ep, &m, flags) : TRACED(fi_readmsg, ep, &m, flags);
	}
	case FABT_INJECT_SEND:
		return TRACED(fi_inject, ep, iov->iov_base, iov->iov_len, op->peer);
	case FABT_TINJECT:
		return TRACED(fi_tinject, ep, iov->iov_base, iov->iov_len, op->peer, op->data);
	case FABT_INJECT_WRITE:
		if (op->flags & FI_REMOTE_CQ_DATA)
			return TRACED(fi_inject_writedata, ep, iov->iov_base, iov->iov_len, op->data, op->peer,
						   op->remote->addr, op->remote->key);
		return TRACED(fi_inject_write, ep, iov->iov_base, iov->iov_len, op->peer, op->remote->addr, op->remote->key);
	}
	return -FI_EINVAL;
}

// Posts consecutive operations until one is refused.
struct fabt_posted fabt_post(uintptr_t endpoint, uintptr_t first, size_t count)
{
	struct fabt_posted p = {0, 0};
	struct fabt_op *ops = (struct fabt_op *)first;

	while ((size_t)p.count < count && !(p.rc = post((struct fid_ep *)endpoint, &ops[p.count])))
		p.count++;
	return p;
}

// Posts the receive, if there is one. Then reads completions, and posts the answer at once if the awaited one is among them.
struct fabt_answered fabt_answer(uintptr_t cq, uintptr_t entries, size_t count, int tries, uintptr_t endpoint, uintptr_t receive, uintptr_t awaited, uintptr_t answer)
{
	struct fabt_answered a = {.receive = fabt_post(endpoint, receive, receive != 0)};

	if (a.receive.rc && a.receive.rc != -FI_EAGAIN)
		return a;
	a.completions = fabt_spin(cq, entries, count, tries);
	for (ssize_t n = 0; n < a.completions; n++) {
		if ((uintptr_t)((struct fi_cq_tagged_entry *)entries)[n].op_context == awaited) {
			a.answer = fabt_post(endpoint, answer, 1);
			break;
		}
	}
	return a;
}
