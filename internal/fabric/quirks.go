package fabric

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// Quirks holds what fi_getinfo cannot tell about a core provider.
type Quirks struct {
	// Software is true where the processor moves the data.
	Software bool
	// Background: it does so in threads of the provider's or the kernel's, not in the caller's.
	Background bool
	// Local providers reach one node only, have no devices, and share memory
	// and locks with their peers.
	Local bool
	// MapsSenders: an endpoint keeps each sender's memory mapped until its address is removed.
	MapsSenders bool
	// WaitNeedsAutoProgress: a queue's descriptor works only with a progress thread.
	WaitNeedsAutoProgress bool
	// NoWait is why wait descriptors must not even be tried.
	NoWait string
	// NoWriteData: remote CQ data is advertised, but needs a site's set-up.
	NoWriteData bool
	// NoInjectWriteData: the provider leaves fi_inject_writedata a null pointer, or refuses it.
	NoInjectWriteData bool
	// NoCancel is why fi_cancel must not be called. Closing the endpoint then discards its receives.
	NoCancel string
	// NoRMAGather: iov_limit holds for messages only, and RMA takes one local segment.
	NoRMAGather bool
	// NoBackPressure: a full transmit queue loses operations instead of
	// refusing them, so each must be counted until it completes.
	NoBackPressure bool
	// InjectBlocks: an injection waits for room, and drives only its own endpoint meanwhile.
	InjectBlocks bool
	// CloseDiscards: closing may discard a send that has completed, unless it had FI_TRANSMIT_COMPLETE.
	CloseDiscards bool
	// OneEndpoint: a domain can enable only one endpoint in its life.
	OneEndpoint bool
	// MostInFlight, if set, is how many RMA operations the provider bears at once.
	MostInFlight int
	// LongestCall is how long a call may block by design.
	LongestCall time.Duration

	// links: the provider joins others, which FI_PROVIDER would hide. Its addresses are
	// not in the format that it reports, and it registers memory only by fi_mr_regattr.
	links bool
	// rank orders the providers, lowest first. Software comes after hardware.
	rank int
	// setting is a variable that Prepare sets unless the user has.
	setting string
	// api is the least version of the API at which the provider uses its hardware.
	api uint32
	// unitVariable chooses the adapter by its number, where the domain's name does not.
	unitVariable string
	// sharedEndpointState: endpoints share state without a lock as they open and close.
	sharedEndpointState bool
}

// Over tcp, rxm would fill 4,096 buffers of 16 KiB for each endpoint. 128 is its default over verbs.
const fewerReceives = "FI_OFI_RXM_MSG_RX_SIZE=128"

var quirks = map[string]Quirks{
	"tcp":     {Software: true, rank: 1, setting: fewerReceives},
	"net":     {Software: true, rank: 2, setting: fewerReceives},
	"sockets": {Software: true, Background: true, rank: 3, WaitNeedsAutoProgress: true},
	"udp":     {Software: true, rank: 4, NoBackPressure: true, MostInFlight: 32},
	"shm":     {Software: true, rank: 5, Local: true, MapsSenders: true},
	"sm2":     {Software: true, rank: 6, Local: true},
	"efa":     {setting: "FI_EFA_ENABLE_SHM_TRANSFER=0", api: api118},
	"cxi":     {NoWriteData: true, rank: -1}, // libfabric puts verbs first, which may be a management port
	"opx":     {NoWait: "opx has no fi_trywait", NoInjectWriteData: true, unitVariable: "FI_OPX_HFI_SELECT", sharedEndpointState: true},
	"lnx": {
		links: true, OneEndpoint: true, setting: fewerReceives,
		NoWait: "lnx has no fi_trywait", NoCancel: "lnx's fi_cancel never finds a receive, or crashes",
	},
	// Closing would wait for ever for a lost peer.
	"ucx": {NoWait: "ucx has no fi_trywait", InjectBlocks: true, CloseDiscards: true, setting: "FI_UCX_EP_FLUSH=0"},
	// A first send waits 10 s for its connection. Closing would wait as long for a lost peer, and starve the worker's other sessions.
	// So would a post to a full queue, which within a node has 256 places.
	"psm3": {LongestCall: 10 * time.Second, MostInFlight: 128, setting: "FI_PSM3_TIMEOUT=1"},
}

// quirksOf allows for the providers that run over sockets where they have no RDMA device, and for efa's second fabric.
func quirksOf(provider, domain string) Quirks {
	core := coreName(provider)
	q := quirks[core]
	// ucx has one domain for all devices.
	uses := func(device string) bool { return core == "ucx" || strings.Contains(domain, device) }
	if slices.Contains([]string{"psm3", "ucx", "lnx"}, core) && !slices.ContainsFunc(RDMADevices(), uses) {
		q.Software, q.rank = true, quirks["udp"].rank
	}
	q.Background = q.Background || emulated(domain)
	if provider == "efa-direct" {
		q.NoCancel, q.NoRMAGather, q.NoInjectWriteData = "efa-direct has no fi_cancel", true, true
	}
	return q
}

// Injects is true if the injecting calls are safe to use.
func (q *Quirks) Injects() bool { return !q.NoBackPressure && !q.InjectBlocks }

var endpointState sync.Mutex

// guardEndpoints keeps other threads from opening or closing an endpoint until release, if the provider needs that.
func (q *Quirks) guardEndpoints() (release func()) {
	if !q.sharedEndpointState {
		return func() {}
	}
	endpointState.Lock()
	return endpointState.Unlock
}

// coreName is "tcp" for "tcp;ofi_rxm". libfabric takes names in either case.
func coreName(provider string) string {
	core, _, _ := strings.Cut(provider, ";")
	core, _, _ = strings.Cut(core, "-") // a fabric, such as efa-direct
	return strings.ToLower(core)
}

// layerRank puts a provider's own RDM endpoints first, and those emulated over
// datagrams last.
func layerRank(provider string) int {
	switch _, layer, _ := strings.Cut(provider, ";"); layer {
	case "":
		return 0
	case "ofi_rxm":
		return 1
	}
	return 2
}
