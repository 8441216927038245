#include "binding.h"

struct fabt_trace fabt_traces[FABT_TRACES];
__thread struct fabt_trace *fabt_own_trace;

// With more threads than traces, some share one, which only muddles their report.
struct fabt_trace *fabt_claim_trace(void)
{
	static unsigned claimed;
	return fabt_own_trace = &fabt_traces[__atomic_fetch_add(&claimed, 1, __ATOMIC_RELAXED) % FABT_TRACES];
}
