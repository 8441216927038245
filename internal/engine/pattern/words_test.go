package pattern

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// loop is one way to fill and check whole blocks of words.
type loop struct {
	name   string
	usable bool
	block  int
	fill   func([]byte, uint64)
	match  func([]byte, uint64) bool
}

var loops = append([]loop{
	{"portable", true, 8, fillPortable, matchPortable},
	{"chosen", true, 8, fillWords, matchWords},
}, vectorLoops...)

// longest takes each loop through two unrolled rounds and every remainder, beyond where the choice changes.
const longest = 1088

// eachLoop runs a test on each loop, with a page that has none mapped before or after it.
func eachLoop(t *testing.T, test func(t *testing.T, l loop, page []byte)) {
	size := os.Getpagesize()
	for _, l := range loops {
		t.Run(l.name, func(t *testing.T) {
			if !l.usable {
				t.Skip("this processor lacks the instructions")
			}
			pages := mapped(t, 3*size, unix.PROT_NONE)
			page := pages[size : 2*size : 2*size]
			if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
				t.Fatal(err)
			}
			test(t, l, page)
		})
	}
}

func mapped(tb testing.TB, size, protection int) []byte {
	b, err := unix.Mmap(-1, 0, size, protection, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = unix.Munmap(b) })
	return b
}

func TestLoopsWriteThePortableBytesAndNoOthers(t *testing.T) {
	eachLoop(t, func(t *testing.T, l loop, page []byte) {
		blank, want := bytes.Repeat([]byte{0xaa}, len(page)), make([]byte, len(page))
		for size := 0; size <= longest; size += l.block {
			for gap := range 64 {
				for _, start := range []int{gap, len(page) - size - gap} {
					x := mix(uint64(size<<16 + start))
					copy(page, blank)
					copy(want, blank)
					fillPortable(want[start:][:size], x)
					l.fill(page[start:][:size], x)
					if !bytes.Equal(page, want) || !l.match(page[start:][:size], x) {
						t.Fatalf("%d bytes at %d: got %x, want %x", size, start, page[start:][:size], want[start:][:size])
					}
				}
			}
		}
	})
}

func TestLoopsSeeAMismatchAtEachPosition(t *testing.T) {
	eachLoop(t, func(t *testing.T, l loop, page []byte) {
		for size := l.block; size <= longest; size += l.block {
			for start := range 64 {
				// The loops in Go are slow under the race detector, and have no notion of alignment.
				if l.block == 8 && start != size/8%64 {
					continue
				}
				b, x := page[start:][:size], mix(uint64(size<<16+start))
				fillPortable(b, x)
				for n := range b {
					bit := byte(1) << ((start + n/8) % 8)
					b[n] ^= bit
					if l.match(b, x) {
						t.Fatalf("byte %d of %d at %d goes unchecked", n, size, start)
					}
					b[n] ^= bit
				}
			}
		}
	})
}

// A loop that gathered differences by xor, or by adding, would let two cancel.
func TestTwoMismatchesDoNotCancel(t *testing.T) {
	eachLoop(t, func(t *testing.T, l loop, page []byte) {
		b := page[:longest]
		for second := 15; second < len(b); second += 8 {
			fillPortable(b, 1)
			b[7] ^= 0x80
			b[second] ^= 0x80
			if l.match(b, 1) {
				t.Fatalf("bytes 7 and %d cancel", second)
			}
		}
	})
}

func BenchmarkLoops(b *testing.B) {
	for _, size := range []int{64, 4 << 10, 64 << 10, 1 << 20} {
		buffer := mapped(b, size, unix.PROT_READ|unix.PROT_WRITE)
		fillPortable(buffer, 1)
		for _, l := range loops {
			if !l.usable {
				continue
			}
			b.Run(fmt.Sprintf("fill/%d/%s", size, l.name), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					l.fill(buffer, 1)
				}
			})
			b.Run(fmt.Sprintf("verify/%d/%s", size, l.name), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					l.match(buffer, 1)
				}
			})
		}
	}
}
