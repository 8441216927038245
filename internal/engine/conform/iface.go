package conform

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fabt/internal/fabric"
)

// link is an address of an interface that is up.
type link struct {
	name string
	ip   netip.Addr
	// inward links seldom lead to other nodes: bridges, a BMC's USB link, and those without a carrier.
	inward bool
}

// channelIP is the address of the device in use, or for one without IP, the likeliest to reach other nodes.
func channelIP(info *fabric.Info, name string) (netip.Addr, error) {
	if info.Quirks.Local {
		return fabric.Loopback(), nil
	}
	if ip := info.SourceIP(); ip.IsLoopback() || ip.IsGlobalUnicast() {
		return ip, nil
	}
	links, err := readLinks()
	if err != nil {
		return netip.Addr{}, err
	}
	return bestIP(links, name, hostIPs)
}

// bestIP takes the named interface. Else it prefers the address of the node's
// own name, by which schedulers and ssh reach it, and then a link that leads out.
func bestIP(links []link, name string, own func() []netip.Addr) (netip.Addr, error) {
	if slices.ContainsFunc(links, func(l link) bool { return l.name == name }) {
		links = slices.DeleteFunc(links, func(l link) bool { return l.name != name })
	}
	if len(links) == 0 {
		return netip.Addr{}, errors.New("no interface has an IP address for the case's side channel")
	}
	var named []netip.Addr
	if slices.ContainsFunc(links, func(l link) bool { return !l.ip.IsLoopback() && l.name != name }) {
		named = own()
	}
	rank := func(l link) int {
		switch {
		case l.ip.IsLoopback():
			return 3
		case slices.Contains(named, l.ip):
			return 0
		case l.inward:
			return 2
		}
		return 1
	}
	return slices.MinFunc(links, func(a, b link) int { return cmp.Compare(rank(a), rank(b)) }).ip, nil
}

func readLinks() ([]link, error) {
	ifaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	var links []link
	for _, iface := range ifaces {
		addrs, err := iface.Addrs()
		if err != nil {
			return nil, err
		}
		folder := filepath.Join("/sys/class/net", iface.Name)
		_, noBridge := os.Stat(filepath.Join(folder, "bridge"))
		bus, _ := os.Readlink(filepath.Join(folder, "device/subsystem")) // a virtual device has none
		inward := noBridge == nil || filepath.Base(bus) == "usb" || iface.Flags&net.FlagRunning == 0
		for _, addr := range addrs {
			prefix, _ := netip.ParsePrefix(addr.String()) // the zero value matches neither
			if ip := prefix.Addr(); iface.Flags&net.FlagUp != 0 && (ip.IsGlobalUnicast() || ip.IsLoopback()) {
				links = append(links, link{iface.Name, ip, inward})
			}
		}
	}
	return links, nil
}

// hostIPs resolves the node's name. It is only a preference, so a failure gives none.
func hostIPs() []netip.Addr {
	name, err := os.Hostname()
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	ips, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
	for i, ip := range ips {
		ips[i] = ip.Unmap()
	}
	return ips
}
