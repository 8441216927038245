package machine

import (
	"fmt"
	"maps"
	"slices"

	"fabt/internal/result"
	"fabt/internal/text"
)

// offer finds what a provider's name means on the first fit node.
func (v *vetting) offer(provider string, bare bool) result.Offer {
	for _, c := range v.fit {
		for _, offer := range c.probes[0].Offers {
			if bare || offer.Provider == provider {
				return offer
			}
		}
	}
	return result.Offer{}
}

// cannotCross reports whether the run is across nodes and the provider works only within one.
func (v *vetting) cannotCross(provider string) bool {
	return !v.single && slices.ContainsFunc(v.fit, func(c candidate) bool {
		return slices.ContainsFunc(c.probes, func(probe result.Probe) bool {
			return slices.ContainsFunc(probe.Offers, func(o result.Offer) bool { return o.Provider == provider && o.OneNode })
		})
	})
}

// warnOfShortcut says so when a provider's traffic will not cross the device or the
// network that a reader of the report would think of.
func (v *vetting) warnOfShortcut(p *Provider, offer result.Offer) {
	named := slices.DeleteFunc(slices.Clone(p.Rails), func(rail string) bool { return rail == "" || rail == "lo" })
	switch {
	case len(p.Skips) > 0 && v.cannotCross(p.Name):
	case offer.OneNode && !v.single:
		v.warn("%s works only within one node, so nothing crosses the network", p.Name)
	case offer.OneNode && len(named) > 0:
		v.warn("%s uses no device, so nothing crosses %s", p.Name, text.Names(named))
	case v.single && (offer.Provider == "opx" || offer.Provider == "psm3"):
		v.warn("both programs run on one node, where %s uses shared memory, so nothing passes through its device", offer.Provider)
	case v.single && len(named) > 0:
		v.warn("both programs run on one node, so nothing crosses the link of %s", text.Names(named))
	case v.single && p.Rails[0] == "" && !overIP(p.Name) && offer.Device != "" && offer.Device != "lo":
		v.warn("both programs run on one node, so nothing crosses the link of %s", offer.Device)
	}
}

// warnOfOtherAdapters says so when a sweep is left to take one adapter of several.
func (v *vetting) warnOfOtherAdapters(p *Provider, offer result.Offer) {
	if devices := v.devices(offer.Provider, false); p.Hardware && slices.Equal(p.Rails, []string{""}) && len(devices) > 1 {
		v.warn("the sweep tests one adapter on each node, of %s; --iface all tests each", text.Names(devices))
	}
}

// warnOfSharedHosts finds nodes that are one host, whatever they are called.
func (v *vetting) warnOfSharedHosts() {
	names := map[string][]string{}
	for _, c := range v.fit {
		names[c.host] = append(names[c.host], c.Name)
	}
	var shared []string
	for host, nodes := range names {
		if host != "" && len(nodes) > 1 {
			shared = append(shared, text.Names(nodes))
		}
	}
	if len(shared) > 0 {
		slices.Sort(shared)
		v.warn("these nodes are one host, so nothing crosses the network between them: %s", someOf(shared))
	}
}

// missingDevice refuses one of several named devices that too few nodes have. Where
// enough have it, the steps fail on those that do not, and name them.
func (v *vetting) missingDevice(fewest int) error {
	lacking := map[int][]string{}
	for _, c := range v.fit {
		for rail, problem := range c.Survey.Devices {
			if problem != "" {
				lacking[rail] = append(lacking[rail], c.Name+": "+problem)
			}
		}
	}
	for _, rail := range slices.Sorted(maps.Keys(lacking)) {
		if len(v.fit)-len(lacking[rail]) < fewest {
			return fmt.Errorf("--iface: %s", someOf(lacking[rail]))
		}
	}
	return nil
}
