// Each thread's last calls into libfabric, which a crash report shows.
#ifndef FABT_TRACE_H
#define FABT_TRACE_H

#define FABT_TRACE_CALLS 16
#define FABT_TRACES 256

// A run of calls to one function, and what the last of them returned.
struct fabt_call {
	const char *name;
	uint64_t count;
	int64_t rc;
};

// Only its thread writes a trace, and none shares a cache line with another.
struct fabt_trace {
	unsigned newest, inside;
	struct fabt_call calls[FABT_TRACE_CALLS];
} __attribute__((aligned(128)));

extern struct fabt_trace fabt_traces[FABT_TRACES];
extern __thread struct fabt_trace *fabt_own_trace __attribute__((tls_model("initial-exec")));

struct fabt_trace *fabt_claim_trace(void);

static inline struct fabt_trace *fabt_enter(const char *name)
{
	struct fabt_trace *t = fabt_own_trace ? fabt_own_trace : fabt_claim_trace();
	if (t->calls[t->newest].name != name) {
		t->newest = (t->newest + 1) % FABT_TRACE_CALLS;
		t->calls[t->newest] = (struct fabt_call){name, 0, 0};
	}
	t->calls[t->newest].count++;
	t->inside = 1;
	return t;
}

static inline ssize_t fabt_leave(struct fabt_trace *t, ssize_t rc)
{
	t->inside = 0;
	return t->calls[t->newest].rc = rc;
}

#define TRACED(function, ...) ({ struct fabt_trace *t_ = fabt_enter(#function); fabt_leave(t_, function(__VA_ARGS__)); })

// cgo cannot call a macro, so each function that Go calls has a wrapper.
#define WRAP(type, function, parameters, ...) \
	static inline type traced_##function parameters { return TRACED(function, __VA_ARGS__); }

WRAP(int, fi_getinfo, (uint32_t version, uint64_t flags, struct fi_info *hints, struct fi_info **list), version, 0, 0, flags, hints, list)
WRAP(int, fi_fabric, (struct fi_fabric_attr *attr, struct fid_fabric **fabric), attr, fabric, 0)
WRAP(int, fi_domain, (struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **domain), fabric, info, domain, 0)
WRAP(int, fi_endpoint, (struct fid_domain *domain, struct fi_info *info, struct fid_ep **ep), domain, info, ep, 0)
WRAP(int, fi_ep_bind, (struct fid_ep *ep, struct fid *fid, uint64_t flags), ep, fid, flags)
WRAP(int, fi_enable, (struct fid_ep *ep), ep)
WRAP(int, fi_getname, (struct fid *fid, void *name, size_t *size), fid, name, size)
WRAP(int, fi_getopt, (struct fid *fid, int level, int option, void *value, size_t *size), fid, level, option, value, size)
WRAP(int, fi_setopt, (struct fid *fid, int level, int option, void *value, size_t size), fid, level, option, value, size)
WRAP(int, fi_control, (struct fid *fid, int command, void *argument), fid, command, argument)
WRAP(int, fi_close, (struct fid *fid), fid)
WRAP(int, fi_av_open, (struct fid_domain *domain, struct fi_av_attr *attr, struct fid_av **av), domain, attr, av, 0)
WRAP(int, fi_av_insert, (struct fid_av *av, void *name, fi_addr_t *addr), av, name, 1, addr, 0, 0)
WRAP(int, fi_av_remove, (struct fid_av *av, fi_addr_t *addr), av, addr, 1, 0)
WRAP(int, fi_cq_open, (struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **cq), domain, attr, cq, 0)
WRAP(int, fi_eq_open, (struct fid_fabric *fabric, struct fi_eq_attr *attr, struct fid_eq **eq), fabric, attr, eq, 0)
WRAP(ssize_t, fi_eq_read, (struct fid_eq *eq, uint32_t *kind, void *entry, size_t size), eq, kind, entry, size, 0)
WRAP(ssize_t, fi_eq_readerr, (struct fid_eq *eq, struct fi_eq_err_entry *entry), eq, entry, 0)
WRAP(int, fi_cq_signal, (struct fid_cq *cq), cq)
WRAP(ssize_t, fi_cq_read, (struct fid_cq *cq, void *entries, size_t count), cq, entries, count)
WRAP(ssize_t, fi_cq_readfrom, (struct fid_cq *cq, void *entries, size_t count, fi_addr_t *from), cq, entries, count, from)
WRAP(ssize_t, fi_cq_sread, (struct fid_cq *cq, void *entries, size_t count, int timeout), cq, entries, count, 0, timeout)
WRAP(ssize_t, fi_cq_readerr, (struct fid_cq *cq, struct fi_cq_err_entry *entry), cq, entry, 0)

#endif
