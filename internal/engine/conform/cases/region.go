package cases

import "fabt/internal/work/program"

// region is a buffer on either side, with what the script expects it to hold.
type region struct {
	port    *port
	id      program.Buffer
	access  program.Flags
	content []program.Piece
}

// allocate makes a region that is blank but for content.
func (p *port) allocate(size int, access program.Flags, content ...program.Piece) *region {
	p.t.lastBuffer++
	r := &region{port: p, id: p.t.lastBuffer, access: access, content: content}
	p.t.do(program.Alloc{Buffer: r.id, EP: p.id, Size: size, Access: access, Content: content, Apart: p.t.remaps})
	return r
}

func (r *region) register()   { r.port.t.do(program.Register{Buffer: r.id, Access: r.access}) }
func (r *region) deregister() { r.port.t.do(program.Deregister{Buffer: r.id}) }

func (r *region) store(seed program.Seed, segments ...program.Segment) {
	content := program.Fill(seed, segments...)
	r.content = append(r.content, content...)
	r.port.t.do(program.Store{Buffer: r.id, Content: content})
}

// mayHoldAnything lets a provider leave whatever it likes in the segments.
func (r *region) mayHoldAnything(segments ...program.Segment) {
	r.content = append(r.content, program.Fill(program.Any, segments...)...)
}

// landed is a payload in the segments, as far as it fits. What it leaves of them may hold anything.
func landed(seed program.Seed, size int, segments ...program.Segment) []program.Piece {
	return program.Scatter([]program.Piece{
		{Segment: program.Segment{Size: size}, Seed: seed},
		{Segment: program.Segment{Offset: size, Size: program.Length(segments)}, Seed: program.Any},
	}, segments)
}

// verify compares the region and its guards with what it should hold.
func (r *region) verify() { r.port.t.do(program.Verify{Buffer: r.id, Content: r.content}) }

// layout cuts size bytes into count segments of unequal sizes, at odd offsets
// and with gaps between them. With hollow, every other segment is empty.
func layout(size, count int, hollow bool) (segments []program.Segment, span int) {
	count = max(count, 1)
	for i := range count {
		n := size
		if left := count - i; left > 1 {
			n = max(0, min(size-left+1, size/left+1+i%3))
			if hollow && i%2 == 0 {
				n = 0
			}
		}
		offset := (span + 1 + 2*i) | 1
		segments = append(segments, program.Segment{Offset: offset, Size: n})
		size, span = size-n, offset+n
	}
	return segments, span
}
