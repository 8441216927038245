package transfer

import (
	"errors"
	"slices"

	"fabt/internal/fabric"
	"fabt/internal/outcome"
	"fabt/internal/version"
)

const neededCaps = fabric.Msg | fabric.Tagged | fabric.RMA | fabric.Send | fabric.Recv |
	fabric.Read | fabric.Write | fabric.RemoteRead | fabric.RemoteWrite

// choose finds the provider and device for a process. peer is the server's address, if known.
func choose(c *Config, peer []byte) (*fabric.Info, error) {
	if err := fabric.Prepare(c.Provider); err != nil {
		return nil, err
	}
	infos, err := fabric.Find(fabric.Query{Provider: c.Provider, Iface: c.Iface, Caps: neededCaps, Peer: peer})
	if err != nil {
		return nil, err
	}
	return refine(infos[0], c.Wait, peer), nil
}

// refine asks the chosen provider for what is welcome but not needed. Asking at
// once would rank the providers by it.
func refine(info *fabric.Info, wait bool, peer []byte) *fabric.Info {
	q := fabric.Query{
		Provider: info.Provider, Iface: info.Device, Caps: neededCaps, Peer: peer,
		AutoProgress: wait && info.Quirks.WaitNeedsAutoProgress,
	}
	for _, q.Order = range []uint64{fabric.SendAfterSend | fabric.SendAfterWrite, fabric.SendAfterSend} {
		better, _ := q.Matches() // an error leaves the first choice
		if n := slices.IndexFunc(better, func(i *fabric.Info) bool { return i.Provider == info.Provider }); n >= 0 {
			return better[n]
		}
	}
	info.Order = 0 // not asked for, so not promised
	return info
}

const noScatter = "the provider's rma_iov_limit is 1"

// Probe lists what the loaded library offers. It opens no endpoint.
func Probe(provider, iface string) outcome.Probe {
	probe := outcome.Probe{
		Version: version.Number(), Libfabric: fabric.Version(), Library: fabric.Library(), RDMADevices: fabric.RDMADevices(),
	}
	q := fabric.Query{Provider: provider, Iface: iface, Caps: neededCaps}
	var infos []*fabric.Info
	err := fabric.Prepare(provider)
	if err == nil {
		infos, err = fabric.Find(q)
	}
	if err != nil {
		probe.Problem = err.Error()
	}
	lacks := map[string]map[string]string{}
	for _, info := range infos {
		if _, known := lacks[info.Provider]; !known {
			lacks[info.Provider] = lacking(info)
		}
		probe.Offers = append(probe.Offers, outcome.Offer{
			Provider: info.Provider, Device: info.Device, Software: info.Quirks.Software, Lacks: lacks[info.Provider],
		})
	}
	if provider == "" || err != nil {
		for _, r := range fabric.Refusals(q) {
			probe.Refusals = append(probe.Refusals, outcome.Refusal{Provider: r.Provider, Reason: r.Reason})
		}
	}
	return probe
}

// lacking names the modes that a provider cannot run or cannot exercise.
func lacking(info *fabric.Info) map[string]string {
	lacks := map[string]string{}
	if info.RemoteSegments < 2 {
		lacks["scatter"] = noScatter
	}
	if info.LocalSegments < 2 {
		lacks["gather"] = noGather
	}
	if err := tryWait(refine(info, true, nil)); err != nil {
		lacks["wait"] = err.Error()
	}
	return lacks
}

const noGather = "the provider's iov_limit is 1"

func tryWait(info *fabric.Info) error {
	domain, err := fabric.Open(info)
	if err != nil {
		return err
	}
	cq, err := domain.OpenCQ(1, true)
	if err == nil {
		err = cq.Close()
	}
	return errors.Join(err, domain.Close())
}
