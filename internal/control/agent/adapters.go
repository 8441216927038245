package agent

import (
	"cmp"
	"slices"

	"fabt/internal/control/adapter"
	"fabt/internal/control/protocol"
	"fabt/internal/result"
)

const thisNode adapter.Root = ""

func (p *Programs) listAdapters() []result.Adapter {
	adapters := thisNode.List()
	p.adapters.Store(&adapters)
	return adapters
}

// surveyedAdapters is empty before the first survey.
func (p *Programs) surveyedAdapters() []result.Adapter {
	return *cmp.Or(p.adapters.Load(), new([]result.Adapter))
}

func (p *Programs) watchCounters(params *protocol.Params) *adapter.Watch {
	w := thisNode.Watch(p.surveyedAdapters(), cmp.Or(p.Iface, params.Variant.Device))
	if params.Early {
		p.early.Store(w)
	}
	return w
}

// movedCounters ends a task's watch. That of a server which started during the task begins anew.
func (p *Programs) movedCounters(w *adapter.Watch, device string) (string, result.Counters) {
	if !p.early.CompareAndSwap(w, nil) {
		if early := p.early.Swap(nil); early != nil {
			early.Restart()
		}
	}
	return w.Moved(device)
}

// linkSpeed is the kernel's word for an adapter, or zero. The speed of a virtual one is made up.
func (p *Programs) linkSpeed(name string) float64 {
	a := result.FindAdapter(p.surveyedAdapters(), name)
	if a == nil || slices.Contains([]string{"veth", "tun", "bridge"}, a.Driver) {
		return 0
	}
	return a.BitsPerSecond
}
