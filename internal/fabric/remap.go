package fabric

/*
#include <errno.h>
#include <sys/mman.h>

// The kernel fills free address space from one end, so other threads' mappings
// go into the clearing around the block long before they could take its place.
static void *map_apart(size_t size) {
	enum { CLEARING = 256 << 20 };
	char *p = mmap(0, size + 2 * CLEARING, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (p == MAP_FAILED || munmap(p, CLEARING) || munmap(p + CLEARING + size, CLEARING) ||
			mprotect(p + CLEARING, size, PROT_READ | PROT_WRITE))
		return 0;
	return p + CLEARING;
}

// The address is a hint, since MAP_FIXED would destroy whatever took it meanwhile.
static int remap(void *base, size_t size) {
	if (munmap(base, size))
		return -1;
	void *p = mmap(base, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (p != base && p != MAP_FAILED) {
		munmap(p, size);
		errno = EEXIST;
	}
	return p == base ? 0 : -1;
}
*/
import "C"

import (
	"fmt"
	"os"
	"unsafe"
)

// AllocApart is Alloc for memory that is to be remapped.
func AllocApart(size int) (*Memory, error) {
	page := os.Getpagesize()
	mapped := C.size_t((size/page + 1) * page)
	base, err := C.map_apart(mapped)
	if base == nil {
		return nil, fmt.Errorf("mapping %d bytes: %w", size, err)
	}
	handles.Add(1)
	return &Memory{Bytes: unsafe.Slice((*byte)(base), size), base: base, mapped: mapped}, nil
}

// Remap replaces memory from AllocApart with fresh pages at the same address.
// After an error it is gone, and must not be closed.
func (m *Memory) Remap() error {
	if rc, err := C.remap(m.base, m.mapped); rc != 0 {
		return fmt.Errorf("mapping memory again at the same address: %w", err)
	}
	return nil
}
