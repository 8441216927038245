// The printer takes a function, macro, type or member only if the program needs it,
// and each line that ends in "with NAME" only if the program has NAME.

#define _GNU_SOURCE
#include <dirent.h> // with census
#include <malloc.h>
#include <poll.h> // with SLEEPING
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h> // with SLEEPING block
#include <unistd.h>
#include <rdma/fi_atomic.h> // with FI_ATOMIC
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h> // with RMA
#include <rdma/fi_tagged.h> // with TAGGED

/* SETTINGS */

// The processes run the story in lockstep. What either observes lies in shared memory.
enum side { PUT, GET, THIRD };
enum mode { READING, READING_FROM, PROGRESS_ONLY, SLEEPING, NO_PROGRESS };
enum { BEHAVES, BROKEN, CANNOT_RUN, PATIENCE_MS = 3000, GUARD = 64, BLANK = 0xee, ANY = -1, BATCH = 128, ENTRIES = 1 << 15 };

struct wish {
	uint64_t caps, order;
	uint64_t default_flags;
	uint64_t bind_flags;
	size_t cq_size, peers;
	size_t queue_size; // with queue_size
	enum fi_cq_format format;
	enum fi_wait_obj wait;
	bool unordered; // with efa
	bool rich; // with rich
	bool automatic; // with automatic
	bool counted; // with counted
	bool described; // with described
	bool local_mode; // with local_mode
	struct ep *beside; // with beside
};

struct ep {
	enum side side;
	enum mode mode;
	int index;
	struct wish wish;
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_cq *cq;
	struct fid_av *av;
	struct fid_eq *eq;
	struct fid_ep *ep;
	fi_addr_t *addr; // of each peer, by its index
	char name[2048];
	size_t namelen;
	bool enabled;
	struct fid_cntr *counters[2]; // with counted
	uint64_t sent, senterrors, received, receivederrors; // with counted sent senterrors received receivederrors
	uint64_t events; // with events
	long censuses, held[2], rises[2]; // with census
	struct fi_cq_tagged_entry batch[BATCH];
	bool armed, waiting; // with SLEEPING block waiting
	long since, slept; // with SLEEPING
	bool blocking; // with block
	pthread_t thread; // with block
	long timeout, woken, blocked; // with block
};

struct buffer {
	enum side side;
	struct ep *ep;
	char *at;
	size_t size;
	struct fid_mr *mr;
	void *desc[16];
	uint64_t remote, key;
	uint8_t raw_key[256]; // with ucx
	size_t raw_size; // with ucx
	uint64_t raw_base; // with ucx
	struct buffer *earlier;
};

struct op {
	struct ep *ep;
	int times, depth, posted, first_entry;
	struct fi_context2 *contexts;
	struct op *earlier;
};

// It starts as struct fi_cq_err_entry does.
struct entry {
	uintptr_t context; // libfabric's
	uint64_t flags, len, buf, data, tag, olen; // libfabric's
	int err; // libfabric's
	fi_addr_t source;
	struct op *op;
	struct ep *reader;
};

static struct {
	pthread_barrier_t barrier;
	pthread_barrier_t pair; // with THIRD
	int line, status, heard;
	bool ended;
	volatile bool leaving, left; // with THIRD
	ssize_t rc;
	uint64_t value, spill;
	size_t size;
	struct entry log[ENTRIES]; // with entries
} *all;
static enum side me;
static bool third_has_left; // with THIRD
struct op *last_op; // with entries
int endpoints;
struct ep *eps[ENDPOINTS];
struct buffer *last_buffer; // with buffer

// On SIGTERM, shm removes its files.
#define END(code, ...) (printf(__VA_ARGS__), puts(""), fflush(stdout), all->status = code, all->ended = true, raise(SIGTERM), _exit(0))

static void *shared(size_t size)
{
	static size_t used = sizeof *all;
	used += (size + 63) / 64 * 64;
	return (char *)all + used - (size + 63) / 64 * 64;
}

#define meet() pthread_barrier_wait(&all->barrier) // without THIRD
#define meet() pthread_barrier_wait(third_has_left ? &all->pair : &all->barrier) // with THIRD

static bool begin(enum side side, int line)
{
	meet();
	if (side != me)
		return meet(), false;
	all->line = line;
	alarm(2 * PATIENCE_MS / 1000);
	return true;
}

