package machine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
)

// offers reports whether each of the node's libraries has the provider.
func (c *candidate) offers(provider string) bool {
	return !slices.ContainsFunc(c.probes, func(probe result.Probe) bool {
		return !slices.ContainsFunc(probe.Offers, func(o result.Offer) bool { return o.Provider == provider })
	})
}

// providers lists what any of the node's libraries offers, best first.
func (c *candidate) providers() []string {
	var names []string
	for _, probe := range c.probes {
		for _, offer := range probe.Offers {
			if !slices.Contains(names, offer.Provider) {
				names = append(names, offer.Provider)
			}
		}
	}
	return names
}

// rankProviders lists what any node offers, best first.
func (v *vetting) rankProviders() []string {
	ranks := map[string]int{}
	for i := range v.fit {
		names := v.fit[i].providers()
		for rank, name := range names {
			// Counting from the worst keeps a provider's place on nodes that lack better ones.
			ranks[name] = max(ranks[name], len(names)-rank)
		}
	}
	for name := range ranks {
		if v.cannotCross(name) {
			ranks[name] = 0
		}
	}
	return slices.SortedFunc(maps.Keys(ranks), func(a, b string) int {
		return cmp.Or(cmp.Compare(ranks[b], ranks[a]), cmp.Compare(a, b))
	})
}

// chooseProvider takes the best that most nodes have. One node with a dead
// adapter must not drag the others down to tcp.
func (v *vetting) chooseProvider() string {
	names := slices.DeleteFunc(v.rankProviders(), v.cannotCross)
	if len(names) == 0 {
		v.exclude(func(c *candidate) string {
			return fmt.Sprintf("it offers only %s, which cannot reach another node; see fabtrun doctor", text.Names(c.providers()))
		})
		return ""
	}
	chosen := names[max(slices.IndexFunc(names, func(name string) bool {
		count := 0
		for i := range v.fit {
			if v.fit[i].offers(name) {
				count++
			}
		}
		return 2*count > len(v.fit)
	}), 0)]
	v.exclude(func(c *candidate) string {
		if c.offers(chosen) {
			return ""
		}
		return fmt.Sprintf("it does not offer %s with every library, but %s; see fabtrun doctor, or pick one that all have with --provider",
			chosen, strings.Join(c.providers(), ", "))
	})
	return chosen
}

// agreeOnForm catches a bare name that different versions layer differently.
func (v *vetting) agreeOnForm(provider string) {
	for i := range v.libraries {
		form := func(c *candidate) string { return c.probes[i].Offers[0].Provider }
		common, _ := v.commonest(form)
		v.exclude(func(c *candidate) string {
			if form(c) == common {
				return ""
			}
			return fmt.Sprintf("%q means %s there and %s elsewhere; give --provider the full name, or use one libfabric everywhere",
				provider, form(c), common)
		})
	}
}

// devices lists the provider's devices on any node, so that a node which lacks
// one fails on it instead of being spared.
func (v *vetting) devices(provider string, bare bool) []string {
	found := map[string]bool{}
	for _, c := range v.fit {
		for _, probe := range c.probes {
			form := provider
			if bare {
				form = probe.Offers[0].Provider
			}
			for _, offer := range probe.Offers {
				if offer.Provider == form {
					found[offer.Device] = true
				}
			}
		}
	}
	if !v.single && len(found) > 1 {
		delete(found, "lo")
	}
	if len(found) == 0 {
		return []string{""}
	}
	return slices.Sorted(maps.Keys(found))
}

// skips lists the variants of one of --provider all that no node can run. As with
// devices, what only some nodes lack fails on those.
func (v *vetting) skips(p *Provider, ifaces *Ifaces) []Skip {
	var skips []Skip
	for rail, label := range p.Rails {
		for i, folder := range v.libraries {
			offered := func(device func(node string) string) bool {
				return slices.ContainsFunc(v.fit, func(c candidate) bool {
					want := device(c.Name)
					return slices.ContainsFunc(c.probes[i].Offers, func(o result.Offer) bool {
						return o.Provider == p.Name && (want == "" || o.Device == want || o.Device == "" && rail == 0)
					})
				})
			}
			skip := Skip{Variant: work.Variant{Provider: p.Name, Device: label, Library: folder}}
			switch {
			case v.cannotCross(p.Name):
				skip.Reason = p.Name + " works only within one node"
			case !offered(func(string) string { return "" }):
				skip.Reason = fmt.Sprintf("libfabric %s does not offer %s", v.fit[0].probes[i].Libfabric, p.Name)
			case len(p.Rails) > 1 && !offered(func(node string) string { return ifaces.device(node, rail, label) }):
				skip.Reason = fmt.Sprintf("%s does not use the device %s", p.Name, label)
			default:
				continue
			}
			skips = append(skips, skip)
		}
	}
	return skips
}

// refusals lists the providers that can run no step anywhere.
func (v *vetting) refusals(offered []string) []result.Refusal {
	var all []result.Refusal
	for _, c := range v.fit {
		for _, probe := range c.probes {
			for _, refusal := range probe.Refusals {
				known := func(r result.Refusal) bool { return r.Provider == refusal.Provider }
				if !slices.Contains(offered, refusal.Provider) && !slices.ContainsFunc(all, known) {
					all = append(all, refusal)
				}
			}
		}
	}
	return all
}
