package service

import (
	"encoding/binary"
	"hash/crc32"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
	"fabt/internal/work"
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

const (
	magic      = 0x31767366 // "fsv1"
	headerSize = 64
	// longestMessage has room for the longest introduction of any provider.
	longestMessage = 2048
)

// kind is what a request asks for.
type kind uint8

const (
	// hello brings the client's introduction. lookup does too, and is answered with
	// the name that the same seed and session had before.
	hello kind = iota + 1
	lookup
	// echo has no bulk data. The server writes that of push, and reads that of pull.
	echo
	push
	pull
	// last ends a slot. A second reply to the request before it would take its receive.
	last
	// bye says that the client has every reply. It gets none.
	bye
)

func (k kind) opens() bool { return k == hello || k == lookup }

// counts is true for the requests that the figures are about.
func (k kind) counts() bool { return k == echo || k == push || k == pull }

// header starts every request. Its reply repeats it.
type header struct {
	kind        kind
	slot, depth uint8
	// id is random, and differs between the lives of a client that returns.
	id uint64
	// number counts the slot's requests from 1.
	number uint64
	// address and key locate the bulk data, of size bytes.
	address, key uint64
	size         uint32
	// seed and session say who the client is.
	seed    uint64
	session uint32
}

// tag is that of the reply. It has 32 bits, since some providers keep the upper ones.
func (h *header) tag() uint64 { return uint64(uint32(h.id*work.MaxServiceDepth) + uint32(h.slot)) }

// seal writes the header before a body of that length, and returns the message.
func (h *header) seal(buffer []byte, body int) []byte {
	le.PutUint32(buffer, magic)
	buffer[4], buffer[5], buffer[6], buffer[7] = byte(h.kind), h.slot, h.depth, 0
	for n, word := range [...]uint64{h.id, h.number, h.address, h.key, h.seed} {
		le.PutUint64(buffer[8+8*n:], word)
	}
	for n, word := range [...]uint32{h.size, h.session, uint32(body)} {
		le.PutUint32(buffer[48+4*n:], word)
	}
	le.PutUint32(buffer[60:], crc32.Checksum(buffer[:60], castagnoli))
	return buffer[:headerSize+body]
}

// parse splits a message.
func parse(m []byte) (h header, body []byte, err error) {
	switch {
	case len(m) < headerSize || le.Uint32(m) != magic:
		return h, nil, lifecycle.Failf(result.Violation, "a message of %d bytes is not the service's; both programs need --service", len(m))
	case le.Uint32(m[60:]) != crc32.Checksum(m[:60], castagnoli):
		return h, nil, lifecycle.Failf(result.Corrupt, "a message's header has the wrong checksum: % x", m[:headerSize])
	case int(le.Uint32(m[56:])) != len(m)-headerSize:
		return h, nil, lifecycle.Failf(result.Corrupt, "a message of %d bytes arrived as one of %d", headerSize+int(le.Uint32(m[56:])), len(m))
	}
	h = header{
		kind: kind(m[4]), slot: m[5], depth: m[6], id: le.Uint64(m[8:]), number: le.Uint64(m[16:]),
		address: le.Uint64(m[24:]), key: le.Uint64(m[32:]), seed: le.Uint64(m[40:]), size: le.Uint32(m[48:]), session: le.Uint32(m[52:]),
	}
	if h.kind < hello || h.kind > bye || h.slot >= h.depth || h.depth > work.MaxServiceDepth || h.size > work.MaxSize {
		return h, nil, lifecycle.Failf(result.Violation, "a message's header is malformed: % x", m[:headerSize])
	}
	return h, m[headerSize:], nil
}
