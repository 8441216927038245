package fabric

// #include "binding.h"
import "C"

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"
)

// Query says what an FI_EP_RDM endpoint must offer.
type Query struct {
	// Provider is exact if it names a layer, as in "tcp;ofi_rxm", or a fabric, as in
	// "efa-direct". A bare core name admits each of that provider's forms, and an empty one any provider.
	Provider string
	// Iface is a network interface or a domain. A local provider does not use it,
	// but still needs it to be there and up.
	Iface string
	Caps  uint64
	// Order is the message ordering that the caller relies on.
	Order uint64
	// AutoProgress asks the provider to progress by itself.
	AutoProgress bool
	// Peer, if set, prefers the device that routes to this address.
	Peer []byte
}

// hints builds the query's fi_info, which the caller frees.
func (q Query) hints() *C.struct_fi_info {
	h := C.fi_dupinfo(nil)
	if h == nil {
		panic("fi_allocinfo: out of memory")
	}
	h.caps = C.uint64_t(q.Caps)
	h.mode = C.FI_CONTEXT | C.FI_CONTEXT2
	if strings.EqualFold(q.Provider, "efa-direct") {
		// Else it has no RMA on devices where a write's remote CQ data takes a receive. It is sent no such write.
		h.mode |= C.FI_RX_CQ_DATA
	}
	h.ep_attr._type = C.FI_EP_RDM
	h.tx_attr.msg_order = C.uint64_t(q.Order)
	h.rx_attr.msg_order = C.uint64_t(q.Order)
	h.domain_attr.mr_mode = C.int(MRLocal | MRVirtAddr | MRAllocated | MRProvKey | MREndpoint | MRRaw)
	h.domain_attr.threading = C.FI_THREAD_DOMAIN
	h.domain_attr.resource_mgmt = C.FI_RM_ENABLED
	h.domain_attr.data_progress = C.FI_PROGRESS_MANUAL
	if q.AutoProgress {
		h.domain_attr.data_progress = C.FI_PROGRESS_AUTO
	}
	if isFabric(q.Provider) {
		h.fabric_attr.prov_name, h.fabric_attr.name = C.CString(coreName(q.Provider)), C.CString(strings.ToLower(q.Provider))
	} else if q.Provider != "" {
		h.fabric_attr.prov_name = C.CString(q.Provider)
	}
	return h
}

// Find lists each provider and device that fits once, best first. When none
// does, the error says why.
func Find(q Query) ([]*Info, error) {
	infos, err := q.Matches()
	if err == nil && len(infos) == 0 {
		err = q.explain()
	}
	return infos, err
}

// Matches is Find without the search for reasons: the list may be empty.
func (q Query) Matches() ([]*Info, error) {
	infos, err := q.ask()
	if err != nil {
		return nil, err
	}
	node, err := readNetwork()
	if err != nil {
		return nil, err
	}
	infos = slices.DeleteFunc(infos, func(i *Info) bool { return !q.admits(i.Provider) || !node.carries(i) })
	// lnx checks only a process's first hints, and answers later ones with what it has.
	infos = slices.DeleteFunc(infos, func(i *Info) bool { return i.Quirks.links && q.Caps&^LocalComm&^i.Caps != 0 })
	infos = q.onDevice(infos, node)
	q.rank(infos)
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(infos, func(i *Info) bool {
		key := [2]string{i.Provider, i.Device}
		again := seen[key]
		seen[key] = true
		return again
	}), nil
}

// ask leaves MRRaw only to providers that cannot do without, since some repeat
// whichever modes they are offered.
func (q Query) ask() ([]*Info, error) {
	if quirks[coreName(q.Provider)].links {
		firstLink.Do(q.link)
	}
	hints := q.hints()
	defer C.fi_freeinfo(hints)
	infos, err := getInfo(q.Provider, hints, 0)
	if err != nil || !slices.ContainsFunc(infos, (*Info).RawKeys) {
		return infos, err
	}
	hints.domain_attr.mr_mode &^= C.int(MRRaw)
	plain, err := getInfo(q.Provider, hints, 0)
	for _, info := range infos {
		if slices.ContainsFunc(plain, func(p *Info) bool { return p.Provider == info.Provider }) {
			info.MRMode &^= MRRaw
			info.raw.domain_attr.mr_mode &^= C.int(MRRaw)
		}
	}
	return infos, err
}

var firstLink sync.Once

// link asks lnx for all that it has, since it makes its links from the first hints that it accepts.
func (q Query) link() {
	hints := Query{Provider: q.Provider, Caps: Tagged | DirectedRecv, Order: SendAfterSend}.hints()
	defer C.fi_freeinfo(hints)
	_, _ = getInfo(q.Provider, hints, 0) // the query itself will meet the same error
}

// onDevice keeps what may run when a device is named. A local provider never
// stands in for it: it must have been asked for, or come after one that has the device.
func (q Query) onDevice(infos []*Info, node network) []*Info {
	if q.Iface == "" {
		return infos
	}
	state := node.state(q.Iface)
	if state == deviceDown {
		return nil
	}
	served := slices.ContainsFunc(infos, func(i *Info) bool { return i.onIface(q.Iface) })
	local := served || state == deviceUp && q.onlyLocal()
	return slices.DeleteFunc(infos, func(i *Info) bool { return !i.onIface(q.Iface) && (!i.Quirks.Local || !local) })
}

// onlyLocal is true if the query, or else FI_PROVIDER, names none but local providers.
func (q Query) onlyLocal() bool {
	named := strings.Split(cmp.Or(q.Provider, os.Getenv("FI_PROVIDER")), ",")
	return !slices.ContainsFunc(named, func(name string) bool { return !quirks[coreName(name)].Local })
}

// admits compares names itself, since libfabric's own filter lets layers through.
func (q Query) admits(provider string) bool {
	return q.Provider == "" || strings.EqualFold(q.Provider, provider) || strings.EqualFold(q.Provider, coreName(provider))
}

// rank sorts infos, keeping libfabric's order among equals.
func (q Query) rank(infos []*Info) {
	firstSeen := map[string]int{}
	for n, info := range slices.Backward(infos) {
		firstSeen[coreName(info.Provider)] = n
	}
	route, peer := routeTo(q.Peer), socketIP(q.Peer)
	slices.SortStableFunc(infos, func(a, b *Info) int {
		return cmp.Or(
			cmp.Compare(a.Quirks.rank, b.Quirks.rank),
			cmp.Compare(firstSeen[coreName(a.Provider)], firstSeen[coreName(b.Provider)]),
			cmp.Compare(layerRank(a.Provider), layerRank(b.Provider)),
			cmp.Compare(strings.Count(a.Provider, "-"), strings.Count(b.Provider, "-")), // efa before efa-direct
			cmp.Compare(a.addressRank(route, peer), b.addressRank(route, peer)),
		)
	})
}
