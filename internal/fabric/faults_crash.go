//go:build faults

package fabric

/*
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "binding.h"

// A test double for a provider that crashes: it replaces a real endpoint's fi_writemsg.

static int planted_signal;

__attribute__((noinline, noclone)) static void *planted_crash(void *unused) {
	volatile int zero = 0, one = 1, *volatile nowhere = 0;
	switch (planted_signal) {
	case SIGSEGV: *nowhere = 1; break;
	case SIGBUS: *(volatile char *)mmap(0, 1, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0) = 1; break;
	case SIGABRT: abort();
	case SIGFPE: zero = one / zero; break;
	case SIGILL: __builtin_trap();
	}
	raise(planted_signal); // not every processor traps
	return 0;
}

static ssize_t planted_writemsg(struct fid_ep *ep, const struct fi_msg_rma *msg, uint64_t flags) {
	planted_crash(0);
	return -FI_EOTHER;
}

static ssize_t planted_thread(struct fid_ep *ep, const struct fi_msg_rma *msg, uint64_t flags) {
	pthread_t thread;
	pthread_create(&thread, 0, planted_crash, 0);
	return pthread_join(thread, 0);
}

static ssize_t planted_nosys(struct fid_ep *ep, const struct fi_msg_rma *msg, uint64_t flags) { return -FI_ENOSYS; }

enum { IN_CALL, ON_THREAD, NULL_CALL, NO_SYS };

static void plant_writemsg(struct fid_ep *ep, int how, int number) {
	struct fi_ops_rma *ops = malloc(sizeof *ops);
	*ops = *ep->rma;
	ops->writemsg = how == IN_CALL ? planted_writemsg : how == ON_THREAD ? planted_thread : how == NO_SYS ? planted_nosys : 0;
	planted_signal = number;
	ep->rma = ops;
}
*/
import "C"

import "syscall"

// Breakage is how a test double's fi_writemsg goes wrong.
type Breakage int

// The first two raise a signal.
const (
	CrashInCall   Breakage = C.IN_CALL
	CrashOnThread Breakage = C.ON_THREAD
	NullCall      Breakage = C.NULL_CALL
	NoSys         Breakage = C.NO_SYS
)

// BreakWrites turns the endpoint into a test double whose fi_writemsg goes wrong.
func (e *Endpoint) BreakWrites(how Breakage, signal syscall.Signal) {
	C.plant_writemsg(e.raw, C.int(how), C.int(signal))
}
