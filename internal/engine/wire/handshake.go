package wire

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"fabt/internal/work"
)

// The sizes of the two handshake messages, without the tail of a long address.
const (
	InitialSize = 544
	AckSize     = 516
)

const (
	addressField = 512
	// MaxAddress is the longest address that leaves room for the extension.
	MaxAddress = addressField - extensionSize
	// MaxLongAddress is the longest of all. What exceeds MaxAddress follows the
	// message as a tail, which only an extended one can have.
	MaxLongAddress = 16 << 10
	tailHeader     = 4
	// An extension fills the tail of the address field, and opens with the magic
	// and the version.
	extensionSize = 192
	magic         = "fabt"
	version       = 1
	reasonOffset  = 16
)

// Initial opens a session.
type Initial struct {
	// Sessions is the total that the server must expect.
	Sessions int
	Address  []byte
	// Extended is false from a C client, which sends nothing below.
	Extended bool
	// Spec is the session's workload, with its defaults filled in. Of the modes,
	// only Contiguous is sent: the others are each side's own.
	Spec work.Spec
	// Last marks the final session of a soak.
	Last  bool
	Needs Needs
	// Reverse marks the stream from fabtget of a bidirectional session, whose two
	// initial messages have the same Pair.
	Reverse bool
	Pair    uint64
}

// Needs is what a provider makes of the stream's messages. Both sides must agree.
type Needs struct {
	// RawKeys: vectors carry a RawKey. Untagged: each message ends with its number.
	RawKeys, Untagged bool
}

// initialFlags is the part of an Initial that travels as bits.
type initialFlags struct {
	read, unverified, latency, contiguous, soak, last, rawKeys, untagged bool
	send, tagged, bidirectional, reverse                                 bool
}

func (f *initialFlags) bits() []*bool {
	return []*bool{
		&f.read, &f.unverified, &f.latency, &f.contiguous, &f.soak, &f.last, &f.rawKeys, &f.untagged,
		&f.send, &f.tagged, &f.bidirectional, &f.reverse,
	}
}

// op is empty if the flags name several.
func (f *initialFlags) op() work.Op {
	return map[[3]bool]work.Op{{}: work.Write, {0: true}: work.Read, {1: true}: work.Send, {2: true}: work.Tagged}[[3]bool{f.read, f.send, f.tagged}]
}

// Encode writes the message to the start of b and returns that part.
func (m Initial) Encode(b []byte) []byte {
	b = b[:InitialSize]
	clear(b)
	le.PutUint32(b[16:], uint32(m.Sessions))
	if x := putAddress(b[24:], m.Address, m.Extended); x != nil {
		s := m.Spec
		f := initialFlags{
			s.Op == work.Read, bool(s.Unverified), s.Latency, s.Modes.Has(work.Contiguous), s.Soak, m.Last, m.Needs.RawKeys, m.Needs.Untagged,
			s.Op == work.Send, s.Op == work.Tagged, s.Bidirectional, m.Reverse,
		}
		le.PutUint16(x[6:], packFlags(f.bits()))
		le.PutUint32(x[8:], uint32(s.Size))
		le.PutUint32(x[12:], uint32(s.Depth))
		le.PutUint64(x[16:], uint64(s.Bytes))
		le.PutUint64(x[24:], uint64(s.Duration))
		le.PutUint64(x[32:], s.Seed)
		le.PutUint64(x[40:], m.Pair)
	}
	return putTail(b, m.Address)
}

// DecodeInitial reads and validates an initial message.
func DecodeInitial(b []byte) (Initial, error) {
	if len(b) != InitialSize && !hasTail(b, InitialSize) {
		return Initial{}, malformed("initial", "%d bytes, not %d", len(b), InitialSize)
	}
	address, x, err := takeAddress("initial", b[24:], b[InitialSize:])
	m := Initial{Sessions: int(le.Uint32(b[16:])), Address: address, Extended: x != nil}
	if err != nil || x == nil {
		return m, err
	}
	var f initialFlags
	err = unpackFlags(le.Uint16(x[6:]), f.bits())
	m.Last, m.Needs = f.last, Needs{RawKeys: f.rawKeys, Untagged: f.untagged}
	m.Reverse, m.Pair = f.reverse, le.Uint64(x[40:])
	m.Spec = work.Spec{
		Op: f.op(), Bidirectional: f.bidirectional, Unverified: work.Negated(f.unverified), Latency: f.latency, Soak: f.soak,
		Size:     int64(le.Uint32(x[8:])),
		Depth:    int(le.Uint32(x[12:])),
		Bytes:    int64(le.Uint64(x[16:])),
		Duration: time.Duration(le.Uint64(x[24:])),
		Seed:     le.Uint64(x[32:]),
	}
	if m.Spec.Op == "" || f.reverse && !f.bidirectional {
		return m, malformed("initial", "flags %#x contradict each other", le.Uint16(x[6:]))
	}
	if f.contiguous {
		m.Spec.Modes = work.Contiguous
	}
	if err := cmp.Or(err, Validate(m.Spec)); err != nil {
		return m, malformed("initial", "%v", err)
	}
	return m, nil
}

