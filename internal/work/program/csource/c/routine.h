// A routine is a check in C, for what lockstep cannot order or a statement cannot say: threads,
// leaks, and objects that programs do not open. fabtput and the printed file run the same text.

#include <dirent.h>
#include <errno.h>
#include <malloc.h>
#include <netdb.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

enum { FINE, VIOLATED, HUNG, LEAKED, LACKING, LIMITED, NODE_BYTES = 1 << 18 };
static struct {
	const char *provider, *device, *variant;
	uint32_t api;
	int patience_ms;
	void (*routine)(void);
	atomic_int verdict;
	atomic_bool moved; // tells a watchdog that a call has returned
	char expected[256], observed[256];
} job;

// A request is the context of an operation.
struct request {
	struct fi_context2 context; // libfabric's
	atomic_int completions;
	int err;
	size_t len;
};

// A node is an endpoint with all that it stands on, and what its event queue has said.
struct node {
	struct fi_info *info, *requests[8];
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_eq *eq;
	struct fid_cq *cq;
	struct fid_av *av;
	struct fid_ep *ep;
	struct fid_mr *mr;
	size_t cq_size, namelen;
	char *memory, name[2048], cm_data[8];
	void *desc;
	fi_addr_t peer;
	int requested, connected, shut_down, error;
};

#define IS(word) !strcmp(job.variant, word)

// conclude keeps the first verdict, and ends the calling thread.
__attribute__((format(printf, 3, 4), noreturn)) static void conclude(int verdict, const char *expected, const char *observed, ...)
{
	va_list args;
	va_start(args, observed);
	if (atomic_compare_exchange_strong(&job.verdict, &(int){FINE}, verdict)) {
		snprintf(job.expected, sizeof job.expected, "%s", expected);
		vsnprintf(job.observed, sizeof job.observed, observed, args);
	}
	va_end(args);
	pthread_exit(NULL);
}

#define DEMAND(so, expected, ...) ((so) ? (void)0 : conclude(VIOLATED, expected, __VA_ARGS__))

static const char *result_of(ssize_t rc)
{
	return rc < 0 ? fi_strerror(-rc) : rc ? "a positive number" : "success";
}

static ssize_t succeed(ssize_t rc, bool optional, const char *call)
{
	char expected[64];
	atomic_store_explicit(&job.moved, true, memory_order_relaxed);
	if (rc >= 0)
		return rc;
	snprintf(expected, sizeof expected, "%.*s to succeed", (int)strcspn(call, "("), call);
	if (optional && (rc == -FI_ENOSYS || rc == -FI_EOPNOTSUPP))
		conclude(LACKING, expected, "%.*s: %s", (int)strcspn(call, "("), call, result_of(rc));
	if (rc == -FI_ENOMEM || rc == -FI_EMFILE)
		conclude(LIMITED, expected, "%.*s: %s", (int)strcspn(call, "("), call, result_of(rc));
	conclude(VIOLATED, expected, "%s", result_of(rc));
}

#define MUST(call) succeed(call, false, #call)

#define MAY(call) succeed(call, true, #call)

static int wait_a_little(int tries, const char *expected)
{
	if (job.verdict || tries > 200 + job.patience_ms)
		conclude(HUNG, expected, "nothing for %d ms", job.patience_ms);
	job.moved = true;
	if (tries > 200)
		usleep(1000);
	return tries + 1;
}

// WHILE_NOT repeats a statement until something is so.
#define WHILE_NOT(so, expected) for (int tries = 0; !(so); tries = wait_a_little(tries, expected))

// Only a core provider has other endpoints than FI_EP_RDM.
static struct fi_info *hints_for(enum fi_ep_type type, uint64_t caps)
{
	struct fi_info *hints = fi_allocinfo();
	hints->caps = caps, hints->mode = FI_CONTEXT | FI_CONTEXT2, hints->ep_attr->type = type;
	hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
	hints->fabric_attr->prov_name = strndup(job.provider, strcspn(job.provider, type == FI_EP_RDM ? "-" : "-;"));
	return hints;
}