// ON runs a statement in the process that owns an object, while the other waits.
#define ON(object) for (bool mine = begin((object)->side, __LINE__); mine; alarm(0), meet(), mine = false)

// leave ends the third process, which closes nothing.
static void leave(void)
{
	meet();
	if (me == THIRD)
		all->leaving = true, raise(SIGTERM);
	for (third_has_left = true; !all->left;)
		usleep(1000);
}

static ssize_t checked(ssize_t rc, int code, int line, const char *call)
{
	if (rc < 0)
		END(code, "line %d: %.*s: %s", line, (int)strcspn(call, "("), call, fi_strerror(-rc));
	return rc;
}

#define OK(call) checked(call, BROKEN, __LINE__, #call)

#define NEED(call) checked(call, CANNOT_RUN, __LINE__, #call)

static void broken(int line, const char *want)
{
	struct entry *e = &all->log[all->heard ? all->heard - 1 : 0]; // with entries
	if (me == PUT && all->heard) // with entries
		printf("last completion: flags %#llx, len %llu, err %d\n", (unsigned long long)e->flags, (unsigned long long)e->len, e->err); // with entries
	if (me == PUT)
		END(BROKEN, "line %d: expected %s", line, want);
}

#define EXPECT(promise, want) ((promise) ? (void)0 : broken(__LINE__, want))

// ASSUME marks one of several ways that the manual allows. The rest is written for that one.
#define ASSUME(way) ((way) || me != PUT ? (void)0 : END(BEHAVES, "line %d: the provider takes another way, which is allowed", __LINE__))

static long now_ms(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1000 + t.tv_nsec / 1000000;
}

static struct fi_info *find(struct wish w)
{
	struct fi_info *hints = fi_allocinfo(), *info = NULL;
	hints->caps = w.caps;
	hints->mode = FI_CONTEXT | FI_CONTEXT2;
	hints->ep_attr->type = FI_EP_RDM;
	hints->tx_attr->msg_order = hints->rx_attr->msg_order = (w.unordered ? 0 : FI_ORDER_SAS) | w.order; // with efa
	hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS | w.order; // without efa
	hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
	hints->domain_attr->mr_mode |= FI_MR_RAW; // with ucx
	hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
	hints->domain_attr->threading = FI_THREAD_DOMAIN;
	hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
	if (w.automatic) // with automatic
		hints->domain_attr->data_progress = FI_PROGRESS_AUTO; // with automatic
	if (w.wait) // with waiting_sockets
		hints->domain_attr->data_progress = FI_PROGRESS_AUTO; // with waiting_sockets
	hints->fabric_attr->prov_name = strdup(PROVIDER);
	hints->fabric_attr->name = strdup(FABRIC); // with FABRIC
	if (fi_getinfo(API, NULL, NULL, 0, hints, &info))
		return NULL;
	for (int any_format = 0; any_format < 2; any_format++)
		for (struct fi_info *i = info; i; i = i->next)
			if (!strcmp(i->fabric_attr->prov_name, PROVIDER) && (!*DEVICE || !strcmp(i->domain_attr->name, DEVICE)) &&
			    (any_format || i->addr_format == FI_SOCKADDR_IN))
				return i;
	return NULL;
}

// enrich adds whichever other capabilities the provider has.
static struct wish enrich(struct wish w)
{
	const uint64_t extras[] = {FI_MSG, FI_TAGGED, FI_RMA, FI_MULTI_RECV, FI_SOURCE, FI_DIRECTED_RECV};
	for (int i = 0; i < 6 && w.rich; i++) {
		struct wish more = w;
		more.caps |= extras[i];
		w = find(more) ? more : w;
	}
	return w;
}

