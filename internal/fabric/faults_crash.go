//go:build faults

package fabric

/*
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ops.h"

// A test double for a provider that crashes: it replaces one of a real endpoint's calls.
// The three take a pointer to their message alike, which the doubles never follow.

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

static ssize_t planted_post(struct fid_ep *ep, const void *msg, uint64_t flags) {
	planted_crash(0);
	return -FI_EOTHER;
}

static ssize_t planted_thread(struct fid_ep *ep, const void *msg, uint64_t flags) {
	pthread_t thread;
	pthread_create(&thread, 0, planted_crash, 0);
	return pthread_join(thread, 0);
}

static ssize_t planted_nosys(struct fid_ep *ep, const void *msg, uint64_t flags) { return -FI_ENOSYS; }

enum { IN_CALL, ON_THREAD, NULL_CALL, NO_SYS };

#define REPLACE(table, call, with) ({ table = memcpy(malloc(sizeof *table), table, sizeof *table); table->call = with; })

static void plant_call(struct fid_ep *ep, int kind, int how, int number) {
	void *call = how == IN_CALL ? planted_post : how == ON_THREAD ? planted_thread : how == NO_SYS ? planted_nosys : 0;
	planted_signal = number;
	switch (kind) {
	case FABT_SEND: REPLACE(ep->msg, sendmsg, call); break;
	case FABT_TSEND: REPLACE(ep->tagged, sendmsg, call); break;
	case FABT_WRITE: REPLACE(ep->rma, writemsg, call); break;
	}
}
*/
import "C"

import "syscall"

// Breakage is how a test double's call goes wrong.
type Breakage int

// The first two raise a signal.
const (
	CrashInCall   Breakage = C.IN_CALL
	CrashOnThread Breakage = C.ON_THREAD
	NullCall      Breakage = C.NULL_CALL
	NoSys         Breakage = C.NO_SYS
)

// Break turns the endpoint into a test double whose sends, tagged sends or writes go wrong.
func (e *Endpoint) Break(kind Kind, how Breakage, signal syscall.Signal) {
	C.plant_call(e.raw, C.int(kind), C.int(how), C.int(signal))
}
