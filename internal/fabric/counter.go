package fabric

/*
#include "binding.h"

static int counter_open(struct fid_domain *domain, struct fid_cntr **counter) {
	struct fi_cntr_attr attr = {0};
	return TRACED(fi_cntr_open, domain, &attr, counter, 0);
}

static uint64_t counter_read(struct fid_cntr *counter) { return TRACED(fi_cntr_read, counter); }
static uint64_t counter_errors(struct fid_cntr *counter) { return TRACED(fi_cntr_readerr, counter); }
*/
import "C"

// RMAEvent is the capability of counting what peers read and write.
const RMAEvent uint64 = C.FI_RMA_EVENT

// Counter counts completions.
type Counter struct{ raw *C.struct_fid_cntr }

// OpenCounter opens one that has no wait object.
func (d *Domain) OpenCounter() (*Counter, error) {
	var raw *C.struct_fid_cntr
	if err := opened("fi_cntr_open", C.counter_open(d.raw, &raw)); err != nil {
		return nil, err
	}
	return &Counter{raw}, nil
}

// BindCounter has the counter count the directions in flags.
func (e *Endpoint) BindCounter(c *Counter, flags uint64) error {
	return check("fi_ep_bind(counter)", int(C.traced_fi_ep_bind(e.raw, &c.raw.fid, C.uint64_t(flags))))
}

// Read returns the successes and the failures so far.
func (c *Counter) Read() (successes, failures uint64) {
	return uint64(C.counter_read(c.raw)), uint64(C.counter_errors(c.raw))
}

// Close closes the counter, after its endpoints.
func (c *Counter) Close() error { return closeFID("fi_close(counter)", &c.raw.fid) }