static void open_domain(struct ep *e, struct wish w)
{
	struct fi_cq_attr cq = {.size = w.cq_size ? w.cq_size : 4096, .format = w.format ? w.format : FI_CQ_FORMAT_TAGGED, .wait_obj = w.wait};
	struct fi_av_attr av = {.count = w.peers ? w.peers : 8};
	w.unordered = !find((struct wish){.caps = w.caps}); // with efa
	w = enrich(w); // with rich
	w.order = find(w) ? w.order : 0; // with FI_ORDER_SAW
	e->info = find(w);
	if (!e->info)
		END(CANNOT_RUN, "fi_getinfo offers no such endpoint of %s on device \"%s\"", PROVIDER, DEVICE);
	e->info->tx_attr->size = e->info->tx_attr->size < 1024 ? e->info->tx_attr->size : 1024;
	e->info->rx_attr->size = e->info->rx_attr->size < 1024 ? e->info->rx_attr->size : 1024;
	if (w.queue_size && w.queue_size < e->info->tx_attr->size) // with queue_size
		e->info->tx_attr->size = w.queue_size; // with queue_size
	if (w.queue_size && w.queue_size < e->info->rx_attr->size) // with queue_size
		e->info->rx_attr->size = w.queue_size; // with queue_size
	e->info->tx_attr->op_flags = e->info->rx_attr->op_flags = w.default_flags; // with default_flags
	e->info->tx_attr->op_flags = e->info->rx_attr->op_flags = 0; // without default_flags
	if (w.wait == FI_WAIT_UNSPEC) // with FI_WAIT_UNSPEC
		e->info->domain_attr->threading = FI_THREAD_SAFE; // with FI_WAIT_UNSPEC
	if (w.local_mode) // with local_mode
		e->info->domain_attr->mr_mode |= FI_MR_LOCAL; // with local_mode
	av.type = e->info->domain_attr->av_type ? e->info->domain_attr->av_type : FI_AV_TABLE;
	NEED(fi_fabric(e->info->fabric_attr, &e->fabric, NULL));
	NEED(fi_domain(e->fabric, e->info, &e->domain, NULL));
	checked(fi_cq_open(e->domain, &cq, &e->cq, NULL), w.wait ? CANNOT_RUN : BROKEN, __LINE__, "fi_cq_open");
	OK(fi_av_open(e->domain, &av, &e->av, NULL));
}

static void borrow(struct ep *e, struct ep *other)
{
	e->info = other->info, e->fabric = other->fabric, e->domain = other->domain;
	e->cq = other->cq, e->av = other->av, e->addr = other->addr;
}

// endpoint makes one that is neither bound nor enabled.
static struct ep *endpoint(enum side side, struct wish w)
{
	struct ep *e = eps[endpoints] = shared(sizeof *e);
	fi_addr_t *addr = shared(ENDPOINTS * sizeof *addr);
	e->side = side, e->index = endpoints++;
	ON(e) {
		e->wish = w, e->addr = addr;
		if (w.beside) // with beside
			borrow(e, w.beside); // with beside
		else // with beside
		open_domain(e, w);
		for (int i = 0; i < 2 && w.counted; i++) // with counted
			NEED(fi_cntr_open(e->domain, &(struct fi_cntr_attr){0}, &e->counters[i], NULL)); // with counted
		OK(fi_endpoint(e->domain, e->info, &e->ep, NULL));
		if (!fi_eq_open(e->fabric, &(struct fi_eq_attr){.size = 64}, &e->eq, NULL) && fi_ep_bind(e->ep, &e->eq->fid, 0))
			fi_close(&e->eq->fid), e->eq = NULL;
	}
	return e;
}

static void bind_queues(struct ep *e)
{
	OK(fi_ep_bind(e->ep, &e->av->fid, 0));
	OK(fi_ep_bind(e->ep, &e->cq->fid, FI_SEND | FI_RECV | e->wish.bind_flags)); // with bind_flags
	OK(fi_ep_bind(e->ep, &e->cq->fid, FI_SEND | FI_RECV)); // without bind_flags
	if (e->wish.counted) { // with counted
		OK(fi_ep_bind(e->ep, &e->counters[0]->fid, FI_SEND | FI_WRITE | FI_READ)); // with counted
		OK(fi_ep_bind(e->ep, &e->counters[1]->fid, FI_RECV | (e->wish.caps & FI_RMA_EVENT ? FI_REMOTE_WRITE | FI_REMOTE_READ : 0))); // with counted
	} // with counted
}

static void enable(struct ep *e)
{
	OK(fi_enable(e->ep));
	e->namelen = sizeof e->name;
	OK(fi_getname(&e->ep->fid, e->name, &e->namelen));
	e->enabled = true;
}

static struct ep *enabled(struct ep *e)
{
	ON(e) bind_queues(e), enable(e);
	return e;
}

#define addr(e, peer) (e)->addr[(peer)->index]

static void insert(struct ep *e, struct ep *peer)
{
	if (OK(fi_av_insert(e->av, peer->name, 1, &addr(e, peer), 0, NULL)) != 1)
		END(BROKEN, "fi_av_insert inserts nothing");
}

