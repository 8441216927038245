package fabric

/*
#include <signal.h>

static const int guarded[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGINT, SIGTERM};
#define GUARDED (sizeof guarded / sizeof *guarded)
static struct sigaction saved[GUARDED];

static void save_signals(void) {
	for (unsigned i = 0; i < GUARDED; i++)
		sigaction(guarded[i], 0, &saved[i]);
}

static void restore_signals(void) {
	for (unsigned i = 0; i < GUARDED; i++)
		sigaction(guarded[i], &saved[i], 0);
}
*/
import "C"

import "sync"

// Providers install handlers that Go cannot run under, and shm's unlinks live
// regions although the program survives the signal. So Go's handlers are saved
// before the first query and put back after each call that may replace them.
// A program must call signal.Notify before its first Find.
var saveSignals = sync.OnceFunc(func() { C.save_signals() })

func restoreSignals() { C.restore_signals() }
