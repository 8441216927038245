package fabric

// #include "binding.h"
import "C"

import (
	"errors"
	"math"
	"runtime"
	"strings"
)

// Capabilities, and the flags of operations and completions.
const (
	Msg              uint64 = C.FI_MSG
	Tagged           uint64 = C.FI_TAGGED
	RMA              uint64 = C.FI_RMA
	Send             uint64 = C.FI_SEND
	Recv             uint64 = C.FI_RECV
	Read             uint64 = C.FI_READ
	Write            uint64 = C.FI_WRITE
	RemoteRead       uint64 = C.FI_REMOTE_READ
	RemoteWrite      uint64 = C.FI_REMOTE_WRITE
	RemoteCQData     uint64 = C.FI_REMOTE_CQ_DATA
	DeliveryComplete uint64 = C.FI_DELIVERY_COMPLETE
	TransmitComplete uint64 = C.FI_TRANSMIT_COMPLETE
)

// Message orders.
const (
	SendAfterSend  uint64 = C.FI_ORDER_SAS
	SendAfterWrite uint64 = C.FI_ORDER_SAW
)

// The registration modes, all of which the binding obeys.
const (
	MRLocal     int = C.FI_MR_LOCAL
	MRVirtAddr  int = C.FI_MR_VIRT_ADDR
	MRAllocated int = C.FI_MR_ALLOCATED
	MRProvKey   int = C.FI_MR_PROV_KEY
	MRRaw       int = C.FI_MR_RAW
	MREndpoint  int = C.FI_MR_ENDPOINT
)

// Info is one provider on one device, with its limits.
type Info struct {
	// Provider is the full name, such as "tcp;ofi_rxm", or "efa-direct" for a fabric.
	Provider string
	// Device is the domain's name, or empty where there is no choice.
	Device string
	Quirks Quirks

	Caps   uint64
	Order  uint64
	MRMode int
	// LocalSegments and RemoteSegments are iov_limit and rma_iov_limit.
	LocalSegments, RemoteSegments int
	// ReceiveSegments is the iov_limit of receives.
	ReceiveSegments        int
	MaxMessage             uint64
	InjectSize, CQDataSize int
	TxSize, RxSize         int

	// LinkSpeed is in bits a second, or zero. Only a hardware provider is believed.
	LinkSpeed uint64

	raw    *C.struct_fi_info // freed with the Info: keep that alive during a call
	source []byte
}

// OneNode is true if the provider cannot reach another node. One that reports
// neither FI_LOCAL_COMM nor FI_REMOTE_COMM has made no restriction, and the IP
// providers drop the latter on loopback, which tells only of the device.
func (i *Info) OneNode() bool {
	return i.Quirks.Local || i.Quirks.links && i.Device == "shm" || i.Caps&(C.FI_LOCAL_COMM|C.FI_REMOTE_COMM) == C.FI_LOCAL_COMM && !i.SourceIP().IsLoopback()
}

// getInfo calls fi_getinfo. Finding nothing is not an error.
func getInfo(provider string, hints *C.struct_fi_info, flags uint64) ([]*Info, error) {
	saveSignals()
	defer restoreSignals()
	var list *C.struct_fi_info
	err := check("fi_getinfo", int(C.traced_fi_getinfo(C.uint32_t(apiVersion(provider)), C.uint64_t(flags), hints, &list)))
	if errors.Is(err, ErrNoData) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var infos []*Info
	for list != nil {
		raw := list
		list, raw.next = raw.next, nil
		infos = append(infos, newInfo(raw))
	}
	return infos, nil
}

// limit keeps SIZE_MAX, which psm3 and opx give for "none", from turning negative.
func limit(size C.size_t) int { return int(min(size, math.MaxInt32)) }

// formName names a provider's second fabric, such as efa-direct, as a form of its own.
func formName(provider, fabric string) string {
	if strings.HasPrefix(fabric, provider+"-") {
		return fabric
	}
	return provider
}

func isFabric(provider string) bool { return strings.Contains(provider, "-") }

func newInfo(raw *C.struct_fi_info) *Info {
	provider := formName(C.GoString(raw.fabric_attr.prov_name), C.GoString(raw.fabric_attr.name))
	info := &Info{
		Provider:        provider,
		Quirks:          quirksOf(provider, C.GoString(raw.domain_attr.name)),
		Caps:            uint64(raw.caps),
		Order:           uint64(raw.tx_attr.msg_order & raw.rx_attr.msg_order),
		MRMode:          int(raw.domain_attr.mr_mode),
		LocalSegments:   limit(raw.tx_attr.iov_limit),
		RemoteSegments:  limit(raw.tx_attr.rma_iov_limit),
		ReceiveSegments: limit(raw.rx_attr.iov_limit),
		MaxMessage:      uint64(raw.ep_attr.max_msg_size),
		InjectSize:      limit(raw.tx_attr.inject_size),
		CQDataSize:      limit(raw.domain_attr.cq_data_size),
		TxSize:          limit(raw.tx_attr.size),
		RxSize:          limit(raw.rx_attr.size),
		raw:             raw,
	}
	if raw.nic != nil && raw.nic.link_attr != nil && !info.Quirks.Software {
		info.LinkSpeed = uint64(raw.nic.link_attr.speed)
	}
	if raw.src_addr != nil {
		info.source = C.GoBytes(raw.src_addr, C.int(raw.src_addrlen))
	}
	info.applyQuirks()
	if !info.Quirks.Local {
		info.Device = C.GoString(raw.domain_attr.name)
	}
	runtime.AddCleanup(info, func(raw *C.struct_fi_info) { C.fi_freeinfo(raw) }, raw)
	return info
}

// applyQuirks corrects the limits that the provider overstates.
func (i *Info) applyQuirks() {
	if i.Quirks.NoRMAGather {
		i.LocalSegments = 1
	}
	// lnx offers the smallest queue of what it links, but fi_endpoint refuses one above this.
	const linkedReceives = 1024
	if i.Quirks.links && i.RxSize > linkedReceives {
		i.RxSize, i.raw.rx_attr.size = linkedReceives, linkedReceives
	}
}
