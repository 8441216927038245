package transfer

import (
	"slices"

	"fabt/internal/work"
)

var classicSizes = [...]int{23, 29, 31, 37}

const (
	classicCycle = 23 + 29 + 31 + 37
	cacheLine    = 64
	guardSize    = 16
	// Pieces of an operation this large are cut on cache lines.
	alignedSize = 4096
)

// layout is one side's window: depth repeats of a cycle of buffer sizes.
type layout struct {
	cycle []int
	depth int
}

// newLayout cuts each operation into at most the given number of buffers, in the
// classic proportions. The initiator's cuts differ from the target's, so that
// local and remote segments do not line up.
func newLayout(w work.Spec, segments int, initiator bool) layout {
	shares := classicSizes[:]
	if initiator && !w.Modes.Has(work.Contiguous) {
		shares = slices.Concat(shares[1:], shares[:1])
	}
	if w.Size == 0 {
		return layout{shares, w.Depth}
	}
	if w.Modes.Has(work.Contiguous) {
		segments = 1
	}
	size := int(w.Size)
	pieces := min(segments, len(shares), size)
	cycle, left := make([]int, pieces), size
	for n := range pieces - 1 {
		cycle[n] = max(size*shares[n]/classicCycle, 1)
		if size >= alignedSize {
			cycle[n] &^= cacheLine - 1
		}
		left -= cycle[n]
	}
	cycle[pieces-1] = left
	return layout{cycle, w.Depth}
}

// window is the payload that all buffers of a workload hold.
func window(w work.Spec) int64 {
	if w.Size == 0 {
		return classicCycle * int64(w.Depth)
	}
	return w.Size * int64(w.Depth)
}

// footprint is the most payload that one side of a stream holds.
func footprint(w work.Spec) int64 {
	if w.Latency && w.Op.IsMessage() {
		return 2 * pingPongDepth * w.Size
	}
	return window(w)
}

// place calls at with each buffer's offset and size, and returns the memory that
// they need. A guard lies on both sides of each. Small buffers are packed, which
// gives them every alignment.
func (l layout) place(at func(offset, size int)) int {
	offset := 0
	for range l.depth {
		for _, size := range l.cycle {
			offset += guardSize
			if size >= alignedSize/8 {
				offset = (offset + cacheLine - 1) &^ (cacheLine - 1)
			}
			at(offset, size)
			offset += size + guardSize
		}
	}
	return offset
}
