package transfer

import (
	"math/bits"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// fewestRemotes is room for all the vectors that a C peer may have in flight.
const fewestRemotes = wire.Tags * wire.ClassicVector

// segmenter cuts the stream into operations, each with as many local and remote
// segments as the workload and the provider allow.
type segmenter struct {
	// remoteRing is a ring of the peer's buffers. The first shrinks as it is used.
	remoteRing  []wire.Buffer
	first, last int
	// granted and offset are the stream offsets that those buffers and operations reach.
	granted, offset int64

	// current is the local buffer in use, and rest what is left of it.
	current *buffer
	rest    []byte

	locals, remotes int
	// largest bounds an operation, and none crosses a multiple of size.
	largest, size, intoSize int64
}

func newSegmenter(info *fabric.Info, w work.Spec) segmenter {
	c := segmenter{
		remoteRing: make([]wire.Buffer, 1<<bits.Len(uint(max(len(classicSizes)*w.Depth, fewestRemotes)))),
		locals:     1, remotes: 1, largest: int64(min(info.MaxMessage, work.MaxSize)), size: w.Size,
	}
	if !w.Modes.Has(work.Contiguous) {
		c.locals = min(max(info.LocalSegments, 1), fabric.MaxSegments)
		c.remotes = min(max(info.RemoteSegments, 1), fabric.MaxSegments)
	}
	return c
}

func (c *segmenter) remote(n int) *wire.Buffer { return &c.remoteRing[n&(len(c.remoteRing)-1)] }

// grant adds the buffers of a vector.
func (c *segmenter) grant(vector wire.Vector) error {
	count := vector.Count()
	if c.last-c.first+count > len(c.remoteRing) {
		return lifecycle.Failf(result.Violation, "the peer advertised more than %d buffers at once", len(c.remoteRing))
	}
	for n := range count {
		buffer := vector.At(n)
		*c.remote(c.last) = buffer
		c.last++
		c.granted += int64(buffer.Len)
	}
	return nil
}

// atBoundary is true between two operations of the workload's size.
func (c *segmenter) atBoundary() bool { return c.intoSize == 0 }

// next is the size of the next operation: zero while either side has no buffer.
func (c *segmenter) next(p *pool, limit int64) int {
	var remote int64
	for n := c.first; n < min(c.last, c.first+c.remotes); n++ {
		remote += int64(c.remote(n).Len)
	}
	local, segments := len(c.rest), c.locals
	if local > 0 {
		segments--
	}
	for n, left := p.head, min(segments, p.free()); left > 0; n, left = p.after(n), left-1 {
		local += len(p.ring[n].data)
	}
	if c.size > 0 {
		limit = min(limit, c.size-c.intoSize)
	}
	return int(min(remote, int64(local), limit, c.largest))
}

// cut gives op the next size bytes of both sides' buffers.
func (c *segmenter) cut(op *fabric.Op, p *pool, size int, counts *counts) (err error) {
	for left := size; left > 0; counts.locals++ {
		if len(c.rest) == 0 {
			c.current, err = p.claim()
			if err != nil {
				return err
			}
			c.rest = c.current.data
		}
		n := min(left, len(c.rest))
		op.AddLocal(c.rest[:n], c.current.mr)
		c.rest, left = c.rest[n:], left-n
	}
	for left := uint64(size); left > 0; counts.remotes++ {
		t := c.remote(c.first)
		n := min(left, t.Len)
		op.AddRemote(t.Addr, int(n), t.Key)
		t.Addr, t.Len, left = t.Addr+n, t.Len-n, left-n
		if t.Len == 0 {
			c.first++
		}
	}
	counts.operations++
	c.offset += int64(size)
	c.intoSize += int64(size)
	if c.intoSize >= c.size {
		c.intoSize = 0
	}
	return nil
}