// answer frees the hints, and returns what the provider offers on the device, or NULL.
static struct fi_info *answer(struct fi_info *hints)
{
	struct fi_info *list = NULL, *best = NULL;
	int rc = fi_getinfo(job.api, NULL, NULL, 0, hints, &list);
	job.moved = true;
	DEMAND(!rc || rc == -FI_ENODATA, "fi_getinfo to return 0 or -FI_ENODATA", "%s", result_of(rc));
	for (struct fi_info *i = rc ? NULL : list; i; i = i->next)
		if (!strcmp(i->fabric_attr->prov_name, hints->fabric_attr->prov_name) && (!*job.device || !strcmp(i->domain_attr->name, job.device)) &&
		    (!best || (best->addr_format != FI_SOCKADDR_IN && i->addr_format == FI_SOCKADDR_IN)))
			best = i;
	best = best ? fi_dupinfo(best) : NULL;
	fi_freeinfo(rc ? NULL : list);
	fi_freeinfo(hints);
	return best;
}

static struct fi_info *info_for(enum fi_ep_type type, uint64_t caps, enum fi_threading threading)
{
	struct fi_info *hints = hints_for(type, caps);
	hints->domain_attr->threading = threading;
	struct fi_info *info = answer(hints);
	// lnx answers with what it has, whatever was asked. That has cases of its own.
	if (!info || info->ep_attr->type != type || caps & ~info->caps ||
	    (threading && threading != FI_THREAD_DOMAIN && info->domain_attr->threading == FI_THREAD_DOMAIN))
		conclude(LACKING, "an endpoint", "%s offers no such %s", job.provider, fi_tostr(&type, FI_TYPE_EP_TYPE));
	info->tx_attr->size = info->tx_attr->size < 256 ? info->tx_attr->size : 256;
	info->rx_attr->size = info->rx_attr->size < 256 ? info->rx_attr->size : 256;
	return info;
}

static void node_domain(struct node *n)
{
	if (!n->fabric)
		MUST(fi_fabric(n->info->fabric_attr, &n->fabric, NULL));
	if (!n->domain)
		MUST(fi_domain(n->fabric, n->info, &n->domain, NULL));
}

// node_queues opens whichever objects the node does not have yet, up to the endpoint.
static void node_queues(struct node *n)
{
	enum fi_av_type type = n->info->domain_attr->av_type;
	node_domain(n);
	if (!n->cq)
		MUST(fi_cq_open(n->domain, &(struct fi_cq_attr){.size = n->cq_size ? n->cq_size : 1024, .format = FI_CQ_FORMAT_MSG}, &n->cq, NULL));
	if (n->info->ep_attr->type == FI_EP_MSG && !n->eq)
		MUST(fi_eq_open(n->fabric, &(struct fi_eq_attr){.size = 64}, &n->eq, NULL));
	if (n->info->ep_attr->type != FI_EP_MSG && !n->av)
		MUST(fi_av_open(n->domain, &(struct fi_av_attr){.type = type ? type : FI_AV_TABLE, .count = 16}, &n->av, NULL));
}

static void node_bind(struct node *n)
{
	node_queues(n);
	MUST(fi_endpoint(n->domain, n->info, &n->ep, NULL));
	MUST(fi_ep_bind(n->ep, n->av ? &n->av->fid : &n->eq->fid, 0));
	MUST(fi_ep_bind(n->ep, &n->cq->fid, FI_SEND | FI_RECV));
}

static void node_enable(struct node *n)
{
	int mode = n->info->domain_attr->mr_mode;
	MUST(fi_enable(n->ep));
	n->namelen = sizeof n->name, n->memory = calloc(1, NODE_BYTES);
	if (n->av)
		MUST(fi_getname(&n->ep->fid, n->name, &n->namelen));
	if (!(mode & FI_MR_LOCAL))
		return;
	MUST(fi_mr_reg(n->domain, n->memory, NODE_BYTES, FI_SEND | FI_RECV, 0, (uint32_t)(uintptr_t)n->memory, 0, &n->mr, NULL));
	if (mode & FI_MR_ENDPOINT)
		MUST(fi_mr_bind(n->mr, &n->ep->fid, 0)), MUST(fi_mr_enable(n->mr));
	n->desc = fi_mr_desc(n->mr);
}

