package host

import (
	"fmt"

	"fabt/internal/fabric"
	"fabt/internal/work/program"
)

// Guard is the number of Blank bytes on each side of a region. They are mapped
// but not registered.
const Guard = program.Guard

type region struct {
	port   *port
	memory *fabric.Memory
	mr     fabric.MR
}

func (r *region) inside() []byte { return r.memory.Bytes[Guard : len(r.memory.Bytes)-Guard] }

func (r *region) fill(content []byte) {
	all := r.memory.Bytes
	for n := copy(all, []byte{Blank}); n < len(all); n *= 2 {
		copy(all[n:], all[:n])
	}
	copy(r.inside(), content)
}

// Window is how others name a region.
type Window struct {
	// Local is its address in completions, and Remote in a peer's RMA.
	Local       uintptr
	Remote, Key uint64
	// RawKey, with RawBase, stands in for Key under FI_MR_RAW.
	RawKey  string
	RawBase uint64
}

// Allocate maps a region that starts with Content, then does as Register.
type Allocate struct {
	Register Register
	Size     int
	Content  []byte
	// Remappable allows Remap.
	Remappable bool
}

func (r Allocate) String() string { return r.Register.String() }

func (r Allocate) serve(h *Host, reply *Reply) error {
	alloc := fabric.Alloc
	if r.Remappable {
		alloc = fabric.AllocApart
	}
	memory, err := alloc(max(r.Size, 1) + 2*Guard)
	if err != nil {
		return err
	}
	h.owned = append(h.owned, memory)
	h.regions[r.Register.Region] = &region{memory: memory}
	h.regions[r.Register.Region].fill(r.Content)
	return r.Register.serve(h, reply)
}

// Register registers a region, and sets Window. One for local use is left to
// the provider and its cache, unless FI_MR_LOCAL or the port's spec forbids that.
type Register struct {
	Port, Region int
	Access       uint64
	// Key is the requested key; zero takes a fresh one.
	Key uint64
}

func (r Register) String() string {
	return fmt.Sprintf("fi_mr_reg(buf%d, %s)", r.Region, FlagNames(r.Access))
}

func (r Register) serve(h *Host, reply *Reply) (err error) {
	p, region := h.ports[r.Port], h.regions[r.Region]
	region.port = p
	remote := r.Access&(fabric.RemoteRead|fabric.RemoteWrite) != 0
	switch {
	case r.Key != 0:
		region.mr, err = p.endpoint.RegisterAs(region.inside(), r.Access, r.Key)
	case remote, p.spec.Described, p.domain.Info.MRMode&fabric.MRLocal != 0:
		region.mr, err = p.endpoint.Register(region.inside(), r.Access)
	}
	reply.Window = Window{Local: region.memory.Address() + Guard, Remote: region.mr.RemoteAddress(region.inside()), Key: region.mr.Key}
	if err != nil || !remote {
		return err
	}
	return region.describe(&reply.Window)
}

// Deregister closes a region's registration. Its memory stays.
type Deregister struct{ Region int }

func (r Deregister) String() string { return fmt.Sprintf("fi_close(mr of buf%d)", r.Region) }

func (r Deregister) serve(h *Host, _ *Reply) error { return h.regions[r.Region].mr.Close() }

// Remap gives a deregistered region fresh, blank pages at the same address.
type Remap struct{ Region int }

func (r Remap) String() string {
	return fmt.Sprintf("munmap(buf%d), and mmap at the same address", r.Region)
}

func (r Remap) serve(h *Host, _ *Reply) error {
	region := h.regions[r.Region]
	if err := region.memory.Remap(); err != nil {
		return err
	}
	region.fill(nil)
	return nil
}

// Store overwrites part of a region.
type Store struct {
	Region, Offset int
	Content        []byte
}

func (r Store) serve(h *Host, _ *Reply) error {
	copy(h.regions[r.Region].inside()[r.Offset:], r.Content)
	return nil
}

// Load sets Bytes to a region with its guards. They last until the next request.
type Load struct{ Region int }

func (r Load) serve(h *Host, reply *Reply) error {
	reply.Bytes = h.regions[r.Region].memory.Bytes
	return nil
}
