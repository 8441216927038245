package fuzz

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// double is a provider in memory, for all sides. It follows the manual, and takes at random
// the liberties that this leaves it. It shares no code with the model. fault plants one bug.
type double struct {
	*rand.Rand
	fault string
	// eager is the longest message that completes before it is matched. With blocks, an
	// unmatched one holds up all behind it, and with stingy the sender gets -FI_EAGAIN meanwhile.
	eager          int
	blocks, stingy bool
	// severs loses the connection on an error, and tellsSender fails an overrun at the sender alone.
	severs, tellsSender bool
	alignment           int

	ports   map[int]*doublePort
	regions map[int]*doubleRegion
	wire    []*packet
	keys    uint64
}

type doublePort struct {
	host.Spec
	id int
	// home has the queue.
	home            *doublePort
	queue           []host.Entry
	enabled, closed bool
	threshold       int
	posted          []*receive
	arrived         []*packet
	counts          [4]uint64
}

type doubleRegion struct {
	memory      []byte
	key, access uint64
}

type packet struct {
	host.Op
	from, to *doublePort
	payload  []byte
	done     bool
	claim    int
}

type receive struct {
	host.Op
	used int
}

const doubleQueue = 700

var doubleOffer = &Offer{
	Features: named &^ settings,
	Limits: map[Features]host.Limits{0: {
		MaxMessage: 9000, InjectSize: 100, DataSize: 8, RecvDepth: 100, SendSegments: 4, RecvSegments: 3, RemoteSegments: 2, Order: fabric.SendAfterSend,
	}},
}

func newDouble(seed uint64, fault string) *double {
	d := &double{Rand: rand.New(rand.NewPCG(seed, 1)), fault: fault, ports: map[int]*doublePort{}, regions: map[int]*doubleRegion{}}
	d.eager, d.alignment = []int{0, 256, 1 << 20}[d.IntN(3)], []int{1, 8, 64}[d.IntN(3)]
	d.blocks, d.stingy, d.severs, d.tellsSender = d.IntN(2) == 0, d.IntN(4) == 0, d.IntN(2) == 0, d.IntN(4) == 0
	return d
}

func refusal(call string, code fabric.Errno) *fabric.Error {
	return &fabric.Error{Call: call, Code: code}
}

func (d *double) serve(request host.Request) (reply host.Reply, err error) {
	switch r := request.(type) {
	case host.Open:
		p := &doublePort{Spec: r.Spec, id: r.Port}
		p.home = p
		if r.Spec.Beside != 0 {
			p.home = d.ports[r.Spec.Beside].home
		}
		d.ports[r.Port], reply.Limits = p, doubleOffer.Limits[0]
	case host.Enable:
		d.ports[r.Port].enabled, reply.Bytes = true, []byte{byte(r.Port)}
	case host.Insert:
		if d.fault == "insert before enable crashes" && !d.ports[r.Port].enabled {
			return reply, &Death{Cause: result.Crash, Detail: d.fault}
		}
		reply.Number = uint64(r.Peer)
	case host.Close:
		if r.Part != host.Endpoint {
			reply.Failed = refusal("fi_close", fabric.ErrBusy)
		} else {
			d.close(d.ports[r.Port])
		}
	case host.GetOption:
		reply.Bytes = bytes.Repeat([]byte{host.Blank}, 64)
	case host.SetOption:
		d.ports[r.Port].threshold = int(binary.LittleEndian.Uint64(r.Option.Value))
	case host.AtomicLimit:
		reply.Number = 24
	case host.Post:
		return d.post(r)
	case host.Cancel:
		d.cancel(d.ports[r.Port], r.Op)
	case host.Poll:
		return d.poll(r), nil
	default:
		d.serveMemory(request, &reply)
	}
	return reply, nil
}

