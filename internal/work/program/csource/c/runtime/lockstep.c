// The state of a printed program, and the lockstep in which its processes run.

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
