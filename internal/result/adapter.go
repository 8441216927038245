package result

import (
	"fmt"
	"slices"
	"strings"
)

// The kinds of adapter, named for their classes in /sys/class. RoCE and efa are InfiniBand to the kernel.
const (
	AdapterNet        = "net"
	AdapterInfiniBand = "infiniband"
	AdapterCXI        = "cxi"
)

// AdapterUp is the State of an adapter whose link carries traffic.
const AdapterUp = "up"

// Adapter is what a node's kernel says of a network interface or an RDMA device.
// What it does not say is left empty.
type Adapter struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// Interface is an RDMA device's network interface.
	Interface string `json:"interface,omitempty"`
	Driver    string `json:"driver,omitempty"`
	Model     string `json:"model,omitempty"`
	Firmware  string `json:"firmware,omitempty"`
	// Address is a MAC address, or on InfiniBand a GUID.
	Address string `json:"address,omitempty"`
	// State is AdapterUp, or the kernel's words for another.
	State string `json:"state,omitempty"`
	// BitsPerSecond is the link's rate in each direction.
	BitsPerSecond float64 `json:"bits_per_second,omitempty"`
	MTU           int     `json:"mtu,omitempty"`
	NUMANode      *int    `json:"numa_node,omitempty"`
	PCIe          PCIe    `json:"pcie,omitzero"`
	// Rail is the device that the run tested it as, and Counters adds up what moved
	// during its tests. Only a Document has the two.
	Rail     string   `json:"rail,omitempty"`
	Counters Counters `json:"counters,omitzero"`
}

// PCIe is an adapter's link to its host. Speeds are in GT/s.
type PCIe struct {
	Address string  `json:"address,omitempty"`
	Speed   float64 `json:"speed,omitempty"`
	Width   int     `json:"width,omitempty"`
	// MaxSpeed and MaxWidth are the most that both the adapter and its slot can do.
	MaxSpeed float64 `json:"max_speed,omitempty"`
	MaxWidth int     `json:"max_width,omitempty"`
}

// Degraded reports whether the link trained below what both its ends can do.
func (p PCIe) Degraded() bool {
	return p.Speed > 0 && p.Speed < p.MaxSpeed || p.Width > 0 && p.Width < p.MaxWidth
}

// Down reports whether the link is known not to be up.
func (a *Adapter) Down() bool { return a.State != "" && a.State != AdapterUp }

// Is reports whether device, a value of --iface or a libfabric domain, names the adapter.
func (a *Adapter) Is(device string) bool {
	// verbs and efa add the kind of endpoint to their domains' names.
	suffix, found := strings.CutPrefix(device, a.Name)
	return found && (suffix == "" || a.Kind == AdapterInfiniBand && slices.Contains([]string{"-rdm", "-xrc", "-dgram", "-dgrm"}, suffix))
}

// FindAdapter returns the adapter that device names, or nil.
func FindAdapter(adapters []Adapter, device string) *Adapter {
	for i := range adapters {
		if adapters[i].Is(device) {
			return &adapters[i]
		}
	}
	return nil
}

// Rate reads like "200 Gb/s", or is empty.
func (a *Adapter) Rate() string {
	switch {
	case a.BitsPerSecond <= 0:
		return ""
	case a.BitsPerSecond < 1e9:
		return fmt.Sprintf("%g Mb/s", a.BitsPerSecond/1e6)
	}
	return fmt.Sprintf("%g Gb/s", a.BitsPerSecond/1e9)
}

// Link reads like "16 GT/s x8", or is empty.
func (p PCIe) Link() string {
	if p.Speed <= 0 {
		return ""
	}
	return fmt.Sprintf("%g GT/s x%d", p.Speed, p.Width)
}

// String is Link, with what a degraded one could do.
func (p PCIe) String() string {
	if p.Degraded() {
		return fmt.Sprintf("%s, of a possible %g GT/s x%d", p.Link(), p.MaxSpeed, p.MaxWidth)
	}
	return p.Link()
}

// SuspectAdapter is an adapter of one of a suspect's nodes, set against its peers.
type SuspectAdapter struct {
	Node    string  `json:"node"`
	Adapter Adapter `json:"adapter"`
	// Differences tells of each fact in which most peers differ.
	Differences []string `json:"differences,omitempty"`
	// PeerCounters has the peers' median rise of each counter that moved here.
	PeerCounters map[string]int64 `json:"peer_counters,omitempty"`
}
