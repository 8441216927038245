package conform

import (
	"bytes"
	"fmt"

	"fabt/internal/engine/conform/host"
	"fabt/internal/result"
)

// region is memory on either side, with a model of what it should hold.
type region struct {
	host.Window
	port   *port
	id     int
	access uint64
	// model includes the guards.
	model []byte
	// loose is where a provider may leave anything.
	loose []host.Segment
}

// allocate makes a region that starts with content, and is blank after it.
func (p *port) allocate(size int, access uint64, content []byte) *region {
	r := &region{port: p, id: p.t.nextID(), access: access}
	r.model = bytes.Repeat([]byte{host.Blank}, max(size, 1)+2*host.Guard)
	copy(r.model[host.Guard:], content)
	r.Window = p.must(host.Allocate{Register: r.registration(0), Size: size, Content: content, Remappable: p.t.remaps}).Window
	return r
}

func (r *region) registration(key uint64) host.Register {
	return host.Register{Port: r.port.id, Region: r.id, Access: r.access, Key: key}
}

func (r *region) deregister() { r.port.must(host.Deregister{Region: r.id}) }

func (r *region) store(offset int, content []byte) {
	copy(r.model[host.Guard+offset:], content)
	r.port.must(host.Store{Region: r.id, Offset: offset, Content: content})
}

// receives notes that payload should arrive in the segments, as far as it fits.
func (r *region) receives(payload []byte, segments ...host.Segment) {
	r.loose = append(r.loose, scatter(r.model[host.Guard:], payload, segments)...)
}

// scatter copies payload into the segments, and returns what it leaves of them.
func scatter(memory, payload []byte, segments []host.Segment) (left []host.Segment) {
	for _, s := range segments {
		n := copy(memory[s.Offset:s.Offset+s.Size], payload)
		payload = payload[n:]
		if n < s.Size {
			left = append(left, host.Segment{Offset: s.Offset + n, Size: s.Size - n})
		}
	}
	return left
}

// difference describes the first bytes that are not as in the model, if any.
func (r *region) difference() (expected, observed string) {
	actual := r.port.must(host.Load{Region: r.id}).Bytes
	for _, s := range r.loose {
		copy(r.model[host.Guard+s.Offset:][:s.Size], actual[host.Guard+s.Offset:])
	}
	if bytes.Equal(actual, r.model) {
		return "", ""
	}
	at := 0
	for actual[at] == r.model[at] {
		at++
	}
	end := min(at+8, len(actual))
	expected = fmt.Sprintf("bytes %x at offset %d of a region of %d (%x is untouched memory)",
		r.model[at:end], at-host.Guard, len(actual)-2*host.Guard, host.Blank)
	return expected, fmt.Sprintf("%x", actual[at:end])
}

// holds reports whether a segment starts with payload.
func (r *region) holds(payload []byte, s host.Segment) bool {
	return bytes.HasPrefix(r.port.must(host.Load{Region: r.id}).Bytes[host.Guard+s.Offset:], payload)
}

func (r *region) matches() bool {
	expected, _ := r.difference()
	return expected == ""
}

// verify compares the region and its guards with the model.
func (r *region) verify() {
	expected, observed := r.difference()
	if expected != "" {
		r.port.t.fail(result.Corrupt, expected, observed)
	}
}

// layout cuts size bytes into count segments of unequal sizes, at odd offsets
// and with gaps between them. With hollow, every other segment is empty.
func layout(size, count int, hollow bool) (segments []host.Segment, span int) {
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
		segments = append(segments, host.Segment{Offset: offset, Size: n})
		size, span = size-n, offset+n
	}
	return segments, span
}
