package fabric

/*
#include "binding.h"

// These are links to the text that fabtrun reproduce prints.
#include "routine.h"
#include "routine_connect.h"
#include "routine_context.h"
#include "routine_info.h"
#include "routine_life.h"
#include "routine_names.h"
#include "routine_survey.h"
#include "routine_threads.h"
#include "routine_whole.h"

#define ROUTINE(name) if (!strcmp(routine, #name)) return run_routine(routine_##name, variant, provider, device, api, patience_ms)

static int run_named(const char *routine, const char *variant, const char *provider, const char *device, uint32_t api, int patience_ms) {
	ROUTINE(av); ROUTINE(busy); ROUTINE(connect); ROUTINE(counter); ROUTINE(datagram); ROUTINE(early);
	ROUTINE(getinfo); ROUTINE(leak); ROUTINE(order); ROUTINE(share); ROUTINE(traffic);
	ROUTINE(identify); ROUTINE(scalable); ROUTINE(shared); ROUTINE(ended); ROUTINE(survey); ROUTINE(whole);
	ROUTINE(range); ROUTINE(service); ROUTINE(several); ROUTINE(taken);
	return strcpy(job.observed, "this build has no such routine"), LACKING;
}

static int moved(void) { return atomic_exchange(&job.moved, false); }
static const char *expected(void) { return job.expected; }
static const char *observed(void) { return job.observed; }
*/
import "C"

import (
	"time"
	"unsafe"
)

// RoutineVerdict is how a routine ended.
type RoutineVerdict int

// The verdicts.
const (
	RoutineFine     RoutineVerdict = C.FINE
	RoutineViolated RoutineVerdict = C.VIOLATED
	RoutineHung     RoutineVerdict = C.HUNG
	RoutineLeaked   RoutineVerdict = C.LEAKED
	RoutineLacking  RoutineVerdict = C.LACKING
	RoutineLimited  RoutineVerdict = C.LIMITED
)

// RoutineResult is a verdict, with its words.
type RoutineResult struct {
	Verdict            RoutineVerdict
	Expected, Observed string
}

// RunRoutine runs a check in C, which opens objects of its own on the provider
// and device. One runs at a time. After a failure it leaves its objects open.
func RunRoutine(name, variant, provider, device string, patience time.Duration) RoutineResult {
	defer restoreSignals()
	var text [4]*C.char
	for i, s := range []string{name, variant, provider, device} {
		text[i] = C.CString(s)
		defer C.free(unsafe.Pointer(text[i]))
	}
	verdict := C.run_named(text[0], text[1], text[2], text[3], C.uint32_t(apiVersion(provider)), C.int(patience.Milliseconds()))
	return RoutineResult{RoutineVerdict(verdict), C.GoString(C.expected()), C.GoString(C.observed())}
}

// RoutineMoved is true if a routine has got further since this was last asked.
func RoutineMoved() bool { return C.moved() != 0 }
