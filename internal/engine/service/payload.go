package service

import (
	"fmt"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/pattern"
	"fabt/internal/result"
)

// part is one of a request's three payloads. Each has a stream for every slot of every client.
type part int

const (
	requestBody part = iota
	replyBody
	bulkData
	parts
)

var partNames = [parts]string{"body", "reply", "bulk data"}

// longestBody keeps a message within one Ethernet frame.
const longestBody = 960

// length is the bytes of a part. Bodies vary, so that requests lie at every alignment.
func (h *header) length(p part) int {
	switch {
	case p == bulkData && (h.kind == push || h.kind == pull):
		return int(h.size)
	case p == bulkData || !h.kind.counts():
		return 0
	}
	return int(1 + (h.number*131+uint64(h.slot)*17+uint64(p)*480)%longestBody)
}

// payload is the bytes of all parts.
func (h *header) payload() int64 {
	return int64(h.length(requestBody) + h.length(replyBody) + h.length(bulkData))
}

func (h *header) stream(p part) (s pattern.Stream, offset int64) {
	stride := (max(int64(h.size), longestBody) + 7) &^ 7
	return pattern.Keyed(h.id, int(h.slot)*int(parts)+int(p)), int64(h.number) * stride
}

// fill writes a part at the start of b, and returns its length.
func (h *header) fill(p part, b []byte) int {
	s, offset := h.stream(p)
	s.Fill(b[:h.length(p)], offset)
	return h.length(p)
}

// verify checks that b is the part.
func (h *header) verify(p part, b []byte) error {
	s, offset := h.stream(p)
	if len(b) != h.length(p) {
		return lifecycle.Failf(result.Corrupt, "%s: its %s has %d bytes, not %d", h.name(), partNames[p], len(b), h.length(p))
	} else if s.Matches(b, offset) {
		return nil
	}
	m, found := s.Locate(b, offset)
	if !found {
		return lifecycle.Failf(result.Corrupt, "%s: its %s was still arriving after the completion", h.name(), partNames[p])
	}
	return lifecycle.Failf(result.Corrupt, "%s: wrong data at offset %d of its %s: expected % x, actual % x",
		h.name(), m.Offset-offset, partNames[p], m.Expected, m.Actual)
}

func (h *header) client() string { return fmt.Sprintf("client %d of seed %d", h.session, h.seed) }

func (h *header) name() string {
	if h.kind.opens() {
		return "the first request of " + h.client()
	}
	return fmt.Sprintf("request %d in slot %d of %s", h.number, h.slot, h.client())
}
