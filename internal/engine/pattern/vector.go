//go:build amd64 || arm64

package pattern

// lanes is how far the state of each word of a block is from the first. The vector loops read it.
var lanes = func() (offsets [8]uint64) { //nolint:unused // the linter cannot see assembly
	for n := range offsets {
		offsets[n] = uint64(n) * step
	}
	return offsets
}()

// skip is the state that many bytes after x.
func skip(x uint64, bytes int) uint64 { return x + uint64(bytes)/8*step }
