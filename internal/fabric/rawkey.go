package fabric

/*
#cgo noescape raw_key
#cgo nocallback raw_key
#cgo noescape map_key
#cgo nocallback map_key
#include "binding.h"

// Results come by value, so that nothing escapes to Go's heap.
struct key_result {
	uint64_t value;
	size_t size;
	int rc;
};

static struct key_result raw_key(struct fid_mr *mr, uint8_t *key, size_t size) {
	struct key_result r = {.size = size};
	r.rc = TRACED(fi_mr_raw_attr, mr, &r.value, key, &r.size, 0);
	return r;
}

static struct key_result map_key(struct fid_domain *domain, uint64_t base, uint8_t *key, size_t size) {
	struct key_result r = {0};
	r.rc = TRACED(fi_mr_map_raw, domain, base, key, size, &r.value, 0);
	return r;
}

static int unmap_key(struct fid_domain *domain, uint64_t key) { return TRACED(fi_mr_unmap_key, domain, key); }
*/
import "C"

import "unsafe"

// RawKeys is true where MR.Key means nothing to a peer, which must be sent
// MR.RawKey instead, and map it.
func (i *Info) RawKeys() bool { return i.MRMode&MRRaw != 0 }

// RawKey writes the region's key to the start of space, and returns that part.
func (m *MR) RawKey(space []byte) (base uint64, key []byte, err error) {
	r := C.raw_key(m.raw, (*C.uint8_t)(unsafe.SliceData(space)), C.size_t(len(space)))
	if r.rc == 0 && r.size > C.size_t(len(space)) {
		r.rc = -C.FI_ETOOSMALL
	}
	if err := check("fi_mr_raw_attr", int(r.rc)); err != nil {
		return 0, nil, err
	}
	return uint64(r.value), space[:r.size], nil
}

// MapKey turns a peer's raw key into one that operations take.
func (d *Domain) MapKey(base uint64, key []byte) (uint64, error) {
	r := C.map_key(d.raw, C.uint64_t(base), (*C.uint8_t)(unsafe.SliceData(key)), C.size_t(len(key)))
	return uint64(r.value), opened("fi_mr_map_raw", r.rc)
}

// UnmapKey releases a key that no pending operation has. ucx needs the
// endpoints that used it to be still open.
func (d *Domain) UnmapKey(key uint64) error {
	rc := C.unmap_key(d.raw, C.uint64_t(key))
	if rc == 0 {
		handles.Add(-1)
	}
	return check("fi_mr_unmap_key", int(rc))
}

// AbandonKey gives up a key that a pending operation has: it can be unmapped
// safely neither before that endpoint closes, nor after.
func (*Domain) AbandonKey() { handles.Add(-1) }
