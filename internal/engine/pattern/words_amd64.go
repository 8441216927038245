package pattern

import "golang.org/x/sys/cpu"

// vectorBlock is the bytes that the vector loops take at a time.
const vectorBlock = 128

// vectorPart is the length of the start of b that the vector loops take.
func vectorPart(b []byte) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return len(b) &^ (vectorBlock - 1)
}

func fillWords(b []byte, x uint64) {
	n := vectorPart(b)
	if n > 0 {
		fillAVX2(&b[0], n, &[4]uint64{x, x + step, x + step + step, x + step + step + step}, stride)
	}
	fillPortable(b[n:], x+uint64(n)/8*step)
}

func matchWords(b []byte, x uint64) bool {
	n := vectorPart(b)
	if n > 0 && !matchAVX2(&b[0], n, &[4]uint64{x, x + step, x + step + step, x + step + step + step}, stride) {
		return false
	}
	return matchPortable(b[n:], x+uint64(n)/8*step)
}

// stride takes each of the four lanes to its next word.
const stride = 4 * step % (1 << 64)

//go:noescape
func fillAVX2(b *byte, n int, lanes *[4]uint64, stride uint64)

//go:noescape
func matchAVX2(b *byte, n int, lanes *[4]uint64, stride uint64) bool