// census objects to descriptors or shared mappings that have grown so many times in a row. /dev/zero is anonymous memory.
static void census(struct ep *e, int times)
{
	long held[2] = {0};
	char line[4352], rights[5];
	DIR *descriptors = opendir("/proc/self/fd");
	FILE *maps = fopen("/proc/self/maps", "r");
	if (!descriptors || !maps)
		END(CANNOT_RUN, "/proc/self cannot be read");
	while (readdir(descriptors))
		held[0]++;
	while (fgets(line, sizeof line, maps))
		held[1] += sscanf(line, "%*s %4s", rights) == 1 && rights[3] == 's' && !strstr(line, "/dev/zero");
	closedir(descriptors), fclose(maps);
	for (int i = 0; i < 2; i++) {
		e->rises[i] = e->censuses && held[i] > e->held[i] ? e->rises[i] + 1 : 0, e->held[i] = held[i];
		if (e->rises[i] >= times)
			END(BROKEN, "line %d: more %s, %d times in a row", all->line, i ? "shared mappings" : "descriptors", times);
	}
	e->censuses++;
}

static void deregister(struct buffer *b)
{
	if (b->mr)
		OK(fi_close(&b->mr->fid));
	b->mr = NULL;
}

static void close_endpoint(struct ep *e)
{
	for (struct buffer *b = last_buffer; b; b = b->earlier) // with bound_regions
		if (b->ep == e && e->info->domain_attr->mr_mode & FI_MR_ENDPOINT) // with bound_regions
			deregister(b); // with bound_regions
	if (e->ep)
		OK(fi_close(&e->ep->fid));
	if (e->eq)
		OK(fi_close(&e->eq->fid));
	e->ep = NULL, e->eq = NULL, e->enabled = false;
}

static void close_all(void)
{
	for (int i = 0; i < endpoints; i++)
		ON(eps[i]) close_endpoint(eps[i]);
	for (struct buffer *b = last_buffer; b; b = b->earlier) // with regions
		ON(b) deregister(b); // with regions
	for (int i = endpoints; i-- > 0;)
		if (!eps[i]->wish.beside) // with beside
		ON(eps[i]) {
			for (int c = 0; c < 2 && eps[i]->counters[c]; c++) // with counted
				OK(fi_close(&eps[i]->counters[c]->fid)); // with counted
			OK(fi_close(&eps[i]->av->fid));
			OK(fi_close(&eps[i]->cq->fid));
			OK(fi_close(&eps[i]->domain->fid));
			OK(fi_close(&eps[i]->fabric->fid));
		}
}

// OUTPUT makes a call that may write room bytes to out, and counts those that it writes beyond.
#define OUTPUT(room, call) do { \
	unsigned char out[8192]; \
	memset(out, BLANK, sizeof out); \
	all->size = room, all->value = all->spill = 0; \
	all->rc = call; \
	memcpy(&all->value, out, room < 8 ? room : 8); \
	for (size_t i = room; i < sizeof out; i++) \
		all->spill += out[i] != BLANK; \
} while (0)

// A piece of a buffer holds a pattern, from its byte "from" on. With times, it repeats, each time from one byte further.
struct piece { long offset, size, seed, from, times; const char *bytes; };

#define PIECES(...) (struct piece[]){__VA_ARGS__, {.size = 0}}

static void paint(char *to, const struct piece *p, const char *any)
{
	for (; p->size; p++)
		for (long i = 0; i < p->size * (p->times ? p->times : 1); i++) {
			uint32_t x = (uint32_t)(p->from + i / p->size + i % p->size + 1) * 2654435761u + (uint32_t)p->seed * 0x7feb352du;
			to[p->offset + i] = p->seed == ANY ? any[p->offset + i] : p->seed ? (char)((x ^ x >> 15) * 0x85ebca6bu >> 24) : (char)BLANK;
			to[p->offset + i] = p->bytes ? p->bytes[i] : to[p->offset + i]; // with bytes
		}
}

// holds is true if a buffer and its guards are blank but for the pieces.
static bool holds(struct buffer *b, const struct piece *pieces)
{
	ON(b) {
		char *right = memset(malloc(b->size + 2 * GUARD), BLANK, b->size + 2 * GUARD);
		paint(right + GUARD, pieces, b->at);
		all->value = !memcmp(right, b->at - GUARD, b->size + 2 * GUARD);
		free(right);
	}
	return all->value;
}

