//go:build faults

package fabric

/*
#include "binding.h"

// A test double for a provider with FI_MR_ENDPOINT, such as cxi. It wraps a real
// provider's function tables, and refuses what that mode forbids.

struct strict_ep {
	struct fi_ops ops, *real;
	int bound;
};

struct strict_mr {
	struct fid_mr mr, *real;
	struct strict_ep *ep;
};

struct strict_domain {
	struct fi_ops_domain ops, *real_ops;
	struct fi_ops_mr mr, *real_mr;
};

static int strict_mr_bind(struct fid *fid, struct fid *to, uint64_t flags) {
	struct strict_mr *m = (struct strict_mr *)fid;
	if (m->ep || to->fclass != FI_CLASS_EP || flags)
		return -FI_EINVAL;
	m->ep = (struct strict_ep *)to->ops;
	m->ep->bound++;
	return 0;
}

// The key and the descriptor exist only once the region is bound and enabled.
static int strict_mr_control(struct fid *fid, int command, void *arg) {
	struct strict_mr *m = (struct strict_mr *)fid;
	if (command != FI_ENABLE || !m->ep || m->mr.key != FI_KEY_NOTAVAIL)
		return -FI_EINVAL;
	m->mr.key = m->real->key;
	m->mr.mem_desc = m->real->mem_desc;
	return 0;
}

static int strict_mr_close(struct fid *fid) {
	struct strict_mr *m = (struct strict_mr *)fid;
	int rc = m->mr.key == FI_KEY_NOTAVAIL ? -FI_EOPBADSTATE : fi_close(&m->real->fid);
	if (!rc) {
		m->ep->bound--;
		free(m);
	}
	return rc;
}

static struct fi_ops strict_mr_ops = {
	.size = sizeof(struct fi_ops), .close = strict_mr_close, .bind = strict_mr_bind, .control = strict_mr_control,
};

static int strict_reg(struct fid *fid, const void *buf, size_t len, uint64_t access, uint64_t offset,
		uint64_t key, uint64_t flags, struct fid_mr **mr, void *context) {
	struct strict_domain *d = (struct strict_domain *)((struct fid_domain *)fid)->ops;
	struct strict_mr *m = calloc(1, sizeof *m);
	int rc = d->real_mr->reg(fid, buf, len, access, offset, key, flags, &m->real, context);
	if (rc) {
		free(m);
		return rc;
	}
	m->mr = (struct fid_mr){.fid = {.fclass = FI_CLASS_MR, .ops = &strict_mr_ops}, .key = FI_KEY_NOTAVAIL};
	*mr = &m->mr;
	return 0;
}

static int strict_ep_close(struct fid *fid) {
	struct strict_ep *e = (struct strict_ep *)fid->ops;
	if (e->bound)
		return -FI_EBUSY;
	fid->ops = e->real;
	free(e);
	return fi_close(fid);
}

static int strict_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **ep, void *context) {
	int rc = ((struct strict_domain *)domain->ops)->real_ops->endpoint(domain, info, ep, context);
	if (rc)
		return rc;
	struct strict_ep *e = calloc(1, sizeof *e);
	e->real = (*ep)->fid.ops;
	memcpy(&e->ops, e->real, e->real->size < sizeof e->ops ? e->real->size : sizeof e->ops);
	e->ops.close = strict_ep_close;
	(*ep)->fid.ops = &e->ops;
	return 0;
}

static void make_strict(struct fid_domain *domain) {
	struct strict_domain *d = calloc(1, sizeof *d);
	d->real_ops = domain->ops;
	d->real_mr = domain->mr;
	memcpy(&d->ops, domain->ops, domain->ops->size < sizeof d->ops ? domain->ops->size : sizeof d->ops);
	d->ops.endpoint = strict_endpoint;
	d->mr = (struct fi_ops_mr){.size = sizeof d->mr, .reg = strict_reg};
	domain->ops = &d->ops;
	domain->mr = &d->mr;
}
*/
import "C"

import "sync"

// strictInfos keeps each original alive, since its copy shares the fi_info.
var strictInfos sync.Map

// DemandMREndpoint turns a fresh domain into a test double that enforces
// FI_MR_ENDPOINT. With announce false it does so without saying, so that tests
// can show that the double catches a caller who ignores the mode.
func (d *Domain) DemandMREndpoint(announce bool) {
	C.make_strict(d.raw)
	if announce {
		strictInfos.Store(d.Info, true)
		info := *d.Info
		info.MRMode |= MREndpoint
		d.Info = &info
	}
}

// Overrun lengthens the last local and remote segment, as a faulty provider might.
func (o *Op) Overrun(bytes int) {
	o.c.local[o.c.locals-1].len += C.size_t(bytes)
	if o.c.remotes > 0 {
		o.c.remote[o.c.remotes-1].len += C.size_t(bytes)
	}
}

// OpenDouble is Open, but as the test double of that name, if there is one.
func OpenDouble(info *Info, name string) (*Domain, error) {
	// As cxi does without a VNI. shm stays whole, to be what a run could fall to.
	if name == "no-domain" && !info.Quirks.Local {
		return nil, &Error{Call: "fi_domain", Code: ErrNoSys}
	}
	domain, err := Open(info)
	if err == nil && (name == "mr-endpoint" || name == "mr-endpoint-unannounced") {
		domain.DemandMREndpoint(name == "mr-endpoint")
	}
	return domain, err
}
