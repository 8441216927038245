#include "request.h"

#define CALL(kind, form) ((kind) * FABT_FORMS + (form))

ssize_t fabt_issue(struct fid_ep *ep, struct fabt_request *r, void *context)
{
	const struct iovec *iov = (const struct iovec *)r->local;
	void **desc = (void **)r->desc, *buf = iov->iov_base;
	size_t len = iov->iov_len, n = r->locals;
	uint64_t addr = r->remote->addr, key = r->remote->key;
	struct fi_msg msg = {iov, desc, n, r->peer, context, r->data};
	struct fi_msg_tagged tagged = {iov, desc, n, r->peer, r->tag, r->ignore, context, r->data};
	struct fi_msg_rma rma = {iov, desc, n, r->peer, r->remote, r->remotes, context, r->data};

	switch (CALL(r->kind, r->form)) {
	case CALL(FABT_SEND, FABT_PLAIN): return TRACED(fi_send, ep, buf, len, *desc, r->peer, context);
	case CALL(FABT_SEND, FABT_VECTOR): return TRACED(fi_sendv, ep, iov, desc, n, r->peer, context);
	case CALL(FABT_SEND, FABT_MESSAGE): return TRACED(fi_sendmsg, ep, &msg, r->flags);
	case CALL(FABT_SEND, FABT_DATA): return TRACED(fi_senddata, ep, buf, len, *desc, r->data, r->peer, context);
	case CALL(FABT_SEND, FABT_INJECT): return TRACED(fi_inject, ep, buf, len, r->peer);
	case CALL(FABT_SEND, FABT_INJECT_DATA): return TRACED(fi_injectdata, ep, buf, len, r->data, r->peer);

	case CALL(FABT_RECV, FABT_PLAIN): return TRACED(fi_recv, ep, buf, len, *desc, r->peer, context);
	case CALL(FABT_RECV, FABT_VECTOR): return TRACED(fi_recvv, ep, iov, desc, n, r->peer, context);
	case CALL(FABT_RECV, FABT_MESSAGE): return TRACED(fi_recvmsg, ep, &msg, r->flags);

	case CALL(FABT_TSEND, FABT_PLAIN): return TRACED(fi_tsend, ep, buf, len, *desc, r->peer, r->tag, context);
	case CALL(FABT_TSEND, FABT_VECTOR): return TRACED(fi_tsendv, ep, iov, desc, n, r->peer, r->tag, context);
	case CALL(FABT_TSEND, FABT_MESSAGE): return TRACED(fi_tsendmsg, ep, &tagged, r->flags);
	case CALL(FABT_TSEND, FABT_DATA): return TRACED(fi_tsenddata, ep, buf, len, *desc, r->data, r->peer, r->tag, context);
	case CALL(FABT_TSEND, FABT_INJECT): return TRACED(fi_tinject, ep, buf, len, r->peer, r->tag);
	case CALL(FABT_TSEND, FABT_INJECT_DATA): return TRACED(fi_tinjectdata, ep, buf, len, r->data, r->peer, r->tag);

	case CALL(FABT_TRECV, FABT_PLAIN): return TRACED(fi_trecv, ep, buf, len, *desc, r->peer, r->tag, r->ignore, context);
	case CALL(FABT_TRECV, FABT_VECTOR): return TRACED(fi_trecvv, ep, iov, desc, n, r->peer, r->tag, r->ignore, context);
	case CALL(FABT_TRECV, FABT_MESSAGE): return TRACED(fi_trecvmsg, ep, &tagged, r->flags);

	case CALL(FABT_WRITE, FABT_PLAIN): return TRACED(fi_write, ep, buf, len, *desc, r->peer, addr, key, context);
	case CALL(FABT_WRITE, FABT_VECTOR): return TRACED(fi_writev, ep, iov, desc, n, r->peer, addr, key, context);
	case CALL(FABT_WRITE, FABT_MESSAGE): return TRACED(fi_writemsg, ep, &rma, r->flags);
	case CALL(FABT_WRITE, FABT_DATA): return TRACED(fi_writedata, ep, buf, len, *desc, r->data, r->peer, addr, key, context);
	case CALL(FABT_WRITE, FABT_INJECT): return TRACED(fi_inject_write, ep, buf, len, r->peer, addr, key);
	case CALL(FABT_WRITE, FABT_INJECT_DATA): return TRACED(fi_inject_writedata, ep, buf, len, r->data, r->peer, addr, key);

	case CALL(FABT_READ, FABT_PLAIN): return TRACED(fi_read, ep, buf, len, *desc, r->peer, addr, key, context);
	case CALL(FABT_READ, FABT_VECTOR): return TRACED(fi_readv, ep, iov, desc, n, r->peer, addr, key, context);
	case CALL(FABT_READ, FABT_MESSAGE): return TRACED(fi_readmsg, ep, &rma, r->flags);
	}
	return -FI_EINVAL;
}