static void map(struct buffer *b, char *where)
{
	char *p = mmap(where, b->size + 2 * GUARD, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | (where ? MAP_FIXED : 0), -1, 0);
	if (p == MAP_FAILED)
		END(CANNOT_RUN, "out of memory");
	b->at = (char *)memset(p, BLANK, b->size + 2 * GUARD) + GUARD;
}

static void remap(struct buffer *b)
{
	munmap(b->at - GUARD, b->size + 2 * GUARD);
	map(b, b->at - GUARD);
}

// Memory for local use is left to the provider and its cache, unless FI_MR_LOCAL forbids that.
static int register_as(struct buffer *b, uint64_t access, uint64_t key)
{
	static uint64_t last_key;
	int mode = b->ep->info->domain_attr->mr_mode;
	mode |= b->ep->wish.described ? FI_MR_LOCAL : 0; // with described
	if (!key && !(access & (FI_REMOTE_READ | FI_REMOTE_WRITE)) && !(mode & FI_MR_LOCAL))
		return 0;
	int rc = fi_mr_reg(b->ep->domain, b->at, b->size, access, 0, key ? key : ++last_key, 0, &b->mr, NULL); // without lnx
	struct fi_mr_attr attr[4] = {{.mr_iov = &(struct iovec){b->at, b->size}, .iov_count = 1, .access = access, .requested_key = ++last_key}}; // with lnx
	int rc = fi_mr_regattr(b->ep->domain, attr, 0, &b->mr); // with lnx
	if (rc)
		return b->mr = NULL, rc;
	if (mode & FI_MR_ENDPOINT) // with bound_regions
		OK(fi_mr_bind(b->mr, &b->ep->ep->fid, 0)), OK(fi_mr_enable(b->mr)); // with bound_regions
	for (int i = 0; i < 16; i++)
		b->desc[i] = fi_mr_desc(b->mr);
	b->remote = mode & FI_MR_VIRT_ADDR ? (uintptr_t)b->at : 0, b->key = fi_mr_key(b->mr);
	b->raw_size = sizeof b->raw_key; // with ucx
	if (access & (FI_REMOTE_READ | FI_REMOTE_WRITE)) // with ucx
		OK(fi_mr_raw_attr(b->mr, &b->raw_base, b->raw_key, &b->raw_size, 0)); // with ucx
	return 0;
}

static uint64_t mapped_key(struct ep *e, struct buffer *b)
{
	uint64_t key;
	OK(fi_mr_map_raw(e->domain, b->raw_base, b->raw_key, b->raw_size, &key, 0));
	return key;
}

static struct buffer *buffer(struct ep *e, size_t size, uint64_t access)
{
	struct buffer *b = shared(sizeof *b);
	b->side = e->side, b->ep = e, b->size = size ? size : 1, b->earlier = last_buffer;
	ON(b) map(b, NULL), OK(register_as(b, access, 0)); // with regions
	ON(b) map(b, NULL), (void)access; // without regions
	return last_buffer = b;
}

// op stands for an operation, or a series of which at most depth are pending.
static struct op *op(struct ep *e, int times, int depth, struct op *context_of)
{
	struct op *o = shared(sizeof *o);
	o->contexts = context_of ? context_of->contexts : shared(times * sizeof *o->contexts);
	o->ep = e, o->times = times, o->depth = depth, o->earlier = last_op;
	return last_op = o;
}

#define context(o) &(o)->contexts[(o)->posted]

static struct entry *record(struct ep *e, const void *raw, size_t size)
{
	if (all->heard == ENTRIES)
		END(BROKEN, "the completions do not end");
	struct entry *n = memcpy(&all->log[all->heard++], raw, size);
	n->reader = e;
	for (struct op *o = last_op; o && !n->op; o = o->earlier)
		if (n->context - (uintptr_t)o->contexts < o->times * sizeof *o->contexts)
			n->op = o;
	return n;
}

