//go:build faults

package service

import (
	"bytes"
	"slices"
	"sync/atomic"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
)

// planted is the fault that the process commits once, if its side can.
var planted = lifecycle.Planted

// plants are the service's own.
var plants = []string{"flip-request", "flip-reply", "flip-header", "drop-reply", "double-reply", "double-request", "hoard"}

// plantAfter is how many of a slot's requests go well first.
const plantAfter = 3

var (
	done atomic.Bool
	// extra is the context of an operation that the plant itself posted.
	extra atomic.Uintptr
	hoard [][]byte
)

// due is true once, if the planted fault is among the names.
func due(h *header, names ...string) bool {
	return h.number > plantAfter && slices.Contains(names, planted) && !done.Swap(true)
}

func plantedFill(h *header, b []byte) {
	switch {
	case due(h, "stale-buffer"):
	case due(h, "repeat-block"):
		h.fill(bulkData, b)
		copy(b[len(b)/2:], b)
	case due(h, "flip-byte"):
		h.fill(bulkData, b)
		b[len(b)/2] ^= 1
	default:
		h.fill(bulkData, b)
	}
}

func plantMessage(h *header, p part, message []byte) []byte {
	if p == requestBody && due(h, "flip-request") || p == replyBody && due(h, "flip-reply") {
		message[len(message)-1] ^= 1
	} else if due(h, "flip-header") {
		message[24] ^= 1
	}
	return message
}

func plantOperation(p *poller, s *slot) (skipped bool) {
	switch h := &s.header; {
	case due(h, "overrun"):
		s.rma[0].Overrun(1)
	case due(h, "drop-write"):
		return true
	case due(h, "early-completion"):
		late := p.copyOf(s.rma)
		time.AfterFunc(lifecycle.LateBy, func() {
			p.reading.RLock()
			defer p.reading.RUnlock()
			if !p.halted.Load() && !p.over.Load() {
				_, _ = p.Post(late) // the client has failed by now, or else the test does
			}
		})
		return true
	case due(h, fabric.Breakdowns...):
		p.Break(s.rma[0].Kind(), planted)
	}
	return false
}

// copyOf borrows an operation that the inbox has to spare.
func (p *poller) copyOf(op []fabric.Op) []fabric.Op {
	spare := p.requestBlock.ops.All[inboxBuffers:][:1]
	spare[0] = op[0]
	extra.Store(spare[0].Context())
	return spare
}

func plantReply(p *poller, s *slot) (skipped bool) {
	if due(&s.header, "double-reply") {
		taken, _ := p.Post(p.copyOf(s.send))
		done.Store(taken == 1)
	}
	return due(&s.header, "drop-reply")
}

// plantCompletions loses or doubles that of an RMA operation, or doubles a request's.
func plantCompletions(p *poller, all []fabric.Completion) []fabric.Completion {
	all = slices.DeleteFunc(all, func(c fabric.Completion) bool { return c.Context == extra.Load() })
	progress := &header{number: uint64(p.requests.Load())}
	for n, c := range all {
		s := p.slotOf(c.Context)
		isRMA := s != nil && s.rma[0].Context() == c.Context
		switch {
		case isRMA && due(progress, "lose-completion"):
			return slices.Delete(all, n, n+1)
		case isRMA && due(progress, "double-completion"), s == nil && c.Len > 0 && due(progress, "double-request"):
			return slices.Insert(slices.Clone(all), n, c)
		}
	}
	return all
}

// plantHoard keeps more for each client than for the one before.
func plantHoard(clients int) {
	if planted == "hoard" {
		hoard = append(hoard, bytes.Repeat([]byte{1}, clients<<17))
	}
}

func plantLeak() {
	if planted == "leak" {
		_, _ = fabric.Alloc(1 << 20) // a test build may crash without memory
	}
}

func openDomain(info *fabric.Info) (*fabric.Domain, error) {
	return lifecycle.OpenPlanted(info, plants)
}
