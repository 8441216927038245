package transfer

import (
	"errors"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/text/version"
)

const (
	noScatter = "the provider's rma_iov_limit is 1"
	noGather  = "the provider's iov_limit is 1"
)

// Probe lists what the loaded library offers. It opens no endpoint.
func Probe(provider, iface string) result.Probe {
	probe := result.Probe{
		Version: version.Number(), Libfabric: fabric.Version(), Library: fabric.Library(), RDMADevices: fabric.RDMADevices(),
	}
	infos, err := lifecycle.Options{Provider: provider, Iface: iface}.Find(neededCaps, nil)
	if err != nil {
		probe.Problem = err.Error()
	}
	lacks := map[string]map[string]string{}
	for _, info := range infos {
		if _, known := lacks[info.Provider]; !known {
			lacks[info.Provider] = lacking(info)
		}
		probe.Offers = append(probe.Offers, result.Offer{
			Provider: info.Provider, Device: info.Device, Software: info.Quirks.Software, Lacks: lacks[info.Provider],
		})
	}
	if provider == "" || err != nil {
		for _, r := range fabric.Refusals(fabric.Query{Provider: provider, Iface: iface, Caps: neededCaps}) {
			probe.Refusals = append(probe.Refusals, result.Refusal(r))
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
