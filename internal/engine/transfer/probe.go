package transfer

import (
	"cmp"
	"errors"
	"strings"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/text/version"
	"fabt/internal/work"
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
	infos, err := Offers(lifecycle.Options{Provider: provider, Iface: iface}, nil)
	if err != nil {
		probe.Problem, probe.UnknownProvider = err.Error(), errors.As(err, new(fabric.UnknownProviderError))
	}
	for _, info := range infos {
		lacks, err := lacking(info)
		if iface == "" {
			err = cmp.Or(info.CheckIfaceVariable(), err)
		}
		if err != nil {
			reason := lifecycle.Outcome(nameLimit(info, err)).Detail
			probe.Refusals = append(probe.Refusals, result.Refusal{Provider: info.Provider, Device: info.Device, Reason: reason, Failed: true})
			continue
		}
		probe.Offers = append(probe.Offers, result.Offer{
			Provider: info.Provider, Device: info.Device, Software: info.Quirks.Software, OneNode: info.OneNode(), Lacks: lacks,
		})
	}
	// A transfer would fail on the best one, and the next best must not stand in for it.
	if len(probe.Refusals) > 0 && probe.Refusals[0].Provider == infos[0].Provider && probe.Refusals[0].Device == infos[0].Device {
		probe.Problem = probe.Refusals[0].Failure()
		if len(probe.Offers) > 0 {
			probe.Problem += "; --provider and --iface can choose another, such as " + strings.TrimSpace(probe.Offers[0].Provider+" "+probe.Offers[0].Device)
		}
		probe.Offers = nil
	}
	if provider == "" || err != nil {
		for _, r := range fabric.Refusals(fabric.Query{Provider: provider, Iface: iface, Caps: fullCaps}) {
			probe.Refusals = append(probe.Refusals, result.Refusal{Provider: r.Provider, Reason: r.Reason})
		}
	}
	return probe
}

// lacking names the modes that a provider cannot run or cannot exercise. An
// error means that it can run none.
func lacking(info *fabric.Info) (map[string]string, error) {
	lacks := map[string]string{}
	if info.RemoteSegments < 2 {
		lacks["scatter"] = noScatter
	}
	if info.LocalSegments < 2 {
		lacks["gather"] = noGather
	}
	info, err := refine(info, true, nil)
	if err != nil {
		return nil, err
	}
	for _, op := range work.Ops {
		if err := checkOp(info, op); err != nil {
			lacks[string(op)] = err.Error()
		}
	}
	if reason := whyNoTransfer(info); reason != "" {
		lacks = map[string]string{"transfer": reason}
	}
	domain, err := openDomain(info)
	if err != nil {
		return nil, err
	}
	cq, err := domain.OpenCQ(1, true)
	if _, noWait := errors.AsType[*fabric.WaitError](err); noWait {
		lacks["wait"], err = err.Error(), nil
	} else if err == nil {
		err = cq.Close()
	}
	return lacks, errors.Join(err, domain.Close())
}
