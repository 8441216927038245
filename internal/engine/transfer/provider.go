package transfer

import (
	"slices"

	"fabt/internal/fabric"
	"fabt/internal/work"
)

const neededCaps = fabric.Msg | fabric.Tagged | fabric.RMA | fabric.Send | fabric.Recv |
	fabric.Read | fabric.Write | fabric.RemoteRead | fabric.RemoteWrite

// choose finds the provider and device for a process. peer is the server's address, if known.
func choose(c *Config, peer []byte) (*fabric.Info, error) {
	infos, err := c.Find(neededCaps, peer)
	if err != nil {
		return nil, err
	}
	return refine(infos[0], c.has(work.Wait), peer)
}

// refine asks the chosen provider for what is welcome but not needed. Asking at
// once would rank the providers by it.
func refine(info *fabric.Info, wait bool, peer []byte) (*fabric.Info, error) {
	q := fabric.Query{
		Provider: info.Provider, Iface: info.Device, Caps: neededCaps, Peer: peer,
		AutoProgress: wait && info.Quirks.WaitNeedsAutoProgress,
	}
	for _, q.Order = range []uint64{fabric.SendAfterSend | fabric.SendAfterWrite, fabric.SendAfterSend} {
		better, err := q.Matches()
		if err != nil {
			return nil, err
		}
		if n := slices.IndexFunc(better, func(i *fabric.Info) bool { return i.Provider == info.Provider }); n >= 0 {
			return better[n], nil
		}
	}
	info.Order = 0 // not asked for, so not promised
	return info, nil
}
