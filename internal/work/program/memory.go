package program

import "bytes"

// Blank fills memory that nothing has written to.
const Blank = 0xee

// Segment is part of a buffer.
type Segment struct{ Offset, Size int }

// End is the offset after the segment.
func (s Segment) End() int { return s.Offset + s.Size }

// Length adds up the segments' sizes.
func Length(segments []Segment) (n int) {
	for _, s := range segments {
		n += s.Size
	}
	return n
}

func shift(segments []Segment, by int) []Segment {
	var moved []Segment
	for _, s := range segments {
		moved = append(moved, Segment{s.Offset + by, s.Size})
	}
	return moved
}

// Seed chooses a pattern of bytes.
type Seed int

// The seeds that are no pattern: Blank bytes, and bytes that may be anything.
const (
	Untouched Seed = 0
	Any       Seed = -1
)

// fill writes the pattern, from an index on.
func (s Seed) fill(part []byte, from int) {
	if s <= Untouched {
		copy(part, bytes.Repeat([]byte{Blank}, len(part)))
		return
	}
	const step = 2654435761
	x := uint32(from)*step + uint32(s)*0x7feb352d
	for i := range part {
		x += step
		part[i] = byte((x ^ x>>15) * 0x85ebca6b >> 24)
	}
}

// Piece says what a segment holds: a pattern, from its byte From on. In a list, a later piece covers an earlier one.
type Piece struct {
	Segment
	Seed Seed
	From int
	// Times repeats it end to end, each time from one byte further into the pattern.
	Times int
	// Bytes, if set, stands in for the seed's pattern.
	Bytes string
}

// Exactly is a piece with the given bytes.
func Exactly(offset int, b []byte) Piece {
	return Piece{Segment: Segment{offset, len(b)}, Bytes: string(b)}
}

// Span is all that the piece covers.
func (p Piece) Span() Segment { return Segment{p.Offset, p.Size * max(p.Times, 1)} }

func (p Piece) nth(i int) Piece {
	return Piece{Segment: Segment{p.Offset + i*p.Size, p.Size}, Seed: p.Seed, From: p.From + i, Bytes: p.Bytes}
}

// Fill gives the segments one pattern, which runs on from each to the next.
func Fill(seed Seed, segments ...Segment) (pieces []Piece) {
	from := 0
	for _, s := range segments {
		if s.Size > 0 {
			pieces = append(pieces, Piece{Segment: s, Seed: seed, From: from})
		}
		if seed > Untouched {
			from += s.Size
		}
	}
	return pieces
}

// Gather returns what the segments of some content hold, as if they lay end to end.
func Gather(content []Piece, segments []Segment) (payload []Piece) {
	at := 0
	for _, s := range segments {
		moved := move(content, s, at)
		if len(moved) == 0 || moved[0].Size < s.Size {
			payload = append(payload, Piece{Segment: Segment{at, s.Size}})
		}
		payload = append(payload, moved...)
		at += s.Size
	}
	return payload
}

// Scatter lays a payload into the segments, as far as it fits.
func Scatter(payload []Piece, segments []Segment) (pieces []Piece) {
	at := 0
	for _, s := range segments {
		pieces = append(pieces, move(payload, Segment{at, s.Size}, s.Offset)...)
		at += s.Size
	}
	return pieces
}

// move cuts a segment out of some content, and puts it at another offset.
func move(content []Piece, s Segment, to int) (moved []Piece) {
	for _, whole := range content {
		for i := range max(whole.Times, 1) {
			p := whole.nth(i)
			start, end := max(p.Offset, s.Offset), min(p.End(), s.End())
			if start < end {
				moved = append(moved, Piece{Segment: Segment{start - s.Offset + to, end - start}, Seed: p.Seed, From: p.From + start - p.Offset, Bytes: p.Bytes})
			}
		}
	}
	return moved
}

// Render returns the bytes of a segment with the content. Those that may be anything are taken from actual, if given.
func Render(content []Piece, s Segment, actual []byte) []byte {
	memory := bytes.Repeat([]byte{Blank}, s.Size)
	for _, p := range move(content, s, 0) {
		part := memory[p.Offset:p.End()]
		if p.Seed == Any && actual != nil {
			copy(part, actual[p.Offset:])
			continue
		} else if p.Bytes != "" {
			copy(part, p.Bytes[p.From:])
			continue
		}
		p.Seed.fill(part, p.From)
	}
	return memory
}
