package wire

const (
	// MaxRawKey is the longest raw key. ucx's have at most 64 bytes.
	MaxRawKey = 1024

	// A key follows the only buffer of its vector, after its base and its length.
	keyedVector = vectorHeader + bufferSize
	keyHeader   = 12
)

// RawKey is a registration's key under FI_MR_RAW. It serves the buffer that it
// comes with, and all later ones until the next.
type RawKey struct {
	Base uint64
	Key  []byte
}

// KeySpace is where the raw key of a vector with one buffer belongs.
func (v Vector) KeySpace() []byte { return v[keyedVector+keyHeader : keyedVector+keyHeader+MaxRawKey] }

// WithKey ends the vector with the size bytes that were written to KeySpace.
func (v Vector) WithKey(base uint64, size int) Vector {
	v = v[:keyedVector+keyHeader+size]
	le.PutUint64(v[keyedVector:], base)
	le.PutUint32(v[keyedVector+8:], uint32(size))
	return v
}

// SetKey replaces the key of buffer n.
func (v Vector) SetKey(n int, key uint64) { le.PutUint64(v[vectorHeader+n*bufferSize+16:], key) }

// CutRawKey splits a message into the vector and its key, which is nil if it has none.
func CutRawKey(b []byte) ([]byte, RawKey, error) {
	if len(b) <= keyedVector || Vector(b).Count() != 1 {
		return b, RawKey{}, nil
	}
	rest := b[keyedVector:]
	size := len(rest) - keyHeader
	if size < 1 || size > MaxRawKey || le.Uint32(rest[8:]) != uint32(size) {
		return nil, RawKey{}, malformed("vector", "%d bytes that are no raw key", len(rest))
	}
	return b[:keyedVector], RawKey{Base: le.Uint64(rest), Key: rest[keyHeader:]}, nil
}
