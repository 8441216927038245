// Package service owns the service workload, which is shaped like Mercury.
//
// fabtget is a server: one endpoint and one completion queue, shared by several
// threads. Each session of fabtput is a client with an endpoint of its own, which
// the server first hears of in its hello. Requests land in multi-receive buffers,
// the server moves a request's bulk data by RMA, and its reply is tagged.
//
// A client has Depth slots. Each holds one request at a time, and numbers them,
// so that both sides see one that is lost or comes twice.
package service

import (
	"os"
	"slices"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/transfer"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// Config is what both programs take.
type Config struct {
	lifecycle.Options
	// Spec may leave fields zero, for their defaults. A server takes only Threads from it.
	Spec work.Spec
	// CPUs, if any, are what the threads are pinned to, in turn.
	CPUs []int
	// Signals delivers the signals that end the process.
	Signals <-chan os.Signal
	// Notify gets each event but the outcome. An error ends the process.
	Notify func(result.Event) error
}

const (
	messageCaps = fabric.Msg | fabric.Tagged | fabric.Send | fabric.Recv
	rmaCaps     = fabric.RMA | fabric.Read | fabric.Write | fabric.RemoteRead | fabric.RemoteWrite
)

var needs = []struct {
	caps uint64
	name string
}{{fabric.Msg, "FI_MSG"}, {fabric.Tagged, "FI_TAGGED"}, {fabric.RMA, "FI_RMA"}, {fabric.Read, "FI_READ"}, {fabric.Write, "FI_WRITE"}}

// choose takes the provider that a transfer would, and only then asks it for
// multi-receive, so that no other stands in for it. It runs on the first thread, and moves that to its place.
func (p *process) choose(peer []byte) (*fabric.Info, error) {
	infos, err := transfer.Offers(p.Options, peer)
	if err != nil {
		return nil, err
	}
	best := infos[0]
	p.info.Store(best)
	for _, need := range needs {
		if best.Caps&need.caps != need.caps {
			return nil, lifecycle.Failf(result.Unsupported, "%s lacks %s, which a service needs", best.Provider, need.name)
		}
	}
	infos, err = fabric.Query{Provider: best.Provider, Iface: best.Device, Caps: messageCaps | rmaCaps | fabric.MultiRecv, Peer: peer}.Matches()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(infos, func(i *fabric.Info) bool { return i.Provider == best.Provider })
	if at < 0 {
		return nil, lifecycle.Failf(result.Unsupported, "%s lacks FI_MULTI_RECV, in which a service takes its requests", best.Provider)
	}
	node, near := best.Near()
	p.placement = lifecycle.Place(p.CPUs, node, near)
	return infos[at], p.placement.Pin(p.threads[0].cpu)
}