// take records what a read of the queue returned.
static bool take(struct ep *e, ssize_t n, const fi_addr_t *sources)
{
	size_t size = sizeof(struct fi_cq_tagged_entry);
	size = e->wish.format == FI_CQ_FORMAT_CONTEXT ? sizeof(struct fi_cq_entry) : size; // with format
	size = e->wish.format == FI_CQ_FORMAT_MSG ? sizeof(struct fi_cq_msg_entry) : size; // with format
	size = e->wish.format == FI_CQ_FORMAT_DATA ? sizeof(struct fi_cq_data_entry) : size; // with format
	struct fi_cq_err_entry error[2] = {{0}}; // a newer library fills more
	if (n == -FI_EAVAIL && fi_cq_readerr(e->cq, error, 0) > 0)
		return record(e, error, offsetof(struct entry, err))->err = error->err ? abs(error->err) : FI_EOTHER, true;
	if (n != -FI_EAVAIL && n != -FI_EAGAIN && n != -FI_EINTR)
		checked(n, BROKEN, __LINE__, "reading the completion queue");
	for (ssize_t i = 0; i < n; i++)
		record(e, (char *)e->batch + i * size, size)->source = sources ? sources[i] : 0;
	return n > 0;
}

// asleep follows fi_poll(3): after a successful fi_trywait, no call is made until the descriptor is ready.
static bool asleep(struct ep *e)
{
	struct pollfd p = {.events = POLLIN | POLLPRI};
	NEED(fi_control(&e->cq->fid, FI_GETWAIT, &p.fd));
	e->armed = e->armed || !fi_trywait(e->fabric, &(struct fid *){&e->cq->fid}, 1);
	e->since = e->waiting ? e->since : now_ms();
	e->waiting = e->armed && !poll(&p, 1, 0);
	e->slept = e->waiting ? now_ms() - e->since : 0;
	return e->waiting;
}

static void *blocked_read(void *arg)
{
	struct ep *e = arg;
	long start = now_ms();
	while ((e->woken = fi_cq_sread(e->cq, e->batch, BATCH, NULL, e->timeout)) == -FI_EINTR)
		continue;
	e->blocked = now_ms() - start > e->blocked ? now_ms() - start : e->blocked;
	return NULL;
}

// block leaves a thread in fi_cq_sread.
static void block(struct ep *e, long timeout)
{
	e->timeout = timeout, e->blocking = e->waiting = true;
	NEED(-pthread_create(&e->thread, NULL, blocked_read, e));
	usleep(5000);
}

static void collect(struct ep *e)
{
	if (!pthread_tryjoin_np(e->thread, NULL))
		e->blocking = e->waiting = false, take(e, e->woken, NULL);
}

static void attend(struct ep *e, enum mode mode)
{
	if (!e->enabled || mode == NO_PROGRESS)
		return;
	if (e->blocking) // with block
		return collect(e); // with block
	if (mode == SLEEPING && asleep(e)) // with SLEEPING
		return; // with SLEEPING
	e->armed = e->waiting = false; // with SLEEPING
	for (int empty = 0; empty < 6; empty++) {
		if (mode == PROGRESS_ONLY) { // with PROGRESS_ONLY
			fi_cq_read(e->cq, e->batch, 0); // with PROGRESS_ONLY
			continue; // with PROGRESS_ONLY
		} // with PROGRESS_ONLY
		if (mode == READING_FROM) { // with READING_FROM
			fi_addr_t sources[BATCH]; // with READING_FROM
			memset(sources, 0x5a, sizeof sources); // with READING_FROM
			empty *= !take(e, fi_cq_readfrom(e->cq, e->batch, BATCH, sources), sources); // with READING_FROM
			continue; // with READING_FROM
		} // with READING_FROM
		empty *= !take(e, fi_cq_read(e->cq, e->batch, BATCH), NULL);
	}
	if (e->eq) // with events
		e->events += fi_eq_read(e->eq, &(uint32_t){0}, e->batch, sizeof e->batch, 0) != -FI_EAGAIN; // with events
	if (e->wish.counted) { // with counted
		e->sent = fi_cntr_read(e->counters[0]), e->senterrors = fi_cntr_readerr(e->counters[0]); // with counted
		e->received = fi_cntr_read(e->counters[1]), e->receivederrors = fi_cntr_readerr(e->counters[1]); // with counted
	} // with counted
}

// one_round attends to each endpoint, and is true if one had a completion. rouse ends NO_PROGRESS for that long.
static bool one_round(bool rouse)
{
	int before = all->heard;
	for (int i = 0; i < endpoints; i++)
		ON(eps[i]) attend(eps[i], rouse && eps[i]->mode == NO_PROGRESS ? READING : eps[i]->mode);
	return all->heard != before;
}

static void settle(void)
{
	for (int quiet = 0; quiet < 20; quiet++)
		quiet *= !one_round(false);
}

