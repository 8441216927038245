package fabric

/*
#include <errno.h>
#include <sys/mman.h>

// Through libc, so that libfabric's registration cache sees the calls.
static void *map_memory(size_t size) {
	void *p = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return p == MAP_FAILED ? 0 : p;
}
*/
import "C"

import (
	"fmt"
	"unsafe"
)

const hugePage = 2 << 20

// Memory is zeroed, page-aligned C memory.
type Memory struct {
	Bytes []byte

	base   unsafe.Pointer
	mapped C.size_t
}

// Alloc maps size bytes. Large blocks lie on huge pages where the kernel has
// them, which makes them cheaper to pin and to copy between processes.
func Alloc(size int) (*Memory, error) {
	mapped, huge := max(size, 1), size >= hugePage/2
	if huge {
		mapped += 2 * hugePage
	}
	base, err := C.map_memory(C.size_t(mapped))
	if base == nil {
		return nil, fmt.Errorf("mapping %d bytes: %w", size, err)
	}
	start := base
	if huge {
		start = unsafe.Add(base, -uintptr(base)&(hugePage-1))
		C.madvise(base, C.size_t(mapped), C.MADV_HUGEPAGE) // only advice
	}
	handles.Add(1)
	return &Memory{Bytes: unsafe.Slice((*byte)(start), size), base: base, mapped: C.size_t(mapped)}, nil
}

// Address is where the memory starts.
func (m *Memory) Address() uintptr { return addressOf(m.Bytes) }

// Close unmaps the memory.
func (m *Memory) Close() error {
	if rc, err := C.munmap(m.base, m.mapped); rc != 0 {
		return fmt.Errorf("munmap: %w", err)
	}
	m.Bytes = nil
	handles.Add(-1)
	return nil
}

func addressOf(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }
