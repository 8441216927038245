package topology

import (
	"fmt"
	"net"
	"strings"
)

// OfNode lists the switches above each of this node's devices, from the top down.
// The device "" stands for any other.
func OfNode(getenv func(string) string, interfaces []net.Interface) map[string][]string {
	places := fromSlingshot(interfaces)
	switches := fromSlurm(getenv("SLURM_TOPOLOGY_ADDR"), getenv("SLURM_TOPOLOGY_ADDR_PATTERN"))
	if switches != nil {
		places[""] = switches
	}
	if len(places) == 0 {
		return nil
	}
	return places
}

// fromSlurm lets the pattern count the switches, since a node's name may have dots too.
func fromSlurm(address, pattern string) []string {
	parts := strings.Split(address, ".")
	levels := min(strings.Count(pattern, "."), len(parts)-1, MaxLevels)
	if pattern == "" {
		levels = min(len(parts)-1, MaxLevels)
	}
	var switches []string
	for _, name := range parts[:levels] {
		if name != "" { // a node that hangs high in the tree skips levels
			switches = append(switches, name)
		}
	}
	return switches
}

// fromSlingshot reads the addresses of the hsn interfaces, whose low 20 bits are
// 9 of group, 5 of switch and 6 of port. One from the factory says nothing.
func fromSlingshot(interfaces []net.Interface) map[string][]string {
	const locallyAdministered = 2
	places := map[string][]string{}
	for _, i := range interfaces {
		number, isSlingshot := strings.CutPrefix(i.Name, "hsn")
		mac := i.HardwareAddr
		if !isSlingshot || len(mac) != 6 || mac[0]&locallyAdministered == 0 {
			continue
		}
		nid := int(mac[3]&0xf)<<16 | int(mac[4])<<8 | int(mac[5])
		group := fmt.Sprint("group", nid>>11)
		switches := []string{group, fmt.Sprintf("%s-switch%d", group, nid>>6&0x1f)}
		places[i.Name], places["cxi"+number] = switches, switches
		if number == "0" { // the one that libfabric takes when no device is named
			places[""] = switches
		}
	}
	return places
}

// Find gives a device's switches: its own, or else the node's.
func Find(places map[string][]string, device string) []string {
	if places[device] != nil {
		return places[device]
	}
	return places[""]
}