static void read_to_the_end(void)
{
	for (int i = 0; i < endpoints; i++)
		ON(eps[i]) eps[i]->mode = READING;
	settle();
}

static int keep_waiting(int quiet, bool rouse, int line, const char *want)
{
	if (quiet > 100 + PATIENCE_MS)
		broken(line, want);
	if (quiet > 100)
		usleep(1000);
	return one_round(rouse) ? 0 : quiet + 1;
}

// AWAIT makes rounds until something is so. Any further arguments run before each look.
#define AWAIT(so, want, ...) for (int quiet = 0;; quiet = keep_waiting(quiet, false, __LINE__, want ", but waited in vain")) { __VA_ARGS__; if (so) break; }

static bool counts(const struct entry *n, struct op *o)
{
	const uint64_t kinds = FI_SEND | FI_RECV | FI_MSG | FI_TAGGED | FI_RMA | FI_READ | FI_WRITE | FI_REMOTE_CQ_DATA | FI_MULTI_RECV;
	return n->op == o && (n->err || n->len || (n->flags & kinds) != FI_MULTI_RECV); // not one that only releases a buffer
}

// TALLY defines a count over the completions n of an operation or endpoint x.
#define TALLY(name, type, first, is) static uint64_t name(type *x) \
	{ uint64_t sum = 0; for (struct entry *n = all->log + first; n < all->log + all->heard; n++) sum += is; return sum; }

TALLY(count, struct op, x->first_entry, counts(n, x)) // with FI_MULTI_RECV
TALLY(count, struct op, x->first_entry, n->op == x) // without FI_MULTI_RECV

TALLY(failures, struct op, x->first_entry, n->op == x && n->err)

TALLY(cancelled, struct op, x->first_entry, n->op == x && n->err == FI_ECANCELED)

TALLY(misplaced, struct op, x->first_entry, n->op == x && n->reader->addr != x->ep->addr)

TALLY(releases, struct op, x->first_entry, n->op == x && n->flags & FI_MULTI_RECV)

TALLY(logged, struct ep, 0, n->reader == x)

TALLY(strays, struct ep, 0, n->reader == x && !n->op)

// late counts the completions after the one that released a buffer.
static uint64_t late(struct op *o)
{
	uint64_t sum = 0, released = 0;
	for (struct entry *n = all->log; n < all->log + all->heard; n++)
		if (n->op == o)
			sum += released, released |= !!(n->flags & FI_MULTI_RECV);
	return sum;
}

// reported counts the writes of a series whose data, from first on, the target has seen.
static uint64_t reported(struct op *o, struct ep *target, uint64_t first)
{
	bool seen[4096] = {0};
	uint64_t sum = 0;
	for (struct entry *n = all->log; n < all->log + all->heard; n++)
		if (n->reader == target && !n->op && !n->err && n->data - first < (uint64_t)o->times && !seen[n->data - first])
			seen[n->data - first] = true, sum++;
	return sum;
}

// entry is one of an operation's completions, or zeros.
static struct entry *entry(struct op *o, int index)
{
	struct entry *n = all->log + o->first_entry;
	while (n < all->log + all->heard && (!counts(n, o) || index--)) // with FI_MULTI_RECV
	while (n < all->log + all->heard && (n->op != o || index--)) // without FI_MULTI_RECV
		n++;
	return n;
}

// nth_read is one of the completions that an endpoint has read, or zeros.
static struct entry *nth_read(struct ep *e, int index)
{
	struct entry *n = all->log;
	while (n < all->log + all->heard && (n->reader != e || index--))
		n++;
	return n;
}

#define SUCCEEDS(o) do { AWAIT(count(o) > 0, "a completion of " #o); EXPECT(!entry(o, 0)->err, #o " to succeed"); } while (0)

static bool taken(struct op *o, ssize_t rc)
{
	o->ep->armed = false; // with SLEEPING
	o->posted += !rc;
	return rc != -FI_EAGAIN && !checked(rc, BROKEN, all->line, "the call");
}

// UNTIL makes a call until it returns -FI_EAGAIN, or so many of the series are posted.
#define UNTIL(o, goal, call) ON((o)->ep) while ((o)->posted < (goal) && (o)->posted < (o)->times && \
	(!(o)->depth || (o)->posted < (int)count(o) + (o)->depth) && taken(o, call)) continue

#define OFFER(o, most, call) do { int goal = (o)->posted + (most); UNTIL(o, goal, call); } while (0)

