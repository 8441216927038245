package runner

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/model"
	"fabt/internal/fabric"
	"fabt/internal/work/program"
)

// endpoint is one on either side, with all that it has read.
type endpoint struct {
	program.Open
	limits host.Limits
	side   Side
	id     int
	name   []byte
	// peers is its address vector.
	peers map[program.EP]fabric.Addr
	// fresh is true from the insertion of a peer until the next completion.
	fresh bool

	mode program.Mode
	log  []model.Completion
	// events are what its event queue has held.
	events []string
	// waiting is true while it sleeps, which it has since a time.
	waiting bool
	since   time.Duration
	// blocked is the longest that fi_cq_sread has taken.
	blocked time.Duration
	counts  [4]uint64

	descriptors, mappings growth
}

var (
	waits   = map[program.Wait]host.Wait{program.Descriptor: host.Descriptor, program.Blocking: host.Blocking}
	formats = map[program.Format]fabric.Format{"context": fabric.FormatContext, "msg": fabric.FormatMsg, "data": fabric.FormatData}
	parts   = map[program.Part]host.Part{"": host.Endpoint, "cq": host.CQ, "av": host.AV}
)

// Limits is what the provider granted an endpoint.
func (r *Runner) Limits(ep program.EP) host.Limits { return r.eps[ep].limits }

func (r *Runner) executeControl(statement program.Statement) bool {
	switch s := statement.(type) {
	case program.Open:
		r.open(s)
	case program.Bind:
		r.must(r.eps[s.EP].side, host.Bind{Port: int(s.EP)})
	case program.Enable:
		e := r.eps[s.EP]
		e.name = r.must(e.side, host.Enable{Port: e.id}).Bytes
		r.attendTo(e)
	case program.Close:
		e := r.eps[s.EP]
		r.try(s.Try, e.side, host.Close{Port: e.id, Part: parts[s.Part]})
		if s.Part == "" {
			r.active = slices.DeleteFunc(r.active, func(other *endpoint) bool { return other == e })
		}
	case program.Insert:
		e := r.eps[s.EP]
		e.peers[s.Peer] = fabric.Addr(r.must(e.side, host.Insert{Port: e.id, Peer: int(s.Peer), Name: r.eps[s.Peer].name}).Number)
		e.fresh = true
	case program.Remove:
		e := r.eps[s.EP]
		r.must(e.side, host.Remove{Port: e.id, Addr: e.peers[s.Peer]})
	case program.GetName:
		r.output(s.Size, r.try(true, r.eps[s.EP].side, host.ReadName{Port: int(s.EP), Size: s.Size, Addr: fabric.AnyAddr}))
	case program.SetName:
		r.try(true, r.eps[s.EP].side, host.SetName{Port: int(s.EP), Name: r.eps[s.Like].name})
	case program.Census:
		r.census(s)
	case program.Valid:
		kind := s.Call.Kind()
		atomic := fabric.Atomic{Name: string(kind.Through(program.FormPlain)), Datatype: s.Datatype.Number(), Operation: s.Operation.Number()}
		r.size = r.try(true, r.eps[s.EP].side, host.AtomicLimit{Port: int(s.EP), Segments: kind.Operands(), Atomic: atomic}).Number
	case program.GetOption:
		reply := r.try(true, r.eps[s.EP].side, host.GetOption{Port: int(s.EP), Option: option(s.Option, 0)})
		r.output(s.Size, reply)
		r.value = binary.LittleEndian.Uint64(append(slices.Clone(reply.Bytes[:s.Size]), make([]byte, program.MaxOptionSize)...))
	case program.SetOption:
		r.try(true, r.eps[s.EP].side, host.SetOption{Port: int(s.EP), Option: option(s.Option, s.Value)})
	case program.GetFlags:
		r.value = r.try(true, r.eps[s.EP].side, host.GetDefaultFlags{Port: int(s.EP), Flags: uint64(s.Flags)}).Number
	case program.SetFlags:
		r.try(true, r.eps[s.EP].side, host.SetDefaultFlags{Port: int(s.EP), Flags: uint64(s.Flags)})
	default:
		return false
	}
	return true
}

func (r *Runner) open(s program.Open) {
	e := &endpoint{Open: s, side: r.side(s.Side), id: int(s.EP), peers: map[program.EP]fabric.Addr{}}
	if s.Beside != 0 {
		e.peers = r.eps[s.Beside].peers
	}
	r.eps[s.EP] = e
	e.limits = r.must(e.side, host.Open{Port: e.id, Spec: host.Spec{
		Caps: uint64(s.Caps), Rich: s.Rich, Ordered: s.Ordered, CQSize: s.CQSize, Peers: s.Peers, Format: formats[s.Format],
		Wait: waits[s.Wait], Selective: s.Selective, DefaultFlags: uint64(s.DefaultFlags), Beside: int(s.Beside), Auto: s.Auto, Counted: s.Counted,
		Described: s.Described, LocalMode: s.LocalMode, QueueSize: s.QueueSize,
	}}).Limits
}

func (r *Runner) attendTo(e *endpoint) {
	if !slices.Contains(r.active, e) {
		r.active = append(r.active, e)
	}
}

// option lays a value out as the little-endian machines do that libfabric runs on.
func option(o program.Option, value uint64) host.Option {
	return host.Option{Name: o.Name, Number: o.Number, Value: binary.LittleEndian.AppendUint64(nil, value)[:o.Size]}
}

// output sets size and spill from a call that was given room for so many bytes.
func (r *Runner) output(room int, reply host.Reply) {
	beyond := reply.Bytes[room:]
	r.size, r.spill = reply.Number, uint64(len(beyond)-bytes.Count(beyond, []byte{program.Blank}))
}
