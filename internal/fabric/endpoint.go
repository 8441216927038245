package fabric

// #include "binding.h"
import "C"

import (
	"errors"
	"unsafe"
)

// Endpoint is an FI_EP_RDM endpoint.
type Endpoint struct {
	raw    *C.struct_fid_ep
	domain *Domain
	cqs    []*CQ
	eq     *C.struct_fid_eq
	event  *event
}

// OpenEndpoint makes an endpoint that is not yet enabled, and is bound only to
// an event queue of its own, where the provider has one.
func (d *Domain) OpenEndpoint() (*Endpoint, error) {
	defer restoreSignals()
	var raw *C.struct_fid_ep
	release := d.Info.Quirks.guardEndpoints()
	err := opened("fi_endpoint", C.traced_fi_endpoint(d.raw, d.Info.raw, &raw))
	release()
	if err != nil {
		return nil, err
	}
	e := &Endpoint{raw: raw, domain: d}
	if err := e.bindEQ(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// BindAV gives the endpoint its address vector.
func (e *Endpoint) BindAV(av *AV) error {
	return check("fi_ep_bind(av)", int(C.traced_fi_ep_bind(e.raw, &av.raw.fid, 0)))
}

// BindCQ directs completions to cq. The flags are Send, Recv or both.
func (e *Endpoint) BindCQ(cq *CQ, flags uint64) error {
	err := check("fi_ep_bind(cq)", int(C.traced_fi_ep_bind(e.raw, &cq.raw.fid, C.uint64_t(flags))))
	if err == nil {
		cq.bindings++
		e.cqs = append(e.cqs, cq)
	}
	return err
}

// Enable makes a bound endpoint ready for traffic.
func (e *Endpoint) Enable() error {
	defer e.domain.Info.Quirks.guardEndpoints()()
	defer restoreSignals()
	return check("fi_enable", int(C.traced_fi_enable(e.raw)))
}

// Name returns the address that peers insert.
func (e *Endpoint) Name() ([]byte, error) {
	name := make([]byte, usualAddress)
	size, err := e.NameInto(name, len(name))
	if size > len(name) && size <= absurdAddress {
		name = make([]byte, size)
		size, err = e.NameInto(name, len(name))
	}
	if err != nil {
		return nil, err
	} else if size > len(name) {
		return nil, check("fi_getname", -C.FI_ETOOSMALL)
	}
	return name[:size], nil
}

// NameInto is Name into the first size bytes of name. It returns the size needed.
func (e *Endpoint) NameInto(name []byte, size int) (int, error) {
	length := C.size_t(size)
	rc := C.traced_fi_getname(&e.raw.fid, unsafe.Pointer(&name[0]), &length)
	return int(length), check("fi_getname", int(rc))
}

// Close discards pending operations. Their memory must last until it returns.
func (e *Endpoint) Close() error {
	defer e.domain.Info.Quirks.guardEndpoints()()
	if err := closeFID("fi_close(endpoint)", &e.raw.fid); err != nil {
		return err
	}
	for _, cq := range e.cqs {
		cq.bindings--
	}
	return e.closeEQ()
}
