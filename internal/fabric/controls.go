package fabric

// #include "binding.h"
import "C"

import (
	"net/netip"
	"runtime"
	"unsafe"
)

// This file holds the queries and controls that a transfer has no use for.

// Codes that only the conformance cases tell apart.
const (
	ErrNoKey        Errno = C.FI_ENOKEY
	ErrNoMessage    Errno = C.FI_ENOMSG
	ErrNotSupported Errno = C.FI_EOPNOTSUPP
	ErrBadFlags     Errno = C.FI_EBADFLAGS
	ErrOther        Errno = C.FI_EOTHER
	ErrTooSmall     Errno = C.FI_ETOOSMALL
)

// SourceIP is the device's own IP address, if it has one.
func (i *Info) SourceIP() netip.Addr {
	if !i.usesIP() {
		return netip.Addr{}
	}
	return socketIP(i.source)
}

// TagFormat is mem_tag_format.
func (i *Info) TagFormat() uint64 {
	defer runtime.KeepAlive(i)
	return uint64(i.raw.ep_attr.mem_tag_format)
}

// LimitQueues makes the transmit and receive queues no deeper than size.
func (i *Info) LimitQueues(size int) {
	defer runtime.KeepAlive(i)
	i.TxSize, i.RxSize = min(i.TxSize, size), min(i.RxSize, size)
	i.raw.tx_attr.size, i.raw.rx_attr.size = C.size_t(i.TxSize), C.size_t(i.RxSize)
}

// SetDefaultFlags sets the flags of the calls that take none.
func (i *Info) SetDefaultFlags(flags uint64) {
	defer runtime.KeepAlive(i)
	i.raw.tx_attr.op_flags, i.raw.rx_attr.op_flags = C.uint64_t(flags), C.uint64_t(flags)
}

// SetThreadSafe asks for FI_THREAD_SAFE, which every provider must support.
func (i *Info) SetThreadSafe() {
	defer runtime.KeepAlive(i)
	i.raw.domain_attr.threading = C.FI_THREAD_SAFE
}

// KeepMRLocal sets FI_MR_LOCAL, even if the provider has cleared it.
func (i *Info) KeepMRLocal() {
	defer runtime.KeepAlive(i)
	i.MRMode |= MRLocal
	i.raw.domain_attr.mr_mode |= C.FI_MR_LOCAL
}

// GetOption reads an endpoint option into the first size bytes of value, and
// returns the size that the provider reports.
func (e *Endpoint) GetOption(option int, value []byte, size int) (int, error) {
	length := C.size_t(size)
	rc := C.traced_fi_getopt(&e.raw.fid, C.FI_OPT_ENDPOINT, C.int(option), unsafe.Pointer(&value[0]), &length)
	return int(length), check("fi_getopt", int(rc))
}

// SetOption sets an endpoint option.
func (e *Endpoint) SetOption(option int, value []byte) error {
	rc := C.traced_fi_setopt(&e.raw.fid, C.FI_OPT_ENDPOINT, C.int(option), unsafe.Pointer(&value[0]), C.size_t(len(value)))
	return check("fi_setopt", int(rc))
}

// DefaultFlags reads the default flags of one direction, Send or Recv.
func (e *Endpoint) DefaultFlags(direction uint64) (uint64, error) {
	rc := C.traced_fi_control(&e.raw.fid, C.FI_GETOPSFLAG, unsafe.Pointer(&direction))
	return direction, check("fi_control(FI_GETOPSFLAG)", int(rc))
}

// SetDefaultFlags replaces the default flags of the direction among them.
func (e *Endpoint) SetDefaultFlags(flags uint64) error {
	return check("fi_control(FI_SETOPSFLAG)", int(C.traced_fi_control(&e.raw.fid, C.FI_SETOPSFLAG, unsafe.Pointer(&flags))))
}

// RegisterAs is Register with a key of the caller's choice.
func (e *Endpoint) RegisterAs(b []byte, access, key uint64) (MR, error) {
	last := e.domain.lastKey
	defer func() { e.domain.lastKey = last }()
	e.domain.lastKey = key - 1
	return e.Register(b, access)
}

// SourceAddress is the device's own address, as Query.Peer takes it.
func (i *Info) SourceAddress() []byte { return i.source }

// OwnsContexts reports whether the provider keeps its state in each operation's context.
func (i *Info) OwnsContexts() bool {
	defer runtime.KeepAlive(i)
	return i.raw.mode&(C.FI_CONTEXT|C.FI_CONTEXT2) != 0
}