// INSIST is OFFER with a round after each -FI_EAGAIN.
#define INSIST(o, most, call) \
	for (int goal = (o)->posted + (most), quiet = 0;; quiet = keep_waiting(quiet, true, __LINE__, "-FI_EAGAIN to end")) { \
		UNTIL(o, goal, call); \
		if ((o)->posted == goal || (o)->posted == (o)->times) \
			break; \
	}

#define POST(o, call) INSIST(o, (o)->times, call)

// TRY is POST for a call that may refuse the operation.
#define TRY(o, call) AWAIT(all->rc != -FI_EAGAIN, "-FI_EAGAIN to end", ON((o)->ep) all->rc = call, (o)->posted += !all->rc)

static void again(struct op *o)
{
	ON(o->ep) o->posted = 0, o->first_entry = all->heard;
}

// RETRY lets an operation fail for a while, but never silently.
#define RETRY(o, call) for (int left = PATIENCE_MS / 10;; left--, usleep(10000), settle(), again(o)) { \
	EXPECT(left > 0, "an attempt to succeed"); \
	TRY(o, call); \
	AWAIT(count(o) == (uint64_t)(o)->posted, "a completion of " #o); \
	if (count(o) && !entry(o, 0)->err) \
		break; \
	if (all->rc) \
		ON((o)->ep) fi_enable((o)->ep->ep); \
}

// SEEK peeks until the message has arrived, or has had ample time to.
#define SEEK(o, call) for (int left = 400;; left--, again(o)) { \
	settle(); \
	POST(o, call); \
	AWAIT(count(o) > 0, "a completion of " #o); \
	if (entry(o, 0)->err != FI_ENOMSG || !left) \
		break; \
}

static void cancel(struct op *o)
{
	for (int i = 0; i < o->posted; i++)
		AWAIT(all->rc != -FI_EAGAIN || (int)count(o) > i, "fi_cancel to stop returning -FI_EAGAIN",
		      ON(o->ep) all->rc = fi_cancel(&o->ep->ep->fid, &o->contexts[i]));
	ON(o->ep) o->ep->armed = false; // with SLEEPING
}

/* ROUTINES */

// ROUTINE runs a check that opens objects of its own.
#define ROUTINE(name, variant) ON(&(struct ep){.side = PUT}) \
	if (alarm(60), run_routine(name, variant, PROVIDER, DEVICE, API, PATIENCE_MS)) \
		END(job.verdict >= LACKING ? CANNOT_RUN : BROKEN, "expected %s; observed %s", job.expected, job.observed)

/* STORY */

static void give_up(int signal)
{
	(void)signal;
	END(BROKEN, "line %d: a call does not return", all->line);
}

static pid_t start(enum side side)
{
	pid_t pid = fork();
	if (pid < 0)
		exit(CANNOT_RUN);
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGALRM, give_up);
	me = side;
	story();
	meet();
	if (me == PUT)
		END(BEHAVES, "the provider behaves");
	pause();
	_exit(0);
}

int main(void)
{
	const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGTERM}; // some libraries would turn these into an exit
	pthread_barrierattr_t attr;
	pid_t pids[SIDES], first;
	int status = 0;
	for (int i = 0; i < 5; i++)
		signal(fatal[i], SIG_DFL);
	mallopt(M_PERTURB, 0xa5); // so that memory which is unset, or freed, does not work by luck
	/* ENVIRONMENT */
	unsetenv("FI_PROVIDER"); // with lnx
	all = mmap(NULL, 256 << 20, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (all == MAP_FAILED || pthread_barrierattr_init(&attr) || pthread_barrierattr_setpshared(&attr, PTHREAD_PROCESS_SHARED))
		return CANNOT_RUN;
	pthread_barrier_init(&all->barrier, &attr, SIDES);
	pthread_barrier_init(&all->pair, &attr, 2); // with THIRD
	for (int side = 0; side < SIDES; side++)
		pids[side] = start(side);
	first = wait(&status);
	if (all->leaving) // with THIRD
		all->left = true, pids[THIRD] = first = wait(&status); // with THIRD
	for (int side = 0; side < SIDES; side++)
		if (pids[side] != first)
			kill(pids[side], SIGTERM);
	usleep(50000);
	if (all->ended)
		return all->status;
	printf("line %d: a process crashed: %s\n", all->line, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
	return BROKEN;
}
