package transfer

import (
	"errors"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/pattern"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// The two sides' guards differ in every byte, or an overrun could copy one onto the other.
var (
	sourceGuard = [guardSize]byte([]byte("<source's guard>"))
	sinkGuard   = [guardSize]byte([]byte("[ THE SINK'S ~ ]"))
)

// buffer is one segment of payload.
type buffer struct {
	data          []byte
	before, after *[guardSize]byte
	// mr is the pool's registration, or with reregistration the buffer's own.
	mr *fabric.MR
}

// pool is a ring of buffers that carry consecutive parts of the stream. A source
// fills each as it claims it, and a sink verifies each as it releases it.
type pool struct {
	ring []buffer
	// head is the next buffer to claim and tail the oldest of those in use.
	head, tail, used int
	// cycle is the number of buffers after which their sizes repeat.
	cycle int
	// claimed and released are the stream offsets of head and tail.
	claimed, released int64

	stream                   pattern.Stream
	guard                    [guardSize]byte
	fill, verify, reregister bool
	// fillOnce stands in for fill where nothing is verified.
	fillOnce      bool
	access        uint64
	registrations int64

	endpoint *fabric.Endpoint
	memory   *fabric.Memory
	mrs      []fabric.MR
	plant    *plant
}

// open lays the buffers out and, unless each use does so, registers them.
func (p *pool) open(l layout) (err error) {
	p.memory, err = fabric.Alloc(l.place(func(int, int) {}))
	if err != nil {
		return err
	}
	all := p.memory.Bytes
	p.cycle = len(l.cycle)
	p.ring = make([]buffer, 0, l.depth*len(l.cycle))
	p.mrs = make([]fabric.MR, 1)
	if p.reregister {
		p.mrs = make([]fabric.MR, cap(p.ring))
	}
	l.place(func(offset, size int) {
		b := buffer{
			data:   all[offset : offset+size],
			before: (*[guardSize]byte)(all[offset-guardSize:]),
			after:  (*[guardSize]byte)(all[offset+size:]),
			mr:     &p.mrs[len(p.ring)%len(p.mrs)],
		}
		*b.before, *b.after = p.guard, p.guard
		if p.fillOnce {
			// Untouched pages would all read as one cached page of zeros.
			p.stream.Fill(b.data, 0)
		}
		p.ring = append(p.ring, b)
	})
	if p.reregister {
		return nil
	}
	return p.register(&p.mrs[0], all)
}

func (p *pool) register(mr *fabric.MR, b []byte) (err error) {
	p.registrations++
	*mr, err = p.endpoint.Register(b, p.access)
	return err
}

func (p *pool) free() int { return len(p.ring) - p.used }

// after returns the index that follows n in the ring.
func (p *pool) after(n int) int {
	n++
	if n == len(p.ring) {
		return 0
	}
	return n
}

// claim readies the next buffer for the next part of the stream.
func (p *pool) claim() (*buffer, error) {
	b := &p.ring[p.head]
	if p.fill && !p.plant.fill(p, b) {
		p.stream.Fill(b.data, p.claimed)
	}
	p.head, p.used, p.claimed = p.after(p.head), p.used+1, p.claimed+int64(len(b.data))
	if p.reregister {
		return b, p.register(b.mr, b.data)
	}
	return b, nil
}

// release takes back the buffers that end at or before offset.
func (p *pool) release(offset int64) error {
	for p.used > 0 && p.released+int64(len(p.ring[p.tail].data)) <= offset {
		if err := p.releaseOne(len(p.ring[p.tail].data)); err != nil {
			return err
		}
	}
	return nil
}

// finish takes back a stream of the given length, whose last buffer may be partly
// filled, and checks every guard once more.
func (p *pool) finish(length int64) error {
	if err := p.release(length); err != nil {
		return err
	}
	if p.released < length {
		if err := p.releaseOne(int(length - p.released)); err != nil {
			return err
		}
	}
	for n := range p.ring {
		if b := &p.ring[n]; !p.guarded(b) {
			return p.guardFailure(b, length)
		}
	}
	return nil
}

func (p *pool) releaseOne(size int) error {
	b := &p.ring[p.tail]
	if p.reregister {
		if err := b.mr.Close(); err != nil {
			return lifecycle.Failf(result.Leak, "%w", err)
		}
	}
	if p.fill {
		// A provider that still reads the buffer after its completion now sends wrong data.
		b.data[size-1] ^= 0xff
	}
	if p.verify {
		if !p.stream.Matches(b.data[:size], p.released) {
			return p.mismatch(b.data[:size])
		} else if !p.guarded(b) {
			return p.guardFailure(b, p.released)
		}
	}
	p.tail, p.used, p.released = p.after(p.tail), p.used-1, p.released+int64(size)
	return nil
}

func (p *pool) mismatch(data []byte) error {
	m, found := p.stream.Locate(data, p.released)
	if !found {
		return lifecycle.Failf(result.Corrupt, "the %d bytes at offset %d arrived after their completion", len(data), p.released)
	}
	return lifecycle.Failf(result.Corrupt, "wrong data at offset %d: expected % x, actual % x", m.Offset, m.Expected, m.Actual)
}

func (p *pool) guarded(b *buffer) bool { return *b.before == p.guard && *b.after == p.guard }

func (p *pool) guardFailure(b *buffer, offset int64) error {
	side, actual := "after", b.after
	if *b.before != p.guard {
		side, actual = "before", b.before
	}
	return lifecycle.Failf(result.Corrupt, "guard bytes %s a %d-byte buffer overwritten by offset %d: expected % x, actual % x",
		side, len(b.data), offset, p.guard[:], actual[:])
}

func (p *pool) deregister() (err error) {
	for n := range p.mrs {
		err = errors.Join(err, p.mrs[n].Close())
	}
	return err
}