// Validate refuses a Spec that no session can run. Its defaults must be filled in.
func Validate(s work.Spec) error {
	switch {
	case s.Bytes < 0 || s.Duration < 0 || (s.Bytes == 0) == (s.Duration == 0):
		return errors.New("a workload needs either a byte count or a duration")
	case s.Size < 0 || s.Size > work.MaxSize:
		return fmt.Errorf("size %d is not between 1 B and 1 GiB", s.Size)
	case s.Depth < 1 || s.Depth > work.MaxDepth:
		return fmt.Errorf("depth %d is not between 1 and %d", s.Depth, work.MaxDepth)
	case s.Bidirectional && (s.Latency || s.Soak):
		return errors.New("neither latency nor a soak is bidirectional")
	case s.Latency && (s.Size == 0 || s.Depth != 1 || !s.Modes.Has(work.Contiguous)):
		return errors.New("latency needs one sized, contiguous operation at a time")
	}
	return nil
}

// Refusal is why a server turns a session down.
type Refusal uint32

// Accepted, or the kind of refusal.
const (
	Accepted Refusal = iota
	// RefusedSetup: the two sides' flags disagree.
	RefusedSetup
	// RefusedLimit: the request is above one of the server's limits.
	RefusedLimit
	// RefusedFailure: the server could not open the session.
	RefusedFailure
)

// Ack answers an Initial.
type Ack struct {
	Address []byte
	// Extended is false from a C server and to a C client, with nothing below.
	Extended bool
	// Session is the server's number for the session, and varies the payload.
	Session int
	// Ordered: the server's provider keeps a send behind earlier writes.
	// WriteData: it reports the remote CQ data of a write.
	Ordered, WriteData bool
	Refusal            Refusal
	// Reason explains a refusal. Encoding cuts it to fit.
	Reason string
}

func (m *Ack) flags() []*bool { return []*bool{&m.Ordered, &m.WriteData} }

// Encode writes the message to the start of b and returns that part. A C
// client knows no refusal, so it gets a message of a size that it rejects.
func (m Ack) Encode(b []byte) []byte {
	b = b[:AckSize]
	clear(b)
	if !m.Extended && m.Refusal != Accepted {
		return b[:4]
	}
	if x := putAddress(b, m.Address, m.Extended); x != nil {
		le.PutUint16(x[6:], packFlags(m.flags()))
		le.PutUint32(x[8:], uint32(m.Session))
		le.PutUint32(x[12:], uint32(m.Refusal))
		copy(x[reasonOffset:], m.Reason)
	}
	return putTail(b, m.Address)
}

// DecodeAck reads and validates an ack message.
func DecodeAck(b []byte) (Ack, error) {
	if len(b) != AckSize && !hasTail(b, AckSize) {
		return Ack{}, malformed("ack", "%d bytes, not %d", len(b), AckSize)
	}
	address, x, err := takeAddress("ack", b, b[AckSize:])
	m := Ack{Address: address, Extended: x != nil}
	if err != nil || x == nil {
		return m, err
	}
	reason, _, _ := bytes.Cut(x[reasonOffset:], []byte{0})
	m.Session, m.Refusal, m.Reason = int(le.Uint32(x[8:])), Refusal(le.Uint32(x[12:])), string(reason)
	if err := unpackFlags(le.Uint16(x[6:]), m.flags()); err != nil {
		return m, malformed("ack", "%v", err)
	} else if m.Refusal > RefusedFailure {
		return m, malformed("ack", "unknown refusal %d", m.Refusal)
	}
	return m, nil
}

// putAddress writes the length and the address field, and returns the extension.
func putAddress(b, address []byte, extended bool) []byte {
	address = address[:min(len(address), MaxAddress)]
	le.PutUint32(b, uint32(len(address)))
	copy(b[4:4+addressField], address)
	if !extended {
		return nil
	}
	x := b[4+MaxAddress : 4+addressField]
	copy(x, magic)
	le.PutUint16(x[4:], version)
	return x
}

// putTail appends what putAddress had no room for, within the capacity of b.
func putTail(b, address []byte) []byte {
	if len(address) <= MaxAddress {
		return b
	}
	tail := address[MaxAddress:]
	return append(le.AppendUint32(b, uint32(len(tail))), tail...)
}

// hasTail is true if a whole tail, and nothing else, follows a message of that size.
func hasTail(b []byte, size int) bool {
	tail := len(b) - size - tailHeader
	return tail > 0 && tail <= MaxLongAddress-MaxAddress && le.Uint32(b[size:]) == uint32(tail)
}

// takeAddress is the reverse of putAddress and putTail. A C peer has no extension.
func takeAddress(message string, b, tail []byte) (address, extension []byte, err error) {
	size := le.Uint32(b)
	if size == 0 || size > addressField {
		return nil, nil, malformed(message, "an address of %d bytes", size)
	}
	address, x := bytes.Clone(b[4:4+size]), b[4+MaxAddress:4+addressField]
	extended := size <= MaxAddress && string(x[:len(magic)]) == magic
	if len(tail) > 0 {
		if !extended || size != MaxAddress {
			return nil, nil, malformed(message, "%d bytes after a whole address", len(tail))
		}
		address = append(address, tail[tailHeader:]...)
	}
	if !extended {
		return address, nil, nil
	} else if v := le.Uint16(x[4:]); v != version {
		return address, nil, malformed(message, "protocol version %d, but this program speaks %d", v, version)
	}
	return address, x, nil
}

func packFlags(flags []*bool) (bits uint16) {
	for n, flag := range flags {
		if *flag {
			bits |= 1 << n
		}
	}
	return bits
}

func unpackFlags(bits uint16, flags []*bool) error {
	for n, flag := range flags {
		*flag = bits&(1<<n) != 0
	}
	if bits>>len(flags) != 0 {
		return fmt.Errorf("unknown flags in %#x", bits)
	}
	return nil
}
