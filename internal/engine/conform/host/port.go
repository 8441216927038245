package host

import (
	"cmp"
	"fmt"

	"fabt/internal/fabric"
)

const (
	// QueueDepth is the most that a port's transmit and receive queues hold.
	QueueDepth = 1024
	// largeCQ holds the completions of any case.
	largeCQ = 4 * QueueDepth
)

// Wait is a completion queue's wait object.
type Wait int

// The wait objects: FI_WAIT_NONE, FI_WAIT_FD and FI_WAIT_UNSPEC.
const (
	NoWait Wait = iota
	Descriptor
	Blocking
)

// Spec describes a port.
type Spec struct {
	Caps uint64
	// Rich adds whichever other capabilities the provider has, and Ordered
	// FI_ORDER_SAW if it has that.
	Rich, Ordered bool
	// CQSize and Peers default to ample, and QueueSize to QueueDepth.
	CQSize, Peers int
	QueueSize     int
	Format        fabric.Format
	Wait          Wait
	Selective     bool
	DefaultFlags  uint64
	// Auto asks for automatic progress, and Counted for counters.
	Auto, Counted bool
	// Described registers local buffers in any mode, and LocalMode keeps FI_MR_LOCAL.
	Described, LocalMode bool
	// Beside is a port whose domain, queue and address vector this one shares.
	Beside int
}

// Limits is what the provider granted.
type Limits struct {
	Caps, TagFormat, MaxMessage                  uint64
	InjectSize, DataSize, RecvDepth              int
	SendSegments, RecvSegments, RemoteSegments   int
	ProviderKeys, VirtualAddresses, OwnsContexts bool
	// NoWriteData confines DataSize to messages.
	NoWriteData bool
	// Order has the FI_ORDER bits.
	Order uint64
}

// port is an endpoint and what it is bound to. Each has a domain of its own,
// since reading one queue may progress a whole domain.
type port struct {
	spec     Spec
	domain   *fabric.Domain
	queue    *queue
	av       *fabric.AV
	endpoint *fabric.Endpoint
	counters []*fabric.Counter
	keys     map[Window]*mappedKey
}

// Open makes a port, neither bound nor enabled. It sets Limits.
type Open struct {
	Port int
	Spec Spec
}

func (r Open) String() string {
	text := fmt.Sprintf("ep%d = fi_endpoint(%s", r.Port, CapNames(r.Spec.Caps))
	if r.Spec.Rich {
		text += " and all other capabilities"
	}
	return text + ")"
}

func (r Open) serve(h *Host, reply *Reply) (err error) {
	p := &port{spec: r.Spec, keys: map[Window]*mappedKey{}}
	if other := h.ports[r.Spec.Beside]; other != nil {
		p.domain, p.queue, p.av = other.domain, other.queue, other.av
	} else if err := h.openResources(p, reply); err != nil {
		return err
	}
	if r.Spec.Counted {
		if err := h.openCounters(p); err != nil {
			return err
		}
	}
	p.endpoint, err = p.domain.OpenEndpoint()
	if err != nil {
		return err
	}
	h.ports[r.Port] = p
	reply.Limits = limitsOf(p.domain.Info)
	return nil
}

func limitsOf(info *fabric.Info) Limits {
	return Limits{
		Caps: info.Caps, TagFormat: info.TagFormat(), MaxMessage: info.MaxMessage,
		InjectSize: info.InjectSize, DataSize: info.CQDataSize, RecvDepth: max(info.RxSize, 2),
		SendSegments:     min(info.LocalSegments, fabric.MaxRequestSegments),
		RecvSegments:     min(info.ReceiveSegments, fabric.MaxRequestSegments),
		RemoteSegments:   min(info.RemoteSegments, fabric.MaxRequestSegments),
		ProviderKeys:     info.MRMode&(fabric.MRProvKey|fabric.MRRaw) != 0,
		VirtualAddresses: info.MRMode&fabric.MRVirtAddr != 0,
		OwnsContexts:     info.OwnsContexts(),
		NoWriteData:      info.Quirks.NoWriteData,
		Order:            info.Order,
	}
}

func (h *Host) openResources(p *port, reply *Reply) error {
	info, err := h.choose(p.spec)
	if err != nil {
		return err
	}
	info.LimitQueues(min(cmp.Or(p.spec.QueueSize, QueueDepth), QueueDepth))
	reply.Limits = limitsOf(info) // they say which of the next calls may be missing
	info.SetDefaultFlags(p.spec.DefaultFlags)
	if p.spec.Wait == Blocking {
		info.SetThreadSafe()
	}
	if p.spec.LocalMode {
		info.KeepMRLocal()
	}
	p.domain, err = fabric.Open(info)
	if err != nil {
		return err
	}
	h.owned = append(h.owned, p.domain)
	p.queue, err = openQueue(p.domain, p.spec)
	if err != nil {
		return err
	}
	h.owned = append(h.owned, p.queue)
	p.av, err = p.domain.OpenAV(cmp.Or(p.spec.Peers, 8))
	if err != nil {
		return err
	}
	h.owned = append(h.owned, p.av)
	return nil
}

// Bind binds a port's endpoint to its address vector and queue.
type Bind struct{ Port int }

func (r Bind) String() string { return fmt.Sprintf("fi_ep_bind(ep%d, av and cq)", r.Port) }

func (r Bind) serve(h *Host, _ *Reply) error {
	p := h.ports[r.Port]
	flags := fabric.Send | fabric.Recv
	if p.spec.Selective {
		flags |= fabric.SelectiveCompletion
	}
	if err := p.endpoint.BindAV(p.av); err != nil {
		return err
	}
	if err := p.endpoint.BindCQ(p.queue.CQ, flags); err != nil {
		return err
	}
	return p.bindCounters()
}

// Enable enables a port, and sets Bytes to its address.
type Enable struct{ Port int }

func (r Enable) String() string { return fmt.Sprintf("fi_enable(ep%d)", r.Port) }

func (r Enable) serve(h *Host, reply *Reply) (err error) {
	endpoint := h.ports[r.Port].endpoint
	err = endpoint.Enable()
	if err == nil {
		reply.Bytes, err = endpoint.Name()
	}
	return err
}

// Part is one of a port's objects.
type Part string

// The parts.
const (
	Endpoint Part = "endpoint"
	CQ       Part = "cq"
	AV       Part = "av"
)

// Close closes one part of a port.
type Close struct {
	Port int
	Part Part
}

func (r Close) String() string { return fmt.Sprintf("fi_close(%s of ep%d)", r.Part, r.Port) }

func (r Close) serve(h *Host, _ *Reply) error {
	switch p := h.ports[r.Port]; r.Part {
	case CQ:
		return p.queue.Close()
	case AV:
		return p.av.Close()
	default:
		return h.closeEndpoint(p)
	}
}

func (h *Host) closeEndpoint(p *port) error {
	if p.endpoint == nil {
		return nil
	}
	if err := p.unmapKeys(); err != nil {
		return err
	}
	for _, r := range h.regions {
		if r.port == p && p.domain.Info.MRMode&fabric.MREndpoint != 0 {
			if err := r.mr.Close(); err != nil {
				return err
			}
		}
	}
	err := p.endpoint.Close()
	p.endpoint = nil
	return err
}
