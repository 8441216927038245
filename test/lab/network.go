package lab

import (
	"fmt"
	"strconv"
	"strings"
)

// Shape limits a node's adapter to a rate in Mbit/s, each way. It may be called again.
func (l *Lab) Shape(host, adapter string, mbit int) {
	l.t.Helper()
	l.shapeClass(host, adapter, 1, mbit)
	port := fmt.Sprintf("v%s-%d", strings.TrimPrefix(adapter, "eth"), number(host))
	l.shapeClass("head", port, 1, mbit)
}

// ShapeLink limits what one node's adapter sends to another node, in that direction only.
func (l *Lab) ShapeLink(from, to, adapter string, mbit int) {
	l.t.Helper()
	class := 100 + number(to)
	l.shapeClass(from, adapter, class, mbit)
	l.tool(from, "tc filter add dev %s parent 1: protocol ip prio 1 u32 match ip dst %s/32 flowid 1:%d",
		adapter, Address(to, adapter), class)
}

func (l *Lab) shapeClass(host, device string, class, mbit int) {
	l.t.Helper()
	if key := host + " " + device; !l.shaped[key] {
		l.shaped[key] = true
		l.tool(host, "tc qdisc replace dev %s root handle 1: htb default 1", device)
	}
	// The burst holds a whole offloaded segment, or the rate would be missed.
	l.tool(host, "tc class replace dev %s parent 1: classid 1:%d htb rate %dmbit burst 128k cburst 128k quantum 60000",
		device, class, mbit)
}

// Drop silently discards what one host sends to another's adapter.
func (l *Lab) Drop(from, to, adapter string) {
	l.t.Helper()
	l.drop(to, fmt.Sprintf("ip saddr %s", Address(from, adapter)))
}

// DropPort silently discards a host's TCP traffic to and from a port.
func (l *Lab) DropPort(host string, port int) {
	l.t.Helper()
	l.drop(host, fmt.Sprint("tcp sport ", port))
	l.drop(host, fmt.Sprint("tcp dport ", port))
}

// Isolate silently discards all of a host's traffic but loopback.
func (l *Lab) Isolate(host string) {
	l.t.Helper()
	l.drop(host, "iifname != lo")
	l.rule(host, "output", "oifname != lo")
}

// Mend undoes a host's Isolate and DropPort, and each Drop towards it.
func (l *Lab) Mend(host string) {
	l.t.Helper()
	l.tool(host, "nft delete table inet lab")
}

// drop discards on arrival, since a sender's own filter would give it an error.
func (l *Lab) drop(host, match string) {
	l.t.Helper()
	l.rule(host, "input", match)
}

func (l *Lab) rule(host, hook, match string) {
	l.t.Helper()
	l.Must(host, "nft", fmt.Sprintf(
		"add table inet lab; add chain inet lab %s { type filter hook %[1]s priority 0; }; add rule inet lab %[1]s %s drop", hook, match))
}

// Traffic returns the bytes that a node's adapter has received and sent.
func (l *Lab) Traffic(host, adapter string) (received, sent int64) {
	l.t.Helper()
	count := func(name string) int64 {
		n, err := strconv.ParseInt(l.Must(host, "cat", "/sys/class/net/"+adapter+"/statistics/"+name), 10, 64)
		l.check(err)
		return n
	}
	return count("rx_bytes"), count("tx_bytes")
}

func (l *Lab) tool(host, format string, args ...any) {
	l.t.Helper()
	l.Must(host, strings.Fields(fmt.Sprintf(format, args...))...)
}
