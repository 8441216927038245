package transfer

import (
	"slices"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

const (
	messageCaps = fabric.Msg | fabric.Send | fabric.Recv
	writeCaps   = fabric.RMA | fabric.Write | fabric.RemoteWrite
	readCaps    = fabric.RMA | fabric.Read | fabric.RemoteRead
	fullCaps    = messageCaps | fabric.Tagged | writeCaps | readCaps
)

// lesserCaps is what a named provider is asked for in turn, if it lacks some of
// fullCaps. fabtget opens its domains before it knows any session's operation, so
// both sides take the most there is. The last serves only conformance.
var lesserCaps = []uint64{
	fullCaps &^ fabric.Tagged,
	messageCaps | fabric.Tagged | writeCaps, messageCaps | writeCaps,
	messageCaps | fabric.Tagged | readCaps, messageCaps | readCaps,
	messageCaps | fabric.Tagged, fabric.Tagged | fabric.Send | fabric.Recv, messageCaps,
}

// Offers lists the devices, best first, each with only the capabilities asked of it.
func Offers(o lifecycle.Options, peer []byte) ([]*fabric.Info, error) {
	infos, err := o.Find(fullCaps, peer)
	infos, err = withhold(fullCaps, infos, err)
	if err == nil || o.Provider == "" {
		return infos, err
	}
	for _, caps := range lesserCaps {
		q := fabric.Query{Provider: o.Provider, Iface: o.Iface, Caps: caps, Peer: peer}
		infos, _ = q.Matches() // the first error explains best
		infos, _ = withhold(caps, infos, nil)
		for _, info := range infos {
			info.Caps &^= fullCaps &^ caps
		}
		if len(infos) > 0 {
			return infos, nil
		}
	}
	return nil, err
}

// choose finds the provider and device for a process. peer is the server's address, if known.
func choose(c *Config, peer []byte) (*fabric.Info, error) {
	infos, err := Offers(c.Options, peer)
	if err != nil {
		return nil, err
	}
	info, err := refine(infos[0], c.has(work.Wait), peer)
	if err != nil {
		return nil, err
	} else if reason := whyNoTransfer(info); reason != "" {
		return nil, lifecycle.Failf(result.Unsupported, "%s", reason)
	}
	return info, nil
}

// refine asks the chosen provider for what is welcome but not needed. Asking at
// once would rank the providers by it.
func refine(info *fabric.Info, wait bool, peer []byte) (*fabric.Info, error) {
	q := fabric.Query{
		Provider: info.Provider, Iface: info.Device, Caps: info.Caps & fullCaps, Peer: peer,
		AutoProgress: wait && info.Quirks.WaitNeedsAutoProgress,
	}
	for _, q.Order = range []uint64{fabric.SendAfterSend | fabric.SendAfterWrite, fabric.SendAfterSend} {
		better, err := q.Matches()
		better, err = withhold(q.Caps, better, err)
		if err != nil {
			return nil, err
		}
		if n := slices.IndexFunc(better, func(i *fabric.Info) bool { return i.Provider == info.Provider }); n >= 0 {
			better[n].Caps &^= fullCaps &^ q.Caps
			return better[n], nil
		}
	}
	info.Order = 0 // not asked for, so not promised
	return info, nil
}

// whyNoTransfer is empty if a refined provider can run some transfer.
func whyNoTransfer(info *fabric.Info) string {
	if info.Caps&(fabric.Tagged|fabric.RMA) == 0 {
		return info.Provider + " lacks both FI_TAGGED and FI_RMA, one of which every transfer needs"
	}
	return ""
}

func untagged(info *fabric.Info) bool { return info.Caps&fabric.Tagged == 0 }

// checkOp refuses an operation that the provider lacks.
func checkOp(info *fabric.Info, op work.Op) error {
	var lacks string
	switch {
	case op == work.Write && info.Caps&writeCaps != writeCaps:
		lacks = "FI_WRITE"
	case op == work.Read && info.Caps&readCaps != readCaps:
		lacks = "FI_READ"
	case op == work.Tagged && untagged(info):
		lacks = "FI_TAGGED"
	case op == work.Send && info.Caps&fabric.Msg == 0:
		lacks = "FI_MSG"
	case op == work.Send && untagged(info):
		lacks = "FI_TAGGED, which keeps fabt's own messages apart from a payload of sends"
	case op == work.Send && info.Order&fabric.SendAfterSend == 0:
		lacks = "FI_ORDER_SAS, without which a send may reach any receive"
	default:
		return nil
	}
	return lifecycle.Failf(result.Unsupported, "%s lacks %s", info.Provider, lacks)
}

// checkWork refuses a workload that the provider cannot run.
func checkWork(info *fabric.Info, w work.Spec) error {
	if size := messageSize(w); w.Op.IsMessage() && uint64(size) > info.MaxMessage {
		return lifecycle.Failf(result.Unsupported, "a message of %d bytes exceeds the max_msg_size of %s, %d", size, info.Provider, info.MaxMessage)
	}
	return checkOp(info, w.Op)
}
