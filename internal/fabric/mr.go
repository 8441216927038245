package fabric

/*
#cgo noescape mr_register
#cgo nocallback mr_register
#include "binding.h"

struct registration {
	struct fid_mr *mr;
	uintptr_t desc;
	uint64_t key;
	int rc, stage;
};

static struct registration mr_register(struct fid_domain *domain, struct fid_ep *bind,
		uintptr_t start, size_t size, uint64_t access, uint64_t key, _Bool by_attr) {
	struct registration r = {0};
	struct iovec iov = {(void *)start, size};
	struct fi_mr_attr attr = {.mr_iov = &iov, .iov_count = 1, .access = access, .requested_key = key};
	// A newer library reads a longer structure.
	struct { struct fi_mr_attr attr; char padding[128]; } padded;
	if (by_attr) {
		memset(&padded, 0, sizeof padded);
		padded.attr = attr;
		r.rc = TRACED(fi_mr_regattr, domain, &padded.attr, 0, &r.mr);
	} else {
		r.rc = TRACED(fi_mr_reg, domain, (void *)start, size, access, 0, key, 0, &r.mr, 0);
	}
	if (r.rc)
		return r;
	if (bind && ((r.stage = 1, r.rc = TRACED(fi_mr_bind, r.mr, &bind->fid, 0)) || (r.stage = 2, r.rc = TRACED(fi_mr_enable, r.mr)))) {
		fi_close(&r.mr->fid);
		return r;
	}
	r.desc = (uintptr_t)fi_mr_desc(r.mr);
	r.key = fi_mr_key(r.mr);
	return r;
}
*/
import "C"

// MR is a registration. It is a value, so that registering allocates nothing;
// the zero value stands for memory that needs none.
type MR struct {
	Key uint64

	raw  *C.struct_fid_mr
	desc uintptr
	// origin is the local address that peers call zero.
	origin uintptr
}

var registrationCalls = [...]string{"fi_mr_reg", "fi_mr_bind", "fi_mr_enable"}

// Register registers part of a Memory for use with this endpoint.
func (e *Endpoint) Register(b []byte, access uint64) (MR, error) {
	d := e.domain
	var bind *C.struct_fid_ep
	if d.Info.MRMode&MREndpoint != 0 {
		bind = e.raw
	}
	r := C.mr_register(d.raw, bind, C.uintptr_t(addressOf(b)), C.size_t(len(b)), C.uint64_t(access), C.uint64_t(d.nextKey()), C._Bool(d.Info.Quirks.links))
	if err := opened(registrationCalls[r.stage], r.rc); err != nil {
		return MR{}, err
	}
	mr := MR{Key: uint64(r.key), raw: r.mr, desc: uintptr(r.desc)}
	if d.Info.MRMode&MRVirtAddr == 0 {
		mr.origin = addressOf(b)
	}
	return mr, nil
}

// nextKey counts within the provider's key size.
func (d *Domain) nextKey() uint64 {
	d.lastKey++
	if size := d.Info.raw.domain_attr.mr_key_size; size > 0 && size < 8 {
		d.lastKey &= 1<<(8*size) - 1
	}
	return d.lastKey
}

// RemoteAddress is what a peer calls the start of b, which lies in the region.
func (m *MR) RemoteAddress(b []byte) uint64 { return uint64(addressOf(b) - m.origin) }

// Close ends the registration, if there is one.
func (m *MR) Close() error {
	if m.raw == nil {
		return nil
	}
	err := closeFID("fi_close(mr)", &m.raw.fid)
	if err == nil {
		*m = MR{}
	}
	return err
}
