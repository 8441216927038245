package fabric

// #include "binding.h"
import "C"

import (
	"errors"
	"runtime"
	"sync"
)

// Domain is an open fabric and domain.
type Domain struct {
	Info *Info

	fabric  *C.struct_fid_fabric
	raw     *C.struct_fid_domain
	lastKey uint64
}

// Open opens the provider and device that info describes.
func Open(info *Info) (domain *Domain, err error) {
	first := false
	firstOpen.Do(func() {
		// Any goroutine may come to need a thread of its own meanwhile.
		reserveThreads(runtime.NumGoroutine())
		if !info.Quirks.Software {
			capArenas() // the runtime may start one more all the same
		}
		first = true
		domain, err = open(info)
	})
	if first {
		return domain, err
	}
	return open(info)
}

func open(info *Info) (*Domain, error) {
	defer restoreSignals()
	var fabric *C.struct_fid_fabric
	if err := opened("fi_fabric", C.traced_fi_fabric(info.raw.fabric_attr, &fabric)); err != nil {
		return nil, err
	}
	var raw *C.struct_fid_domain
	if err := opened("fi_domain", C.traced_fi_domain(fabric, info.raw, &raw)); err != nil {
		return nil, errors.Join(err, closeFabric(fabric))
	}
	return &Domain{Info: info, fabric: fabric, raw: raw}, nil
}

// Close closes the domain and its fabric, after everything made from them.
func (d *Domain) Close() error {
	if err := closeFID("fi_close(domain)", &d.raw.fid); err != nil {
		return err
	}
	return closeFabric(d.fabric)
}

// psm3 gives every caller the same fabric, and frees it without a lock.
var closingFabric sync.Mutex

func closeFabric(fabric *C.struct_fid_fabric) error {
	closingFabric.Lock()
	defer closingFabric.Unlock()
	return closeFID("fi_close(fabric)", &fabric.fid)
}
