package service

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

const guardSize = 64

// The sides' guards differ, or an overrun would copy one onto its like.
var (
	serverGuard = bytes.Repeat([]byte{0x5a}, guardSize)
	clientGuard = bytes.Repeat([]byte{0xa5}, guardSize)
)

// buffer is a part of a block, between guard bytes.
type buffer struct {
	data, before, after, guard []byte
}

// overwritten names the side whose guard has changed, if one has.
func (b *buffer) overwritten() string {
	if !bytes.Equal(b.before, b.guard) {
		return "before"
	} else if !bytes.Equal(b.after, b.guard) {
		return "after"
	}
	return ""
}

func (b *buffer) checkGuards(h *header) error {
	if side := b.overwritten(); side != "" {
		return lifecycle.Failf(result.Corrupt, "%s: the guard bytes %s its buffer were overwritten", h.name(), side)
	}
	return nil
}

// block is registered memory, cut into buffers, with the operations that use it.
type block struct {
	buffers []buffer
	ops     fabric.Ops
	mr      fabric.MR
	memory  *fabric.Memory
}

func padded(size int) int { return (size+guardSize-1)/guardSize*guardSize + 2*guardSize }

// port is an endpoint with all the memory that it may touch until it closes.
type port struct {
	*fabric.Port
	info   *fabric.Info
	guard  []byte
	blocks []*block
}

// newBlock makes count sets of buffers of the sizes, and two operations for each set.
func (p *port) newBlock(count int, sizes []int, access uint64) (b *block, err error) {
	total := 0
	for _, size := range sizes {
		total += count * padded(size)
	}
	b = &block{}
	p.blocks = append(p.blocks, b)
	if b.ops, err = fabric.AllocOps(2 * count); err != nil {
		return nil, lifecycle.SetupFailure(err)
	}
	if b.memory, err = fabric.Alloc(total); err != nil {
		return nil, lifecycle.SetupFailure(err)
	}
	rest := b.memory.Bytes
	for _, size := range slices.Repeat(sizes, count) {
		cut := buffer{before: rest[:guardSize], data: rest[guardSize:][:size:size], after: rest[guardSize+size:][:guardSize], guard: p.guard}
		clear(cut.data) // makes it resident now, so that it counts towards its own peer
		copy(cut.before, p.guard)
		copy(cut.after, p.guard)
		b.buffers, rest = append(b.buffers, cut), rest[padded(size):]
	}
	b.mr, err = p.Register(b.memory.Bytes, access)
	return b, lifecycle.SetupFailure(err)
}

// close leaves the memory alone if the provider may still touch it.
func (p *port) close() error {
	var closers []io.Closer
	for _, b := range p.blocks {
		closers = append(closers, &b.mr)
	}
	if p.info.MRMode&fabric.MREndpoint != 0 {
		closers = append(closers, p.Port)
	} else {
		closers = slices.Insert(closers, 0, io.Closer(p.Port))
	}
	for _, c := range closers {
		if err := c.Close(); err != nil {
			return lifecycle.Failf(result.Leak, "%w", err)
		}
	}
	var errs []error
	for _, b := range p.blocks {
		for _, m := range []*fabric.Memory{b.memory, b.ops.Memory} {
			if m != nil {
				errs = append(errs, m.Close())
			}
		}
	}
	return errors.Join(errs...)
}

func closeDomain(d *fabric.Domain) error {
	plantLeak()
	if err := d.Close(); err != nil {
		return lifecycle.Failf(result.Leak, "%w", err)
	}
	return nil
}