func (d *double) serveMemory(request host.Request, reply *host.Reply) {
	switch r := request.(type) {
	case host.Allocate:
		d.regions[r.Register.Region] = &doubleRegion{memory: bytes.Repeat([]byte{host.Blank}, max(r.Size, 1)+2*host.Guard)}
		copy(d.regions[r.Register.Region].memory[host.Guard:], r.Content)
		d.serveMemory(r.Register, reply)
	case host.Register:
		d.keys += 1 << 16
		d.regions[r.Region].key, d.regions[r.Region].access = d.keys, r.Access
		reply.Window = host.Window{Local: uintptr(r.Region) << 32, Remote: uint64(r.Region), Key: d.keys}
	case host.Deregister:
		if d.fault != "a closed key works" {
			d.regions[r.Region].key = 0
		}
	case host.Remap:
		d.regions[r.Region].memory = bytes.Repeat([]byte{host.Blank}, len(d.regions[r.Region].memory))
	case host.Store:
		copy(d.regions[r.Region].memory[host.Guard+r.Offset:], r.Content)
	case host.Load:
		reply.Bytes = d.regions[r.Region].memory
	}
}

func (d *double) gather(region int, segments []host.Segment) (all []byte) {
	for _, s := range segments {
		all = append(all, d.regions[region].memory[host.Guard+s.Offset:][:s.Size]...)
	}
	return all
}

func (d *double) scatter(region int, segments []host.Segment, payload []byte) (placed int) {
	for i, s := range segments {
		if d.fault == "the third segment is skipped" && i == 2 {
			placed += min(s.Size, len(payload)-placed)
			continue
		}
		placed += copy(d.regions[region].memory[host.Guard+s.Offset:][:s.Size], payload[placed:])
	}
	return placed
}

func isReceive(op host.Op) bool {
	return op.Atomic.Name == "" && (op.Call.Kind == fabric.OpRecv || op.Call.Kind == fabric.OpTaggedRecv)
}

func injects(op host.Op) bool {
	return op.Call.Form == fabric.FormInject || op.Call.Form == fabric.FormInjectData
}

func hasData(op host.Op) bool { return op.Call.Data != 0 }

func (d *double) post(r host.Post) (reply host.Reply, err error) {
	p := d.ports[r.Port]
	for _, op := range r.Ops {
		if isReceive(op) {
			d.receive(p, op)
			reply.Number++
			continue
		}
		to := d.ports[int(op.Call.Peer)]
		if len(d.wire) >= doubleQueue || d.stingy && slices.ContainsFunc(to.arrived, func(m *packet) bool { return m.from == p }) {
			if d.fault == "a refused call counts" {
				p.counts[0]++
			}
			reply.Failed = refusal("fi_send", fabric.ErrAgain)
			break
		} else if d.fault == "a fetch crashes" && strings.Contains(op.Atomic.Name, "fetch") {
			return reply, &Death{Cause: result.Crash, Detail: d.fault}
		}
		d.wire = append(d.wire, &packet{Op: op, from: p, to: to, payload: d.gather(op.Region, op.Local)})
		reply.Number++
	}
	return reply, nil
}

func (p *doublePort) report(op host.Op, e host.Entry) {
	e.Op, e.Context = op.ID, uintptr(op.ID)
	if op.Context != 0 {
		e.Op = op.Context
	}
	if !p.closed {
		p.home.queue = append(p.home.queue, e)
	}
}

var doubleFlags = map[fabric.Kind]uint64{
	fabric.OpSend: fabric.Send | fabric.Msg, fabric.OpTaggedSend: fabric.Send | fabric.Tagged, fabric.OpWrite: fabric.Write | fabric.RMA,
	fabric.OpRead: fabric.Read | fabric.RMA, fabric.OpRecv: fabric.Recv | fabric.Msg, fabric.OpTaggedRecv: fabric.Recv | fabric.Tagged,
}

// finish ends a transmit, once.
func (m *packet) finish(code fabric.Errno) {
	switch {
	case m.done:
		return
	case !injects(m.Op):
		m.from.report(m.Op, host.Entry{Completion: fabric.Completion{Flags: doubleFlags[m.Call.Kind]}, Code: code})
	case code != 0:
		m.from.report(host.Op{}, host.Entry{Code: code})
	}
	m.done = true
	m.from.counts[min(code, 1)]++
}

