package fabric

/*
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

// A thread's heaps hold 64 MiB each. The blocks are address space until touched.
static int keep_heap(int top_pad) {
#ifdef __GLIBC__
	enum { SIZE = 63 << 20, BLOCKS = 3, HUGE = 2 << 20 };
	void *volatile blocks[BLOCKS];
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, -1);
	mallopt(M_TOP_PAD, top_pad);
	for (int i = 0; i < BLOCKS; i++)
		if ((blocks[i] = malloc(SIZE)))
			madvise((void *)(((uintptr_t)blocks[i] + HUGE) & -(uintptr_t)HUGE), SIZE - HUGE, MADV_HUGEPAGE);
	for (int i = 0; i < BLOCKS; i++)
		free(blocks[i]);
	return 1;
#else
	return 0;
#endif
}

static int keep_pools(int largest, int most) {
#ifdef __GLIBC__
	return mallopt(M_MMAP_THRESHOLD, largest) && mallopt(M_TRIM_THRESHOLD, most);
#else
	return 0;
#endif
}

static int perturb_heap(int byte) {
#ifdef __GLIBC__
	return mallopt(M_PERTURB, byte);
#else
	return 0;
#endif
}

static int cap_arenas(void) {
#ifdef __GLIBC__
	return mallopt(M_ARENA_MAX, 1);
#else
	return 0;
#endif
}

static void trim_heap(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

import (
	"strconv"
	"sync/atomic"
)

// capArenas has later threads share the arenas that exist, so that none calls munmap as it starts.
func capArenas() {
	if C.cap_arenas() != 0 {
		NoteChange("M_ARENA_MAX", "1")
	}
}

var heapKept atomic.Bool

// KeepHeap makes malloc keep what the calling thread frees, on huge pages where
// the kernel has them. Providers clear tens of megabytes of pools for each
// endpoint, so a short-lived process would spend most of its time in page faults.
func KeepHeap() {
	const topPad = 64 << 20
	if C.keep_heap(topPad) != 0 {
		heapKept.Store(true)
		NoteChange("M_MMAP_MAX", "0")
		NoteChange("M_TRIM_THRESHOLD", "-1")
		NoteChange("M_TOP_PAD", strconv.Itoa(topPad))
	}
}

// KeepPools makes malloc keep up to so many bytes of the pools that a provider frees, for its next domain.
func KeepPools(most int) {
	const largest = 32 << 20 // glibc's own limit
	if !heapKept.Load() && C.keep_pools(largest, C.int(most)) != 0 {
		NoteChange("M_MMAP_THRESHOLD", strconv.Itoa(largest))
		NoteChange("M_TRIM_THRESHOLD", strconv.Itoa(most))
	}
}

// PerturbHeap has malloc fill what it hands out and what it takes back. A provider that reads memory
// before writing it, or after freeing it, then goes wrong every time, whatever the process did before.
func PerturbHeap() {
	const fill = 0xa5
	if C.perturb_heap(fill) != 0 {
		NoteChange("M_PERTURB", strconv.Itoa(fill))
	}
}

// TrimHeap returns the free memory of the C heap to the system, unless it is to be kept.
func TrimHeap() {
	if !heapKept.Load() {
		C.trim_heap()
	}
}
