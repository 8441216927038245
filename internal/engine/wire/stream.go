package wire

import (
	"math"
	"time"

	"fabt/internal/work"
)

// Mark is what a vector or progress message says besides its buffers or bytes.
// A C peer knows only End and More.
type Mark uint32

// The marks.
const (
	// End is a side's last message. The side with the data says it first.
	End Mark = iota
	More
	// Alive comes from a side that has had nothing else to say for a while.
	Alive
	// Stop asks the side with the data to end the stream early.
	Stop
	// Stopped replaces End when a cancellation ended the stream.
	Stopped
	// Abort is the last message of a side that has failed.
	Abort
)

// Sizes of vector and progress messages.
const (
	// ClassicVector is the most buffers in a vector to or from a C peer.
	ClassicVector = 12
	// ExtendedVector keeps a vector within 4 KiB.
	ExtendedVector = 168
	MaxVectorSize  = vectorHeader + ExtendedVector*bufferSize
	// MaxProgressSize is that of a message with round trips.
	MaxProgressSize = progressSize + 32

	vectorHeader = 8
	bufferSize   = 24
	progressSize = 16
)

// Buffer is a piece of memory that the peer may write or read once.
type Buffer struct{ Addr, Len, Key uint64 }

// Vector is a vector message in place. It advertises buffers, or has a mark.
type Vector []byte

// NewVector starts an empty vector in b, whose capacity must hold all of it.
// Adding a buffer turns End into More.
func NewVector(b []byte, mark Mark) Vector {
	le.PutUint64(b, uint64(mark)<<32)
	return b[:vectorHeader]
}

// Add appends a buffer.
func (v Vector) Add(buffer Buffer) Vector {
	end := len(v)
	v = v[:end+bufferSize]
	entry := v[end:][:bufferSize]
	le.PutUint64(entry, buffer.Addr)
	le.PutUint64(entry[8:], buffer.Len)
	le.PutUint64(entry[16:], buffer.Key)
	le.PutUint32(v, le.Uint32(v)+1)
	return v
}

// Count is the number of buffers.
func (v Vector) Count() int { return int(le.Uint32(v)) }

// At returns buffer n.
func (v Vector) At(n int) Buffer {
	entry := v[vectorHeader+n*bufferSize:][:bufferSize]
	return Buffer{Addr: le.Uint64(entry), Len: le.Uint64(entry[8:]), Key: le.Uint64(entry[16:])}
}

// DecodeVector validates a vector message.
func DecodeVector(b []byte, extended bool) (Vector, Mark, error) {
	if len(b) < vectorHeader {
		return nil, 0, malformed("vector", "only %d bytes", len(b))
	}
	v, most, mark := Vector(b), ClassicVector, End
	if extended {
		most, mark = ExtendedVector, Mark(le.Uint32(b[4:]))
	}
	count := v.Count()
	switch {
	case count > most:
		return nil, 0, malformed("vector", "%d buffers, but the most is %d", count, most)
	case len(b) != vectorHeader+count*bufferSize:
		return nil, 0, malformed("vector", "%d bytes for %d buffers", len(b), count)
	case mark > Abort || mark == More || (mark != End && count > 0):
		return nil, 0, malformed("vector", "mark %d with %d buffers", mark, count)
	}
	for n := range count {
		if buffer := v.At(n); buffer.Len == 0 || buffer.Len > work.MaxSize || buffer.Addr > math.MaxUint64-buffer.Len {
			return nil, 0, malformed("vector", "a buffer of %d bytes at %#x", buffer.Len, buffer.Addr)
		}
		mark = More
	}
	return v, mark, nil
}

// RoundTrips sums up the latencies of a session.
type RoundTrips struct {
	Count          int64
	P50, P99, P999 time.Duration
}

// Progress reports the bytes written or read since the last report.
type Progress struct {
	Bytes int64
	Mark  Mark
	// RoundTrips comes with the last report of a latency workload.
	RoundTrips RoundTrips
}

// Encode writes the message to the start of b and returns that part.
func (m Progress) Encode(b []byte) []byte {
	le.PutUint64(b, uint64(m.Bytes))
	le.PutUint64(b[8:], uint64(m.Mark))
	if m.RoundTrips.Count == 0 {
		return b[:progressSize]
	}
	le.PutUint64(b[16:], uint64(m.RoundTrips.Count))
	le.PutUint64(b[24:], uint64(m.RoundTrips.P50))
	le.PutUint64(b[32:], uint64(m.RoundTrips.P99))
	le.PutUint64(b[40:], uint64(m.RoundTrips.P999))
	return b[:MaxProgressSize]
}

// DecodeProgress reads and validates a progress message.
func DecodeProgress(b []byte, extended bool) (Progress, error) {
	if len(b) != progressSize && (len(b) != MaxProgressSize || !extended) {
		return Progress{}, malformed("progress", "%d bytes, not %d", len(b), progressSize)
	}
	bytes, mark := le.Uint64(b), le.Uint64(b[8:])
	if !extended {
		mark = min(mark, uint64(More))
	}
	if bytes > math.MaxInt64 || mark > uint64(Abort) {
		return Progress{}, malformed("progress", "%d bytes with mark %d", bytes, mark)
	}
	m := Progress{Bytes: int64(bytes), Mark: Mark(mark)}
	if len(b) == MaxProgressSize {
		at := func(offset int) time.Duration { return time.Duration(le.Uint64(b[offset:])) }
		m.RoundTrips = RoundTrips{Count: int64(le.Uint64(b[16:])), P50: at(24), P99: at(32), P999: at(40)}
		if r := m.RoundTrips; r.Count <= 0 || r.P50 < 0 || r.P99 < r.P50 || r.P999 < r.P99 {
			return Progress{}, malformed("progress", "impossible round trips %v", r)
		}
	}
	return m, nil
}
