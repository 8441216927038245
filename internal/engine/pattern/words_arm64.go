package pattern

// blockNEON is the bytes that the vector loops take at a time. Every arm64 processor has NEON.
const blockNEON = 64

func fillWords(b []byte, x uint64) {
	n := len(b) &^ (blockNEON - 1)
	if n > 0 {
		fillNEON(b[:n], x)
	}
	fillPortable(b[n:], skip(x, n))
}

func matchWords(b []byte, x uint64) bool {
	n := len(b) &^ (blockNEON - 1)
	return (n == 0 || matchNEON(b[:n], x)) && matchPortable(b[n:], skip(x, n))
}

//go:noescape
func fillNEON(b []byte, x uint64)

//go:noescape
func matchNEON(b []byte, x uint64) bool
