package pattern

import "golang.org/x/sys/cpu"

// The vector loops take whole blocks. Some processors lower their clock for
// AVX-512, which a buffer shorter than shortestAVX512 would not repay.
const (
	blockAVX2      = 32
	blockAVX512    = 64
	shortestAVX512 = 512
)

func fillWords(b []byte, x uint64) {
	n := 0
	switch {
	case len(b) >= shortestAVX512 && cpu.X86.HasAVX512F:
		n = len(b) &^ (blockAVX512 - 1)
		fillAVX512(b[:n], x)
	case len(b) >= blockAVX2 && cpu.X86.HasAVX2:
		n = len(b) &^ (blockAVX2 - 1)
		fillAVX2(b[:n], x)
	}
	fillPortable(b[n:], skip(x, n))
}

func matchWords(b []byte, x uint64) bool {
	n, same := 0, true
	switch {
	case len(b) >= shortestAVX512 && cpu.X86.HasAVX512F:
		n = len(b) &^ (blockAVX512 - 1)
		same = matchAVX512(b[:n], x)
	case len(b) >= blockAVX2 && cpu.X86.HasAVX2:
		n = len(b) &^ (blockAVX2 - 1)
		same = matchAVX2(b[:n], x)
	}
	return same && matchPortable(b[n:], skip(x, n))
}

//go:noescape
func fillAVX2(b []byte, x uint64)

//go:noescape
func matchAVX2(b []byte, x uint64) bool

//go:noescape
func fillAVX512(b []byte, x uint64)

//go:noescape
func matchAVX512(b []byte, x uint64) bool
