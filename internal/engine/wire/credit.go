package wire

import "math"

const (
	creditSize = 24

	// HelloTag is that of the initial and the ack, where all messages are tagged.
	HelloTag = Tags
	// payloadTags exceeds the deepest window, and fits every provider's tags.
	payloadTags = 1 << 16
)

// PayloadTag is the tag of a stream's payload message n.
func PayloadTag(n int) uint64 { return payloadTags | uint64(n)%payloadTags }

// Credit comes from the sink of a stream of messages. It has posted receives for
// the stream up to one offset, and has taken it in up to the other.
type Credit struct {
	Posted, Checked int64
	Mark            Mark
}

// Encode writes the message to the start of b and returns that part.
func (m Credit) Encode(b []byte) []byte {
	le.PutUint64(b, uint64(m.Posted))
	le.PutUint64(b[8:], uint64(m.Checked))
	le.PutUint64(b[16:], uint64(m.Mark))
	return b[:creditSize]
}

// DecodeCredit reads and validates a credit message.
func DecodeCredit(b []byte) (Credit, error) {
	if len(b) != creditSize {
		return Credit{}, malformed("credit", "%d bytes, not %d", len(b), creditSize)
	}
	posted, checked, mark := le.Uint64(b), le.Uint64(b[8:]), le.Uint64(b[16:])
	if posted > math.MaxInt64 || checked > posted || mark > uint64(Abort) {
		return Credit{}, malformed("credit", "%d of %d bytes with mark %d", checked, posted, mark)
	}
	return Credit{Posted: int64(posted), Checked: int64(checked), Mark: Mark(mark)}, nil
}