func (d *double) poll(r host.Poll) (reply host.Reply) {
	p := d.ports[r.Port]
	// A route is held up by its first packet that does not move.
	held := map[[2]int]bool{}
	for _, m := range slices.Clone(d.wire) {
		route := [2]int{m.from.id, m.to.id}
		attended := m.to.home == p.home || m.to.home.Auto && d.fault != "automatic progress is manual"
		blocked := d.blocks && slices.ContainsFunc(m.to.arrived, func(other *packet) bool { return other.from == m.from })
		if !held[route] && (!attended || blocked || d.IntN(3) == 0 && len(d.wire) < 50) {
			held[route] = true
		}
		at := slices.Index(d.wire, m)
		if !held[route] && at >= 0 {
			d.wire = slices.Delete(d.wire, at, at+1)
			d.deliver(m)
		}
	}
	if r.Habit != host.ProgressOnly {
		reply.Entries, p.home.queue, reply.Counts = p.home.queue, nil, p.counts
	}
	return reply
}

func (d *double) deliver(m *packet) {
	switch {
	case m.to.closed:
		if d.severs {
			m.finish(fabric.ErrOther)
		}
	case len(m.Remote) > 0:
		d.access(m)
	default:
		at := slices.IndexFunc(m.to.posted, func(r *receive) bool { return d.matches(r.Op, m) })
		if d.fault == "the newest receive matches" && len(m.to.posted) > 1 && d.matches(m.to.posted[len(m.to.posted)-1].Op, m) {
			at = len(m.to.posted) - 1
		}
		if at >= 0 {
			d.fill(m.to.posted[at], m)
			return
		}
		m.to.arrived = append(m.to.arrived, m)
		if len(m.payload) <= d.eager {
			m.finish(0)
		}
	}
}

func (d *double) sever(a, b *doublePort) {
	d.wire = slices.DeleteFunc(d.wire, func(m *packet) bool {
		lost := d.severs && (m.from == a && m.to == b || m.from == b && m.to == a)
		if lost {
			m.finish(fabric.ErrOther)
		}
		return lost
	})
}

func (d *double) access(m *packet) {
	id, right := int(m.Window.Remote), fabric.RemoteWrite
	if m.Call.Kind == fabric.OpRead && m.Atomic.Name == "" {
		right = fabric.RemoteRead
	}
	window, last := d.regions[id], m.Remote[len(m.Remote)-1]
	if window.key != m.Window.Key || window.access&right == 0 || last.Offset+last.Size > len(window.memory)-2*host.Guard {
		m.finish(fabric.ErrOther)
		d.sever(m.from, m.to)
		return
	}
	old := d.gather(id, m.Remote)
	switch {
	case m.Atomic.Name != "":
		if len(m.Local) < 3 || bytes.Equal(old, m.payload[2*len(old):]) {
			d.scatter(id, m.Remote, m.payload)
		}
		d.scatter(m.Region, m.Local[1:min(2, len(m.Local))], old)
	case right == fabric.RemoteRead:
		d.scatter(m.Region, m.Local, old)
	default:
		d.scatter(id, m.Remote, m.payload)
		if hasData(m.Op) && d.fault != "a write's data is lost" {
			m.to.report(host.Op{}, host.Entry{Completion: fabric.Completion{Flags: fabric.RemoteCQData, Data: m.Call.Data}})
		}
	}
	m.finish(0)
}

func (d *double) matches(r host.Op, m *packet) bool {
	if r.Context != 0 {
		return m.claim == r.Context
	}
	tagged := r.Call.Kind == fabric.OpTaggedRecv
	return m.claim == 0 && tagged == (m.Call.Kind == fabric.OpTaggedSend) && (r.Call.Tag^m.Call.Tag)&^r.Call.Ignore == 0 &&
		(r.Call.Peer == fabric.AnyAddr || int(r.Call.Peer) == m.from.id || d.fault == "a directed receive takes anybody's")
}

