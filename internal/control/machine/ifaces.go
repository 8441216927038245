package machine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fabt/internal/text"
	"fabt/internal/text/hostlist"
)

// Ifaces is the meaning of --iface: the devices that steps repeat on. The n-th
// device of every node makes up the n-th rail.
type Ifaces struct {
	All     bool                `json:"all,omitempty"`
	Default []string            `json:"default,omitempty"`
	Hosts   map[string][]string `json:"hosts,omitempty"`
}

// ParseIfaces reads comma-separated lists of NAME, HOST=NAME or all.
func ParseIfaces(values []string) (Ifaces, error) {
	var i Ifaces
	for _, value := range values {
		for item := range strings.SplitSeq(value, ",") {
			if err := i.add(strings.TrimSpace(item)); err != nil {
				return Ifaces{}, err
			}
		}
	}
	if i.All && (len(i.Default) > 0 || len(i.Hosts) > 0) {
		return Ifaces{}, errors.New(`"all" cannot be combined with names`)
	}
	for _, host := range slices.Sorted(maps.Keys(i.Hosts)) {
		if has, want := len(i.Hosts[host]), len(i.rails()); has != want {
			return Ifaces{}, fmt.Errorf("%s is given %d devices and other nodes %d; give each node as many", host, has, want)
		}
	}
	return i, nil
}

func (i *Ifaces) add(item string) error {
	host, name, forHost := strings.Cut(item, "=")
	switch {
	case host == "" || forHost && name == "":
		return fmt.Errorf("%q is not NAME, HOST=NAME or all", item)
	case item == "all":
		i.All = true
	case !forHost && !slices.Contains(i.Default, item):
		i.Default = append(i.Default, item)
	case forHost && !slices.Contains(i.Hosts[host], name):
		if i.Hosts == nil {
			i.Hosts = map[string][]string{}
		}
		i.Hosts[host] = append(i.Hosts[host], name)
	}
	return nil
}

// rails labels the rails, as far as they are known before the nodes join.
func (i *Ifaces) rails() []string {
	switch {
	case len(i.Default) > 0:
		return i.Default
	case len(i.Hosts) > 0:
		return i.Hosts[slices.Min(slices.Collect(maps.Keys(i.Hosts)))]
	}
	return []string{""}
}

// device is the node's device on the rail with that number and label, or "" to
// leave it to the provider.
func (i *Ifaces) device(node string, rail int, label string) string {
	for host, names := range i.Hosts {
		if sameHost(host, node) {
			return names[rail]
		}
	}
	if host, _, twin := strings.Cut(node, twinMark); twin {
		return i.device(host, rail, label)
	}
	if len(i.Hosts) > 0 && len(i.Default) == 0 && len(i.rails()) == 1 {
		return ""
	}
	return label
}

// checkHosts catches a mistyped HOST, whose node would quietly test another device.
func (i *Ifaces) checkHosts(nodes []string) error {
	for _, host := range slices.Sorted(maps.Keys(i.Hosts)) {
		if !slices.ContainsFunc(nodes, func(node string) bool { return sameHost(host, node) }) {
			return fmt.Errorf("--iface names %q, which is no node of this run%s", host, text.Suggest(host, nodes))
		}
	}
	return nil
}

// sameHost reports whether two names are equal, or one is the other's short form.
func sameHost(a, b string) bool { return hostlist.Index([]string{a}, b) == 0 }

// overIP reports whether a provider would bind a real interface if left alone.
func overIP(provider string) bool {
	core, _, _ := strings.Cut(provider, ";")
	return slices.Contains([]string{"tcp", "net", "udp", "sockets"}, strings.ToLower(core))
}
