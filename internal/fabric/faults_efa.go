//go:build faults

package fabric

/*
#include "binding.h"

// A test double for efa's rules, around a real provider. Calls beyond its
// capabilities fail, and a write can raise an error that
// belongs to no operation: that aborts the process unless an event queue is bound.
// Without tags it is efa-direct, which has no fi_cancel, neither gathers nor
// injects RMA, and lets messages overtake each other.

static uint64_t efa_lacks;
static int efa_raises;

struct efa_domain {
	struct fi_ops_domain ops, *real;
};

struct efa_ep {
	struct fi_ops ops, *real;
	struct fi_ops_tagged tagged;
	struct fi_ops_rma rma;
	struct fi_ops_ep ep;
	struct fi_ops_msg msg, *real_msg;
	struct fi_ops_rma *real_rma;
	struct efa_eq *eq;
	// A send that waits to be overtaken, if it has an iov.
	struct fi_msg held;
	struct iovec held_iov;
	void *held_desc;
	uint64_t held_flags, sends;
};

struct efa_cq {
	struct fi_ops_cq ops, *real;
	struct fid_ep *ep;
	int reads;
};

struct efa_eq {
	struct fi_ops_eq ops;
	int raised;
};

#define COPY_OPS(to, from) memcpy(&(to), from, (from)->size < sizeof(to) ? (from)->size : sizeof(to))

static ssize_t efa_eq_read(struct fid_eq *eq, uint32_t *kind, void *entry, size_t size, uint64_t flags) {
	return ((struct efa_eq *)eq->ops)->raised ? -FI_EAVAIL : -FI_EAGAIN;
}

static ssize_t efa_eq_readerr(struct fid_eq *eq, struct fi_eq_err_entry *entry, uint64_t flags) {
	((struct efa_eq *)eq->ops)->raised = 0;
	*entry = (struct fi_eq_err_entry){.err = FI_EINVAL, .prov_errno = 7};
	return sizeof *entry;
}

static const char *efa_eq_strerror(struct fid_eq *eq, int code, const void *data, char *text, size_t size) {
	return strncpy(text, code == 7 ? "the double's\nown words" : "another code", size);
}

static void efa_release(struct fid_ep *ep) {
	struct efa_ep *e = (struct efa_ep *)ep->fid.ops;
	if (e->held.msg_iov && e->real_msg->sendmsg(ep, &e->held, e->held_flags) != -FI_EAGAIN)
		e->held.msg_iov = NULL;
}

// Every third send waits for the next, or for a few reads of the queue.
static ssize_t efa_reorder(struct fid_ep *ep, const struct fi_msg *message, uint64_t flags) {
	struct efa_ep *e = (struct efa_ep *)ep->fid.ops;
	if (!e->held.msg_iov && e->sends % 3 == 2) {
		e->held = *message, e->held_iov = *message->msg_iov, e->held_desc = *message->desc, e->held_flags = flags;
		e->held.msg_iov = &e->held_iov, e->held.desc = &e->held_desc;
		e->sends++;
		return 0;
	}
	ssize_t rc = e->real_msg->sendmsg(ep, message, flags);
	if (!rc) {
		e->sends++;
		efa_release(ep);
	}
	return rc;
}

static ssize_t efa_cq_read(struct fid_cq *cq, void *entries, size_t count) {
	struct efa_cq *c = (struct efa_cq *)cq->ops;
	if (++c->reads % 8 == 0)
		efa_release(c->ep);
	return c->real->read(cq, entries, count);
}

static ssize_t efa_no_cancel(fid_t fid, void *context) { return -FI_ENOSYS; }

static ssize_t efa_direct_write(struct fid_ep *ep, const struct fi_msg_rma *message, uint64_t flags) {
	return message->iov_count > 1 ? -FI_EINVAL : ((struct efa_ep *)ep->fid.ops)->real_rma->writemsg(ep, message, flags);
}

static int efa_bind(struct fid *fid, struct fid *to, uint64_t flags) {
	struct efa_ep *e = (struct efa_ep *)fid->ops;
	if (to->fclass == FI_CLASS_CQ && efa_lacks & FI_TAGGED) {
		struct fid_cq *cq = (struct fid_cq *)to;
		struct efa_cq *c = calloc(1, sizeof *c);
		c->real = cq->ops, c->ep = (struct fid_ep *)fid;
		COPY_OPS(c->ops, c->real);
		c->ops.read = efa_cq_read;
		cq->ops = &c->ops;
	}
	if (to->fclass != FI_CLASS_EQ)
		return e->real->bind(fid, to, flags);
	e->eq = calloc(1, sizeof *e->eq);
	e->eq->ops = (struct fi_ops_eq){.size = sizeof e->eq->ops, .read = efa_eq_read, .readerr = efa_eq_readerr, .strerror = efa_eq_strerror};
	((struct fid_eq *)to)->ops = &e->eq->ops;
	return 0;
}

static ssize_t efa_raise(struct fid_ep *ep, const struct fi_msg_rma *message, uint64_t flags) {
	struct efa_ep *e = (struct efa_ep *)ep->fid.ops;
	if (!e->eq)
		abort();
	e->eq->raised = 1;
	return 0;
}

static ssize_t efa_no_rma(struct fid_ep *ep, const struct fi_msg_rma *message, uint64_t flags) { return -FI_EOPNOTSUPP; }

static int efa_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **ep, void *context) {
	int rc = ((struct efa_domain *)domain->ops)->real->endpoint(domain, info, ep, context);
	if (rc)
		return rc;
	struct efa_ep *e = calloc(1, sizeof *e);
	e->real = (*ep)->fid.ops;
	COPY_OPS(e->ops, e->real);
	COPY_OPS(e->rma, (*ep)->rma);
	e->ops.bind = efa_bind;
	if (efa_lacks & FI_TAGGED) {
		e->real_msg = (*ep)->msg, e->real_rma = (*ep)->rma;
		COPY_OPS(e->msg, e->real_msg);
		COPY_OPS(e->ep, (*ep)->ops);
		e->msg.sendmsg = efa_reorder, e->ep.cancel = efa_no_cancel, e->rma.writemsg = efa_direct_write;
		e->rma.inject = NULL, e->rma.injectdata = NULL;
		(*ep)->msg = &e->msg, (*ep)->ops = &e->ep;
		(*ep)->tagged = &e->tagged; // any call crashes
	}
	if (efa_lacks & FI_READ)
		e->rma.readmsg = efa_no_rma;
	if (efa_raises)
		e->rma.writemsg = efa_raise;
	(*ep)->fid.ops = &e->ops;
	(*ep)->rma = &e->rma;
	return 0;
}

static void act_as_efa(struct fid_domain *domain, uint64_t lacks, int raises) {
	struct efa_domain *d = calloc(1, sizeof *d);
	efa_lacks = lacks;
	efa_raises = raises;
	d->real = domain->ops;
	COPY_OPS(d->ops, d->real);
	d->ops.endpoint = efa_endpoint;
	domain->ops = &d->ops;
}
*/
import "C"

// ActAsEFA turns a fresh domain into a test double that lacks some capabilities
// and, with raise, turns each write into an error on the event queue.
func (d *Domain) ActAsEFA(lacks uint64, raise bool) {
	var raises C.int
	if raise {
		raises = 1
	}
	C.act_as_efa(d.raw, C.uint64_t(lacks), raises)
}

// DescribeAsEFADirect gives the double of efa-direct that fabric's limits.
func (i *Info) DescribeAsEFADirect() {
	i.Quirks = quirksOf("efa-direct", "")
	i.Quirks.Software, i.Order, i.RemoteSegments = true, 0, 1
	i.applyQuirks()
}
