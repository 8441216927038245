//go:build faults

package fabric

/*
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ops.h"

// A test double for a provider that crashes: it replaces one of a real endpoint's calls.
// The doubles never look at their arguments, so they can stand for any call that posts.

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
	case FABT_READ: REPLACE(ep->rma, readmsg, call); break;
	case FABT_INJECT_SEND: REPLACE(ep->msg, inject, call); break;
	case FABT_TINJECT: REPLACE(ep->tagged, inject, call); break;
	case FABT_INJECT_WRITE: REPLACE(ep->rma, inject, call); ep->rma->injectdata = call; break;
	}
}
*/
import "C"

import (
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Breakdowns names the ways in which Break has a process go wrong.
var Breakdowns = []string{
	"stuck-call", "panic", "null-call", "enosys", "SIGSEGV", "SIGBUS", "SIGABRT", "SIGFPE", "SIGILL", "thread-SIGSEGV", "thread-SIGABRT",
}

// Break commits one of the Breakdowns. Most turn the endpoint into a test double whose calls of that kind go wrong.
func (e *Endpoint) Break(kind Kind, breakdown string) {
	signal, onThread := strings.CutPrefix(breakdown, "thread-")
	how := C.int(C.IN_CALL)
	switch {
	case breakdown == "stuck-call":
		time.Sleep(time.Hour)
	case breakdown == "panic":
		var none *Endpoint
		none.raw = nil
	case breakdown == "null-call":
		how = C.NULL_CALL
	case breakdown == "enosys":
		how = C.NO_SYS
	case onThread:
		how = C.ON_THREAD
	}
	C.plant_call(e.raw, C.int(kind), how, C.int(unix.SignalNum(signal)))
}
