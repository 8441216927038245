// Package wire owns the messages between fabtget and fabtput: it encodes,
// decodes and validates them. docs/transfer.md describes the format, which is
// that of the C fabtsuite programs with extensions in bytes that they ignore.
package wire

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

var le = binary.LittleEndian

// Tags is the number of tags in use, and of receives that each side keeps posted.
const Tags = 64

// ErrMalformed is in the chain of every decoding error.
var ErrMalformed = errors.New("malformed")

func malformed(message, format string, args ...any) error {
	return fmt.Errorf("%w %s message: %s", ErrMalformed, message, fmt.Sprintf(format, args...))
}

// FormatAddress writes an endpoint's name as hex pairs joined by colons.
func FormatAddress(name []byte) string {
	return strings.ReplaceAll(fmt.Sprintf("% x", name), " ", ":")
}

// ParseAddress reads what FormatAddress writes.
func ParseAddress(text string) ([]byte, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("bad address: it is empty; has fabtget published it yet?")
	}
	var name []byte
	for pair := range strings.SplitSeq(strings.TrimSpace(text), ":") {
		b, err := hex.DecodeString(pair)
		if err != nil || len(b) != 1 {
			return nil, fmt.Errorf("bad address %.60q: want the hex pairs joined by colons that fabtget printed", text)
		}
		name = append(name, b[0])
	}
	if len(name) > MaxLongAddress {
		return nil, fmt.Errorf("bad address: %d bytes, but the most is %d", len(name), MaxLongAddress)
	}
	return name, nil
}

// NumberSize is the room that a message needs for its number, where it has no tag.
const NumberSize = 4

// AppendNumber ends a message with its number, within its capacity.
func AppendNumber(message []byte, number int) []byte { return le.AppendUint32(message, uint32(number)) }

// CutNumber is the reverse of AppendNumber.
func CutNumber(b []byte) (message []byte, number uint32, err error) {
	size := len(b) - NumberSize
	if size < 0 {
		return nil, 0, malformed("untagged", "only %d bytes", len(b))
	}
	return b[:size], le.Uint32(b[size:]), nil
}
