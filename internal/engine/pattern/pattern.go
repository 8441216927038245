// Package pattern owns the payload: it fills and verifies any range of a stream.
//
// Word i of a keyed stream is x ^ x>>32, little-endian, where x = key + i*step
// and step is odd. So no two words of a stream are equal, and the next one costs
// an add, a shift and an xor, which vector units do at the speed of memory.
package pattern

import (
	"bytes"
	"encoding/binary"
	"strings"
)

const (
	step = 0x9e3779b97f4a7c15
	text = "If this message was received in error then please print it out and shred it."
)

var (
	le = binary.LittleEndian
	// twice holds every rotation of the text.
	twice = []byte(strings.Repeat(text, 2))
)

// Stream is an endless sequence of bytes.
type Stream struct {
	key     uint64
	classic bool
}

// Classic is the repeating text that the C programs move.
func Classic() Stream { return Stream{classic: true} }

// Keyed is the stream of one session of one run.
func Keyed(seed uint64, session int) Stream {
	return Stream{key: mix(mix(seed+step) + uint64(session))}
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func word(x uint64) uint64 { return x ^ x>>32 }

// state is x for the word that holds offset.
func (s Stream) state(offset int64) uint64 { return s.key + uint64(offset)/8*step }

// at returns the eight bytes from offset, which need not be aligned.
func (s Stream) at(offset int64) uint64 {
	x, shift := s.state(offset), uint(offset)%8*8
	return word(x)>>shift | word(x+step)<<(64-shift)
}

// Fill writes the bytes from offset on into b.
func (s Stream) Fill(b []byte, offset int64) {
	switch {
	case s.classic:
		for rotated := rotation(offset); len(b) > 0; {
			b = b[copy(b, rotated):]
		}
	case (offset|int64(len(b)))&7 == 0:
		fillWords(b, s.state(offset))
	case len(b) < 8:
		w := s.at(offset)
		for n := range b {
			b[n] = byte(w >> (8 * n))
		}
	default:
		// The two ends overlap the whole words between them.
		head, last := -offset&7, len(b)-8
		le.PutUint64(b, s.at(offset))
		fillWords(b[head:], s.state(offset+head))
		le.PutUint64(b[last:], s.at(offset+int64(last)))
	}
}

// Matches reports whether b holds the bytes from offset on.
func (s Stream) Matches(b []byte, offset int64) bool {
	switch {
	case s.classic:
		for rotated := rotation(offset); len(b) > 0; {
			n := min(len(b), len(rotated))
			if !bytes.Equal(b[:n], rotated[:n]) {
				return false
			}
			b = b[n:]
		}
		return true
	case (offset|int64(len(b)))&7 == 0:
		return matchWords(b, s.state(offset))
	case len(b) < 8:
		var want [8]byte
		le.PutUint64(want[:], s.at(offset))
		return bytes.Equal(b, want[:len(b)])
	}
	head, last := -offset&7, len(b)-8
	return le.Uint64(b) == s.at(offset) &&
		le.Uint64(b[last:]) == s.at(offset+int64(last)) &&
		matchWords(b[head:], s.state(offset+head))
}

func rotation(offset int64) []byte { return twice[offset%int64(len(text)):][:len(text)] }

// Mismatch shows where a buffer first differs from the stream.
type Mismatch struct {
	Offset           int64
	Expected, Actual []byte
}

// Locate finds the first difference. It finds none if b has changed since
// Matches refused it, which means that the data came late.
func (s Stream) Locate(b []byte, offset int64) (Mismatch, bool) {
	const block, shown = 4096, 8
	want := make([]byte, block+shown)
	for ; len(b) > 0; b, offset = b[min(block, len(b)):], offset+block {
		got := bytes.Clone(b[:min(len(want), len(b))])
		s.Fill(want, offset)
		for n := range min(block, len(got)) {
			if got[n] != want[n] {
				end := min(n+shown, len(got))
				return Mismatch{Offset: offset + int64(n), Expected: want[n:end], Actual: got[n:end]}, true
			}
		}
	}
	return Mismatch{}, false
}

// fillPortable writes the whole words of b, starting from state x.
func fillPortable(b []byte, x uint64) {
	for ; len(b) >= 8; b, x = b[8:], x+step {
		le.PutUint64(b, word(x))
	}
}

// matchPortable checks what fillPortable writes.
func matchPortable(b []byte, x uint64) bool {
	var difference uint64
	for ; len(b) >= 8; b, x = b[8:], x+step {
		difference |= le.Uint64(b) ^ word(x)
	}
	return difference == 0
}
