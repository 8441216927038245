package runner

import (
	"bytes"
	"fmt"

	"fabt/internal/engine/conform/host"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

type buffer struct {
	host.Window
	id    int
	owner *endpoint
}

func (r *Runner) executeMemory(statement program.Statement) bool {
	switch s := statement.(type) {
	case program.Alloc:
		b := &buffer{id: int(s.Buffer), owner: r.eps[s.EP]}
		r.buffers[s.Buffer] = b
		request := host.Allocate{Register: host.Register{Port: b.owner.id, Region: b.id, Access: uint64(s.Access)}, Size: s.Size, Remappable: s.Apart}
		if len(s.Content) > 0 {
			request.Content = program.Render(s.Content, program.Segment{Size: s.Size}, nil)
		}
		b.Window = r.must(b.owner.side, request).Window
	case program.Register:
		b := r.buffers[s.Buffer]
		request := host.Register{Port: b.owner.id, Region: b.id, Access: uint64(s.Access)}
		if s.KeyOf != 0 {
			request.Key = r.buffers[s.KeyOf].Key
		}
		reply := r.try(s.Try, b.owner.side, request)
		if reply.Failed == nil {
			b.Window = reply.Window
		}
	case program.Deregister:
		r.must(r.buffers[s.Buffer].owner.side, host.Deregister{Region: int(s.Buffer)})
	case program.Remap:
		r.must(r.buffers[s.Buffer].owner.side, host.Remap{Region: int(s.Buffer)})
	case program.Store:
		b := r.buffers[s.Buffer]
		for _, p := range s.Content {
			r.must(b.owner.side, host.Store{Region: b.id, Offset: p.Offset, Content: program.Render([]program.Piece{p}, p.Span(), nil)})
		}
	case program.Verify:
		r.verify(s)
	default:
		return false
	}
	return true
}

// HasRawKey is true if only the provider can make a key for the buffer.
func (r *Runner) HasRawKey(b program.Buffer) bool { return r.buffers[b].RawKey != "" }

// load returns a buffer with its guards. The bytes last until the next request.
func (r *Runner) load(b *buffer) []byte { return r.must(b.owner.side, host.Load{Region: b.id}).Bytes }

func (r *Runner) verify(s program.Verify) {
	var expected, observed string
	matches := func() bool {
		expected, observed = difference(s.Content, r.load(r.buffers[s.Buffer]))
		return expected == ""
	}
	switch {
	case s.Not:
		if matches() {
			r.fail(result.Violation, s.Want, "other bytes that were sent")
		}
	case s.Eventually && s.Want != "":
		r.await(s.Want, matches)
	case s.Eventually && !r.within(matches), !s.Eventually && !matches():
		r.fail(result.Corrupt, expected, observed)
	}
}

// difference describes the first bytes that are not the content, if any.
func difference(content []program.Piece, actual []byte) (expected, observed string) {
	right := program.Render(content, program.Segment{Offset: -program.Guard, Size: len(actual)}, actual)
	if bytes.Equal(actual, right) {
		return "", ""
	}
	at := 0
	for actual[at] == right[at] {
		at++
	}
	end := min(at+8, len(actual))
	expected = fmt.Sprintf("bytes %x at offset %d of a region of %d (%x is untouched memory)",
		right[at:end], at-program.Guard, len(actual)-2*program.Guard, program.Blank)
	return expected, fmt.Sprintf("%x", actual[at:end])
}
