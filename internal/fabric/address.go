package fabric

// #include "binding.h"
import "C"

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// usualAddress holds the address of most providers. ucx's has 1,024 bytes.
	usualAddress = 512
	// absurdAddress is a size that only a broken fi_getname asks for.
	absurdAddress = 1 << 20
)

// Addr is a peer's entry in an address vector.
type Addr uint64

// AnyAddr receives from every peer.
const AnyAddr = ^Addr(0)

// AV is an address vector.
type AV struct {
	raw  *C.struct_fid_av
	info *Info
}

// OpenAV opens an address vector with room for count peers.
func (d *Domain) OpenAV(count int) (*AV, error) {
	attr := C.struct_fi_av_attr{count: C.size_t(count), _type: d.Info.raw.domain_attr.av_type}
	if attr._type == C.FI_AV_UNSPEC {
		attr._type = C.FI_AV_TABLE
	}
	var raw *C.struct_fid_av
	if err := opened("fi_av_open", C.traced_fi_av_open(d.raw, &attr, &raw)); err != nil {
		return nil, err
	}
	return &AV{raw: raw, info: d.Info}, nil
}

// Insert adds the bytes that a peer's Endpoint.Name returned.
func (av *AV) Insert(name []byte) (Addr, error) {
	if err := av.info.CheckAddress(name); err != nil {
		return 0, err
	}
	// Providers read as much as their format holds, whatever the peer sent.
	padded := make([]byte, len(name)+4*usualAddress)
	copy(padded, name)
	var addr C.fi_addr_t
	n := C.traced_fi_av_insert(av.raw, unsafe.Pointer(&padded[0]), &addr)
	if n == 0 {
		n = -C.FI_EADDRNOTAVAIL
	}
	return Addr(addr), check("fi_av_insert", int(n))
}

// Remove forgets a peer.
func (av *AV) Remove(addr Addr) error {
	raw := C.fi_addr_t(addr)
	return check("fi_av_remove", int(C.traced_fi_av_remove(av.raw, &raw)))
}

// Close closes the vector, after its endpoints.
func (av *AV) Close() error { return closeFID("fi_close(av)", &av.raw.fid) }

// CheckAddress refuses bytes that cannot be an address of this provider.
func (i *Info) CheckAddress(name []byte) error {
	defer runtime.KeepAlive(i)
	own, peer := socketIP(i.source), socketIP(name)
	switch {
	case len(name) == 0 || len(name) > absurdAddress:
		return fmt.Errorf("an address cannot be %d bytes long", len(name))
	case i.Quirks.links:
	case i.raw.addr_format == C.FI_ADDR_STR && !bytes.Contains(name, []byte("://")),
		i.usesIP() && !peer.IsValid():
		return fmt.Errorf("the address does not belong to provider %s: both sides must use the same one", i.Provider)
	case i.usesIP() && own.Is4() != peer.Is4():
		return errors.New("the address is of another IP version than device " + i.Device)
	}
	return nil
}

func (i *Info) usesIP() bool {
	defer runtime.KeepAlive(i)
	if !socketIP(i.source).IsValid() {
		return false
	}
	format := i.raw.addr_format
	return format == C.FI_SOCKADDR || format == C.FI_SOCKADDR_IN || format == C.FI_SOCKADDR_IN6
}

// socketIP reads a sockaddr. Anything else gives the zero value.
func socketIP(name []byte) netip.Addr {
	switch {
	case len(name) >= unix.SizeofSockaddrInet4 && binary.NativeEndian.Uint16(name) == unix.AF_INET:
		return netip.AddrFrom4([4]byte(name[4:8]))
	case len(name) >= unix.SizeofSockaddrInet6 && binary.NativeEndian.Uint16(name) == unix.AF_INET6:
		return netip.AddrFrom16([16]byte(name[8:24]))
	}
	return netip.Addr{}
}
