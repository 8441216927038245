// What the reproducers share: up to three FI_EP_RDM endpoints on loopback, each
// with a domain of its own. Nothing here uses fabt.
#ifndef PAIR_H
#define PAIR_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

enum { SMALL = 64, MEDIUM = 20000, LARGE = 300000, HUGE = 6 << 20, MOST_ENTRIES = 4096 };
enum { CONFORMS = 0, REPRODUCED = 1, CANNOT_RUN = 2 };

struct wish {
	uint64_t caps, order, bind_flags;
	size_t cq_size;
	enum fi_wait_obj wait;
	// serial asks for FI_THREAD_DOMAIN.
	bool serial;
};

// A completion, good or bad. The padding is for a library newer than the headers.
struct entry {
	struct fi_cq_err_entry e;
	char padding[64];
	fi_addr_t source;
};

struct side {
	struct wish wish;
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_cq *cq;
	struct fid_av *av;
	struct fid_ep *ep;
	fi_addr_t peer;
	// Only sides that are awake make progress.
	bool awake;
	struct entry log[MOST_ENTRIES];
	int count;
};

// a sends from out; b receives into in. c is a second sender.
extern struct side a, b, c;
extern char out[HUGE], in[2 * HUGE];
extern struct fi_context2 tx[MOST_ENTRIES], rx[MOST_ENTRIES];

void create(struct side *s, struct wish wish);
void reopen(struct side *s);
void enable(struct side *s);
// close_all reports whether the endpoint, then all that it stood on, closed.
bool close_all(struct side *s);
fi_addr_t insert(struct side *s, struct side *peer);
// greet makes the connection, and forgets the completions that it caused.
void greet(struct side *from, struct side *to);
// pair opens a and b, which know each other and have spoken.
void pair(struct wish wish);
// pair_apart opens b here, and a in a child that sends one message of each
// length, and takes one. Within one process, shm takes other paths.
void pair_apart(size_t first, size_t second);
// join opens c, which has spoken to b, and returns its address there.
fi_addr_t join(struct wish wish);

void progress(void);
// settle makes progress for long enough that whatever will happen has.
void settle(void);
// completion settles, and returns the last entry with that context, or NULL.
struct fi_cq_err_entry *completion(struct side *s, void *context);
ssize_t post_receive(void *buf, size_t len, uint64_t flags, void *context);

#define END(status, ...) (printf(__VA_ARGS__), puts(""), exit(status))
// EXPECT states what the manual promises.
#define EXPECT(promise) ((promise) ? (void)0 : END(REPRODUCED, "%s:%d: broken: %s", __FILE__, __LINE__, #promise))
// NEED is a step on the way there.
#define NEED(step) ((step) ? (void)0 : END(CANNOT_RUN, "%s:%d: cannot get as far: %s", __FILE__, __LINE__, #step))
#define OK(call) NEED((call) == 0)
// POST repeats a call, with progress, while it returns -FI_EAGAIN. A timer bounds it.
#define POST(call) do { ssize_t rc_; while ((rc_ = (call)) == -FI_EAGAIN) progress(); OK(rc_); } while (0)

void enlist(const char *name, void (*run)(void));
#define REPRODUCER(name) \
	static void name(void); \
	__attribute__((constructor)) static void enlist_##name(void) { enlist(#name, name); } \
	static void name(void)

#endif
