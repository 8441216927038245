//go:build !amd64 && !arm64

package pattern

func fillWords(b []byte, x uint64) { fillPortable(b, x) }

func matchWords(b []byte, x uint64) bool { return matchPortable(b, x) }
