package fabric

/*
#include "crash.h"

static const int guarded[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGINT, SIGTERM};
#define GUARDED (sizeof guarded / sizeof *guarded)
static struct sigaction saved[GUARDED];

// libinfinipath, which some builds of libfabric pull in, installs handlers as it
// loads. Go would pass a crash on to them, and they write a file and exit 1.
// This runs after that library's start-up and before Go's.
__attribute__((constructor)) static void drop_foreign_handlers(void) {
	for (unsigned i = 0; i < GUARDED; i++) {
		struct sigaction now;
		if (!sigaction(guarded[i], 0, &now) && now.sa_handler != SIG_IGN)
			signal(guarded[i], SIG_DFL);
	}
	fabt_catch_faults();
}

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

// ReportCrashes makes every fatal signal outside Go code print the last calls into
// libfabric and a C backtrace, in place of Go's goroutines. It must precede the first Find.
var ReportCrashes = sync.OnceFunc(func() { C.fabt_catch_signals() })

// Providers install handlers that Go cannot run under, and shm's unlinks live
// regions although the program survives the signal. So Go's handlers are saved
// before the first query and put back after each call that may replace them.
// A program must call signal.Notify before its first Find.
var saveSignals = sync.OnceFunc(func() { C.save_signals() })

func restoreSignals() { C.restore_signals() }
