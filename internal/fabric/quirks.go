package fabric

import "strings"

// Quirks holds what fi_getinfo cannot tell about a core provider.
type Quirks struct {
	// Software is true where the processor moves the data.
	Software bool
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
	// NoInjectWriteData: the provider leaves fi_inject_writedata a null pointer.
	NoInjectWriteData bool
	// NoBackPressure: a full transmit queue loses operations instead of
	// refusing them, so each must be counted until it completes.
	NoBackPressure bool
	// MostInFlight, if set, is how many RMA operations the provider bears at once.
	MostInFlight int

	// links: the provider joins others, which FI_PROVIDER would hide. Its addresses are
	// not in the format that it reports, and it registers memory only by fi_mr_regattr.
	links bool
	// rank orders the software providers, after all others.
	rank int
	// setting is a variable that Prepare sets unless the user has.
	setting string
	// api is the least version of the API at which the provider uses its hardware.
	api uint32
}

// Over tcp, rxm would fill 4,096 buffers of 16 KiB for each endpoint. 128 is its default over verbs.
const fewerReceives = "FI_OFI_RXM_MSG_RX_SIZE=128"

var quirks = map[string]Quirks{
	"tcp":     {Software: true, rank: 1, setting: fewerReceives},
	"net":     {Software: true, rank: 2, setting: fewerReceives},
	"sockets": {Software: true, rank: 3, WaitNeedsAutoProgress: true},
	"udp":     {Software: true, rank: 4, NoBackPressure: true, MostInFlight: 32},
	"shm":     {Software: true, rank: 5, Local: true, MapsSenders: true},
	"lnx":     {links: true},
	"sm2":     {Software: true, rank: 6, Local: true},
	"efa":     {setting: "FI_EFA_ENABLE_SHM_TRANSFER=0", api: api118},
	"cxi":     {NoWriteData: true},
	"opx":     {NoWait: "opx has no fi_trywait", NoInjectWriteData: true},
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
