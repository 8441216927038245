package fabric

/*
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

// A thread's heaps hold 64 MiB each. The blocks are address space until touched.
static void keep_heap(void) {
#ifdef __GLIBC__
	enum { SIZE = 63 << 20, BLOCKS = 3, HUGE = 2 << 20 };
	void *volatile blocks[BLOCKS];
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, -1);
	mallopt(M_TOP_PAD, 64 << 20);
	for (int i = 0; i < BLOCKS; i++)
		if ((blocks[i] = malloc(SIZE)))
			madvise((void *)(((uintptr_t)blocks[i] + HUGE) & -(uintptr_t)HUGE), SIZE - HUGE, MADV_HUGEPAGE);
	for (int i = 0; i < BLOCKS; i++)
		free(blocks[i]);
#endif
}

static void trim_heap(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

// KeepHeap makes malloc keep what the calling thread frees, on huge pages where
// the kernel has them. Providers clear tens of megabytes of pools for each
// endpoint, so a short-lived process would spend most of its time in page faults.
func KeepHeap() { C.keep_heap() }

// TrimHeap returns the free memory of the C heap to the system.
func TrimHeap() { C.trim_heap() }
