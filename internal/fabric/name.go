package fabric

/*
#include "binding.h"

static int set_name(struct fid_ep *ep, void *name, size_t size) { return TRACED(fi_setname, &ep->fid, name, size); }
*/
import "C"

import (
	"bytes"
	"errors"
	"runtime"
	"unsafe"
)

// NameError says that the provider lets no endpoint choose its name.
type NameError struct{ Reason error }

func (e *NameError) Error() string { return "an endpoint cannot choose its name: " + e.Reason.Error() }

// Unwrap returns the refusal.
func (e *NameError) Unwrap() error { return e.Reason }

// OpenPortAs opens a port for one peer. If a name is given, which an endpoint
// of this provider on this node once had, the port takes it.
func (d *Domain) OpenPortAs(name []byte, queueSize int) (*Port, error) {
	if name == nil {
		return d.OpenPort(queueSize, 1, false)
	}
	if err := d.Info.CheckAddress(name); err != nil {
		return nil, err
	}
	defer runtime.KeepAlive(d.Info)
	raw, p := d.Info.raw, &Port{}
	own := C.CBytes(append(bytes.Clone(name), 0))
	defer C.free(own)
	var prepare func() error
	if d.Info.usesIP() {
		// These bind their socket as the endpoint is made, before fi_setname could be called.
		source, size := raw.src_addr, raw.src_addrlen
		defer func() { raw.src_addr, raw.src_addrlen = source, size }()
		raw.src_addr, raw.src_addrlen = own, C.size_t(len(name))
	} else {
		prepare = func() error { return p.setName(own, len(name)) }
	}
	if err := p.open(d, queueSize, 1, false, prepare); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	adopt(name)
	return p, nil
}

// SetName gives an endpoint that is not yet enabled an address.
func (e *Endpoint) SetName(name []byte) error {
	err := e.setName(unsafe.Pointer(&name[0]), len(name))
	if err == nil {
		adopt(name)
	}
	return err
}

func (e *Endpoint) setName(name unsafe.Pointer, size int) error {
	err := check("fi_setname", int(C.set_name(e.raw, name, C.size_t(size))))
	if declined(err) {
		return &NameError{err}
	}
	return err
}

// NumberKeysAfter moves on the keys that registrations ask for.
func (d *Domain) NumberKeysAfter(last uint64) { d.lastKey = last }
