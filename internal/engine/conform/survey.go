package conform

import (
	"cmp"
	"os"
	"slices"

	"fabt/internal/engine/conform/fuzz"
	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/runner"
	"fabt/internal/fabric"
	"fabt/internal/work/program"
)

var (
	fuzzSettings = map[fuzz.Features]string{fuzz.OtherProtocol: "other-protocol", fuzz.LowLimits: "low-limits"}
	fuzzKinds    = map[fuzz.Features]program.Caps{
		fuzz.Msg: program.Msg, fuzz.Tagged: program.Tagged, fuzz.Write | fuzz.Read: program.RMA, fuzz.Atomic: program.Atomic,
	}
)

// survey asks both sides what the provider offers.
func (x *executor) survey() *fuzz.Offer {
	offer := &fuzz.Offer{Features: fuzz.Always, Limits: map[fuzz.Features]host.Limits{}, Env: map[fuzz.Features][]string{0: nil}}
	for _, name := range cacheSwitches {
		offer.Cacheless = append(offer.Cacheless, name+"=0")
	}
	if os.Getenv(cacheMonitor) != "" {
		offer.Cacheless = append(offer.Cacheless, cacheMonitor+"=disabled")
	}
	for feature, setting := range fuzzSettings {
		if len(x.own.Settings[setting]) > 0 {
			offer.Features, offer.Env[feature] = offer.Features|feature, x.own.Settings[setting]
		}
	}
	var caps program.Caps
	for feature, needed := range fuzzKinds {
		if x.opens(offer, 0, host.Spec{Caps: uint64(needed)}) {
			offer.Features, caps = offer.Features|feature, caps|needed
		}
	}
	some := uint64(cmp.Or(caps&program.Msg, caps&program.Tagged, caps))
	for feature, spec := range map[fuzz.Features]host.Spec{
		fuzz.MultiRecv: {Caps: program.Msg | program.MultiRecv}, fuzz.Directed: {Caps: some | program.DirectedRecv}, fuzz.Source: {Caps: some | program.Source},
		fuzz.Auto: {Caps: some, Auto: true}, fuzz.Sleep: {Caps: some, Wait: host.Descriptor}, fuzz.Counters: {Caps: some, Counted: true},
	} {
		if x.opens(offer, 0, spec) {
			offer.Features |= feature
		}
	}
	for setting := range offer.Env {
		if !x.opens(offer, setting, host.Spec{Caps: some, Rich: true, Ordered: true}) {
			offer.Features &^= setting
		}
	}
	if offer.Limits[0].DataSize >= 4 {
		offer.Features |= fuzz.Data
	}
	if caps&program.RMA != 0 && !x.hasRawKeys() {
		offer.Features |= fuzz.Refused
	}
	return offer
}

// opens tries an endpoint on each side, and lowers the offer's limits to what they were granted.
func (x *executor) opens(offer *fuzz.Offer, setting fuzz.Features, spec host.Spec) bool {
	replies, ok := x.attempt(offer.Env[setting], host.Open{Port: 1, Spec: spec}, host.Bind{Port: 1}, host.Enable{Port: 1})
	for _, reply := range replies {
		granted := reply.Limits
		if granted.MaxMessage == 0 || !ok {
			continue
		}
		least := cmp.Or(offer.Limits[setting], granted)
		least.MaxMessage, least.InjectSize = min(least.MaxMessage, granted.MaxMessage), min(least.InjectSize, granted.InjectSize)
		least.SendSegments, least.DataSize = min(least.SendSegments, granted.SendSegments), min(least.DataSize, granted.DataSize)
		// Zero is for what the endpoint was not opened for.
		least.RecvSegments, least.RemoteSegments = leastSet(least.RecvSegments, granted.RecvSegments), leastSet(least.RemoteSegments, granted.RemoteSegments)
		least.RecvDepth = min(least.RecvDepth, granted.RecvDepth)
		offer.Limits[setting] = least
	}
	return ok
}

func leastSet(a, b int) int { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// hasRawKeys is true if only the provider can make a key, and so none can be spoiled.
func (x *executor) hasRawKeys() bool {
	replies, ok := x.attempt(nil, host.Open{Port: 1, Spec: host.Spec{Caps: fabric.RMA}}, host.Bind{Port: 1}, host.Enable{Port: 1},
		host.Allocate{Register: host.Register{Port: 1, Region: 1, Access: fabric.RemoteWrite}, Size: 1})
	return !ok || slices.ContainsFunc(replies, func(r host.Reply) bool { return r.Window.RawKey != "" })
}

// attempt makes requests of both sides, and closes all again. It reports whether each succeeded.
func (x *executor) attempt(env []string, requests ...host.Request) (replies []host.Reply, ok bool) {
	defer x.ran()
	config := x.sides(env, allowance{Block: x.StallTimeout})
	for _, side := range []runner.Side{config.Put, config.Get} {
		for _, request := range append(slices.Clip(requests), host.CloseAll{}) {
			reply, err := side(request)
			if err != nil || reply.Failed != nil || reply.Missing+reply.Trouble != "" {
				x.retire(env)
				return nil, false
			}
			replies = append(replies, reply)
		}
	}
	return replies, true
}
