package lab

import (
	"fmt"
	"strings"
)

// Leaf is a switch with its nodes, and the rate of its uplink in Mbit/s.
type Leaf struct {
	Uplink int
	Nodes  []string
}

// Leaves rewires eth0 as leaf1, leaf2 and so on under one spine, with ports of the given
// rate in Mbit/s. It returns the path of a topology.conf that says so.
func (l *Lab) Leaves(port int, leaves ...Leaf) string {
	l.t.Helper()
	var conf strings.Builder
	for i, leaf := range leaves {
		k := i + 1
		l.tool("head", "ip link add leaf%d type bridge", k)
		l.tool("head", "ip link add up%d type veth peer name down%[1]d", k)
		l.tool("head", "ip link set leaf%d addrgenmode none up", k)
		l.tool("head", "ip link set up%d addrgenmode none master leaf%[1]d up", k)
		l.tool("head", "ip link set down%d addrgenmode none master br0 up", k)
		l.queue("head", fmt.Sprint("up", k), leaf.Uplink)
		l.queue("head", fmt.Sprint("down", k), leaf.Uplink)
		for _, node := range leaf.Nodes {
			l.tool("head", "ip link set v0-%d master leaf%d", number(node), k)
			l.ShapePort(node, port)
		}
		fmt.Fprintf(&conf, "SwitchName=leaf%d Nodes=%s\n", k, strings.Join(leaf.Nodes, ","))
	}
	fmt.Fprintf(&conf, "SwitchName=spine Switches=leaf[1-%d]\n", len(leaves))
	return l.WriteFile("topology.conf", conf.String())
}

// ShapePort changes the rate of a node's port on a leaf.
func (l *Lab) ShapePort(node string, mbit int) {
	l.t.Helper()
	l.queue("head", fmt.Sprint("v0-", number(node)), mbit)
	l.queue(node, "eth0", mbit)
}

// queue has a short buffer that overflows, as a switch's does.
func (l *Lab) queue(host, device string, mbit int) {
	l.t.Helper()
	l.tool(host, "tc qdisc replace dev %s root tbf rate %dmbit burst 32k latency 20ms", device, mbit)
}

// Lose discards a share of the packets that a node's adapter receives.
func (l *Lab) Lose(host, adapter string, percent int) {
	l.t.Helper()
	l.tool(host, "ip link set %s gso_max_segs 1", adapter)
	l.drop(host, fmt.Sprintf("iifname %s numgen random mod 100 < %d", adapter, percent))
}
