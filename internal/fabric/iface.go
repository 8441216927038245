package fabric

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"
)

// onIface reports whether name is the domain, or the interface with its address.
func (i *Info) onIface(name string) bool {
	if name == "" || i.Device == name {
		return true
	}
	if !i.usesIP() || i.Quirks.Software {
		return false
	}
	iface, err := net.InterfaceByName(name)
	if err != nil {
		return false
	}
	addrs, _ := iface.Addrs() // an unreadable interface matches nothing
	return slices.ContainsFunc(addrs, func(a net.Addr) bool {
		prefix, err := netip.ParsePrefix(a.String())
		return err == nil && prefix.Addr() == socketIP(i.source)
	})
}

// unitInDomain finds the adapter's number in the name of an opx domain: hfi1_0 from
// libfabric 2.6, and ib0 from 1.18. Before that, one domain hfi1 stood for all adapters.
var unitInDomain = regexp.MustCompile(`^(?:hfi1_|ib)(\d+)$`)

// SelectAdapter makes a provider that ignores its domain's name use that device.
// The user's own choice stands, but may not contradict a device that was named.
func (i *Info) SelectAdapter(named bool) error {
	variable, match := i.Quirks.unitVariable, unitInDomain.FindStringSubmatch(i.Device)
	if variable == "" || match == nil {
		return nil
	}
	unit := match[1]
	chosen, set := os.LookupEnv(variable)
	switch {
	case !set:
		return setVariable(variable, unit)
	case named && strings.TrimPrefix(chosen, "fixed:") != unit:
		return fmt.Errorf("%s=%s would choose the adapter in place of %s; unset it, or name no device", variable, chosen, i.Device)
	}
	return nil
}

// routeTo is the local address that the kernel would reach peer from.
// Connecting a datagram socket sends nothing.
func routeTo(peer []byte) netip.Addr {
	ip := socketIP(peer)
	if !ip.IsValid() {
		return ip
	}
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, 9)))
	if err != nil {
		return netip.Addr{}
	}
	defer conn.Close() //nolint:errcheck // nothing was written
	return conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap()
}

// addressRank prefers the routed address, then those that other nodes can reach.
// verbs also offers InfiniBand addresses, which do not work over RoCE.
func (i *Info) addressRank(route, peer netip.Addr) int {
	switch ip := socketIP(i.source); {
	case !i.usesIP():
		return 3
	case ip == route, ip.IsLinkLocalUnicast() && peer.IsLinkLocalUnicast() && ip.Is4() == peer.Is4():
		return 0
	case ip.IsLoopback() && ip.Is4():
		return 4
	case ip.IsLoopback() || ip.IsLinkLocalUnicast():
		return 5
	case ip.Is4():
		return 1
	}
	return 2
}