func (d *double) receive(p *doublePort, op host.Op) {
	if op.Call.Flags&(fabric.Peek|fabric.Discard) != 0 {
		d.peek(p, op)
		return
	}
	r := &receive{Op: op}
	p.posted = append(p.posted, r)
	for slices.Contains(p.posted, r) {
		at := slices.IndexFunc(p.arrived, func(m *packet) bool { return d.matches(op, m) })
		if at < 0 {
			return
		}
		m := p.arrived[at]
		p.arrived = slices.Delete(p.arrived, at, at+1)
		if d.fault == "a long unexpected message is lost" && len(m.payload) > 4096 {
			m.finish(0)
			return
		}
		d.fill(r, m)
	}
}

func (d *double) peek(p *doublePort, op host.Op) {
	at := slices.IndexFunc(p.arrived, func(m *packet) bool { return d.matches(op, m) })
	if at < 0 {
		p.report(op, host.Entry{Code: fabric.ErrNoMessage})
		return
	}
	m := p.arrived[at]
	p.report(op, host.Entry{Completion: fabric.Completion{Len: uintptr(len(m.payload)), Tag: m.Call.Tag}})
	switch {
	case op.Call.Flags&fabric.Discard != 0:
		p.arrived = slices.Delete(p.arrived, at, at+1)
		m.finish(0)
		m.done = d.fault != "a discarded send completes twice"
		m.finish(0)
	case op.Call.Flags&fabric.Claim != 0:
		m.claim = op.ID
	}
}

func (d *double) fill(r *receive, m *packet) {
	p, room, pool := m.to, slices.Clone(r.Local), r.Call.Flags&fabric.MultiRecv != 0
	if pool {
		room[0] = host.Segment{Offset: room[0].Offset + r.used, Size: room[0].Size - r.used}
	}
	if d.tellsSender && !m.done && !injects(m.Op) && len(m.payload) > len(d.gather(r.Region, room)) {
		m.finish(fabric.ErrOther)
		return
	}
	placed := d.scatter(r.Region, room, m.payload)
	e := host.Entry{Source: fabric.Addr(m.from.id), Completion: fabric.Completion{
		Flags: doubleFlags[r.Call.Kind], Len: uintptr(placed), Tag: m.Call.Tag, Data: m.Call.Data, Buf: uintptr(r.Region)<<32 + uintptr(room[0].Offset),
	}}
	if hasData(m.Op) {
		e.Flags |= fabric.RemoteCQData
	}
	if d.fault == "the tag is the receive's" {
		e.Tag = r.Call.Tag
	}
	if placed < len(m.payload) {
		e.Code, e.Overflow = fabric.ErrTruncated, len(m.payload)-placed
		defer d.sever(m.from, p)
	}
	if d.fault == "olen is 0" {
		e.Overflow = 0
	}
	r.used += (placed + d.alignment - 1) / d.alignment * d.alignment
	if !pool || r.Local[0].Size-r.used < p.threshold {
		p.posted = slices.DeleteFunc(p.posted, func(other *receive) bool { return other == r })
		if pool && d.fault != "a buffer is never released" {
			e.Flags |= fabric.MultiRecv
		}
	}
	p.counts[2+min(e.Code, 1)]++
	p.report(r.Op, e)
	m.finish(0)
}

func (d *double) cancel(p *doublePort, id int) {
	at := slices.IndexFunc(p.posted, func(r *receive) bool { return r.ID == id })
	if at >= 0 {
		p.report(p.posted[at].Op, host.Entry{Code: fabric.ErrCanceled})
		if d.fault != "a cancelled receive stays posted" {
			p.posted = slices.Delete(p.posted, at, at+1)
		}
	}
	at = slices.IndexFunc(d.wire, func(m *packet) bool { return m.ID == id })
	if at >= 0 && d.IntN(2) == 0 {
		d.wire[at].finish(fabric.ErrCanceled)
		d.wire = slices.Delete(d.wire, at, at+1)
	}
}

func (d *double) close(p *doublePort) {
	for _, r := range p.posted {
		if d.fault == "closing cancels aloud" {
			p.report(r.Op, host.Entry{Code: fabric.ErrCanceled})
		}
	}
	p.closed, p.posted = true, nil
	d.wire = slices.DeleteFunc(d.wire, func(m *packet) bool { return m.from == p && d.severs })
}