static void node_open(struct node *n)
{
	node_bind(n);
	node_enable(n);
}

#define SHUT(object) ((object) ? MUST(fi_close(&(object)->fid)) : 0, (object) = NULL)

static void node_close_endpoint(struct node *n)
{
	if (n->info->domain_attr->mr_mode & FI_MR_ENDPOINT)
		SHUT(n->mr);
	SHUT(n->ep), SHUT(n->mr);
	free(n->memory), n->memory = NULL;
}

static void node_close(struct node *n)
{
	node_close_endpoint(n);
	SHUT(n->av), SHUT(n->cq), SHUT(n->domain), SHUT(n->eq), SHUT(n->fabric);
}

static fi_addr_t node_insert(struct node *n, struct node *peer)
{
	fi_addr_t addr;
	DEMAND(MUST(fi_av_insert(n->av, peer->name, 1, &addr, 0, NULL)) == 1, "fi_av_insert to insert one address", "none");
	return addr;
}

// node_read hands the next completion, if there is one, to its request.
static void node_read(struct node *n)
{
	struct fi_cq_err_entry e[2] = {{0}}; // a newer library fills more
	ssize_t rc = n->cq ? fi_cq_read(n->cq, e, 1) : 0;
	if (rc == -FI_EAVAIL)
		rc = fi_cq_readerr(n->cq, e, 0);
	if (rc == -FI_EAGAIN || rc == -FI_EINTR || !succeed(rc, false, "fi_cq_read"))
		return;
	struct request *r = e->op_context;
	DEMAND(r, "a completion with its operation's context", "NULL, and err %d", e->err);
	r->err = e->err, r->len = e->len;
	DEMAND(!r->completions++, "one completion of each operation", "a second");
}

// node_send moves a message, at an offset in both nodes' memory, and checks it. A tag of 0 makes it untagged.
static void node_send(struct node *from, struct node *to, size_t offset, size_t size, uint64_t tag, struct request r[2])
{
	char *out = from->memory + offset, *in = to->memory + offset, first = *out + 1;
	ssize_t rc;
	memset(r, 0, 2 * sizeof *r), memset(out, first, size), memset(in, first + 1, size);
	WHILE_NOT((rc = tag ? fi_trecv(to->ep, in, size, to->desc, FI_ADDR_UNSPEC, tag, 0, r) :
			      fi_recv(to->ep, in, size, to->desc, FI_ADDR_UNSPEC, r)) != -FI_EAGAIN, "a receive to be taken")
		node_read(to);
	succeed(rc, false, "a receive");
	WHILE_NOT((rc = tag ? fi_tsend(from->ep, out, size, from->desc, from->peer, tag, r + 1) :
			      fi_send(from->ep, out, size, from->desc, from->peer, r + 1)) != -FI_EAGAIN, "a send to be taken")
		node_read(from), node_read(to);
	succeed(rc, false, "a send");
	WHILE_NOT(r[0].completions && r[1].completions, "a completion of a send and of its receive")
		node_read(from), node_read(to);
	DEMAND(!r[0].err && !r[1].err, "a send and its receive to succeed", "%s", fi_strerror(r[1].err ? r[1].err : r[0].err));
	DEMAND(r->len == size && !memcmp(in, out, size), "the bytes that were sent", "others, with len %zu of %zu", r->len, size);
}

static void *routine_thread(void *unused)
{
	job.routine();
	return unused;
}

// run_routine returns the verdict.
static int run_routine(void (*routine)(void), const char *variant, const char *provider, const char *device, uint32_t api, int patience_ms)
{
	pthread_t thread;
	job.routine = routine, job.variant = variant, job.provider = provider, job.device = device;
	job.api = api, job.patience_ms = patience_ms, job.verdict = FINE;
	if (pthread_create(&thread, NULL, routine_thread, NULL) || pthread_join(thread, NULL))
		return strcpy(job.observed, "no thread can be started"), LACKING;
	return job.verdict;
}
