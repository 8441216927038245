package fabric

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// sysClass is a variable for the tests, which have no RDMA hardware.
var sysClass = "/sys/class"

type deviceState int

const (
	// deviceUnknown is a name that the kernel lacks. A provider's domain may still have it.
	deviceUnknown deviceState = iota
	deviceDown
	deviceUp
)

// network is what the kernel says of the node's interfaces.
type network struct {
	interfaces []net.Interface
	addresses  []netip.Addr
}

func readNetwork() (network, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return network{}, fmt.Errorf("listing the network interfaces: %w", err)
	}
	addrs, err := net.InterfaceAddrs()
	if err != nil {
		return network{}, fmt.Errorf("listing the network addresses: %w", err)
	}
	n := network{interfaces: interfaces}
	for _, a := range addrs {
		prefix, _ := netip.ParsePrefix(a.String()) // the zero value matches no address
		n.addresses = append(n.addresses, prefix.Addr())
	}
	return n, nil
}

// state looks a name up among the interfaces and the RDMA devices.
func (n network) state(name string) deviceState {
	if i := slices.IndexFunc(n.interfaces, func(i net.Interface) bool { return i.Name == name }); i >= 0 {
		if n.interfaces[i].Flags&net.FlagRunning == 0 {
			return deviceDown
		}
		return deviceUp
	}
	for _, device := range RDMADevices() {
		// verbs and efa add the kind of endpoint to their domains' names.
		if suffix, ok := strings.CutPrefix(name, device); ok && slices.Contains([]string{"", "-rdm", "-xrc", "-dgram", "-dgrm"}, suffix) {
			return portState(device)
		}
	}
	return deviceUnknown
}

// portState is down if the device has ports and none is active.
func portState(device string) deviceState {
	ports, _ := filepath.Glob(filepath.Join(sysClass, "infiniband", device, "ports/*/state")) // the pattern is well formed
	active := func(path string) bool {
		state, err := os.ReadFile(path)
		return err != nil || strings.Contains(string(state), "ACTIVE")
	}
	if len(ports) > 0 && !slices.ContainsFunc(ports, active) {
		return deviceDown
	}
	return deviceUp
}

// carries is false for an offer that sockets could not use. libfabric offers
// 127.0.0.1 and ::1 whether or not the node has them.
func (n network) carries(i *Info) bool {
	if !i.Quirks.Software || !i.usesIP() {
		return true
	}
	return slices.Contains(n.addresses, socketIP(i.source)) && n.state(i.Device) != deviceDown
}

// CheckIfaceVariable refuses an offer whose provider's own variable, such as FI_TCP_IFACE, names
// an interface that cannot be used. libfabric then offers loopback, or a domain without an address.
func (i *Info) CheckIfaceVariable() error {
	variable := "FI_" + strings.ToUpper(coreName(i.Provider)) + "_IFACE"
	name := os.Getenv(variable)
	if name == "" || name == "loopback" || !i.Quirks.Software || i.Quirks.Local {
		return nil
	}
	node, err := readNetwork()
	// An alias such as eth0:1 is no interface to the kernel.
	parent, _, _ := strings.Cut(name, ":")
	if err == nil && node.state(parent) != deviceUp {
		err = fmt.Errorf("%s names %q, which is missing or down", variable, name)
	}
	return err
}

// Loopback is the node's loopback address: 127.0.0.1, unless it has only ::1.
func Loopback() netip.Addr {
	v4 := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	n, _ := readNetwork() // without a list, the usual one
	if !slices.Contains(n.addresses, v4) && slices.Contains(n.addresses, netip.IPv6Loopback()) {
		return netip.IPv6Loopback()
	}
	return v4
}
