package service

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// slot is the server's side of a client's slot. Whichever thread reads its
// request or completion takes it a step further.
type slot struct {
	sync.Mutex
	// header is the request in hand. The next may come before the completion of its reply, and then waits.
	header
	next    header
	waiting bool
	// arrived is the number of the newest request.
	arrived uint64

	peer        *peer
	reply, bulk *buffer
	// rma and send hold one operation each. op is the one under way, if any, since that time.
	rma, send []fabric.Op
	op        *fabric.Op
	posted    bool
	since     time.Duration
}

// request takes a request from the inbox.
func (p *poller) request(h *header, body []byte) (err error) {
	c := p.peerOf(h.id)
	if h.kind.opens() {
		c, err = p.admit(h, body)
	} else {
		err = h.verify(requestBody, body)
	}
	switch {
	case err != nil:
		return err
	case c == nil:
		return lifecycle.Failf(result.Violation, "%s comes from a client that never said hello", h.name())
	case h.depth != c.first.depth || h.size != c.first.size:
		return lifecycle.Failf(result.Violation, "%s has another depth or size than the client's hello", h.name())
	}
	p.heard.Store(int64(p.now))
	c.heard.Store(int64(p.now))
	s := &c.slots[h.slot]
	s.Lock()
	defer s.Unlock()
	switch {
	case h.number <= s.arrived:
		return lifecycle.Failf(result.Violation, "%s arrived twice", h.name())
	case h.number > s.arrived+1 || s.waiting || s.op == &s.rma[0]:
		return lifecycle.Failf(result.Violation, "%s arrived before the one before it was answered", h.name())
	}
	s.arrived = h.number
	switch {
	case h.kind == bye:
		c.left.Store(true)
	case s.op != nil:
		s.next, s.waiting = *h, true
	default:
		return p.begin(s, h)
	}
	return nil
}

// begin moves a request's bulk data, if it has any.
func (p *poller) begin(s *slot, h *header) error {
	s.header = *h
	if h.kind.counts() && p.first.Load() == 0 {
		p.first.CompareAndSwap(0, int64(p.now))
	}
	if h.length(bulkData) == 0 {
		return p.answer(s)
	}
	op := &s.rma[0]
	if h.kind == push {
		plantedFill(h, s.bulk.data)
		// Only this level of completion lets the reply vouch for the data.
		op.Reset(fabric.OpWrite, s.peer.addr, fabric.DeliveryComplete, 0)
	} else {
		op.Reset(fabric.OpRead, s.peer.addr, 0, 0)
	}
	op.AddLocal(s.bulk.data, &s.peer.block.mr)
	key := h.key
	if s.peer.mapped {
		key = s.peer.key
	}
	op.AddRemote(h.address, len(s.bulk.data), key)
	if plantOperation(p, s) {
		return p.moved(s)
	}
	return p.start(s, op)
}

// moved checks the bulk data that the server has read, and answers.
func (p *poller) moved(s *slot) error {
	p.rmas.Add(1)
	if s.kind == pull {
		if err := cmp.Or(s.verify(bulkData, s.bulk.data), s.bulk.checkGuards(&s.header)); err != nil {
			return err
		}
	}
	return p.answer(s)
}

func (p *poller) answer(s *slot) error {
	body := s.fill(replyBody, s.reply.data[headerSize:])
	if s.kind == lookup {
		body = copy(s.reply.data[headerSize:], s.peer.oldName)
	}
	if s.kind.counts() {
		p.requests.Add(1)
		s.peer.requests.Add(1)
		p.bytes.Add(s.payload())
		p.latest.Store(int64(p.now))
	}
	op := &s.send[0]
	op.Reset(fabric.OpTaggedSend, s.peer.addr, 0, s.tag())
	op.AddLocal(plantMessage(&s.header, replyBody, s.seal(s.reply.data, body)), &s.peer.block.mr)
	if plantReply(p, s) {
		return nil
	}
	return p.start(s, op)
}

func (p *poller) start(s *slot, op *fabric.Op) error {
	s.op, s.posted, s.since = op, false, p.now
	again, err := p.post(s)
	if again {
		p.backlog = append(p.backlog, s)
	}
	return err
}

// post offers a slot's operation to the provider, and says whether to try again.
func (p *poller) post(s *slot) (again bool, err error) {
	if s.peer.lost.Load() != nil {
		s.op = nil
		return false, nil
	}
	ops, taken := s.send, 0
	if s.op == &s.rma[0] {
		ops = s.rma
	}
	if p.inFlight.Add(1) <= p.mostInFlight || p.mostInFlight == 0 {
		taken, err = p.Post(ops)
	}
	if taken == 1 {
		s.posted = true
		return false, nil
	}
	p.inFlight.Add(-1)
	switch {
	case err != nil:
		return false, s.broken(err)
	case p.now-s.since > p.StallTimeout:
		s.peer.lose(fmt.Errorf("%s returned -FI_EAGAIN for %v", s.op.Kind(), p.StallTimeout))
	}
	return true, nil
}

// retry works through the backlog.
func (p *poller) retry() error {
	kept := p.backlog[:0]
	for _, s := range p.backlog {
		p.beat()
		s.Lock()
		again, err := p.post(s)
		s.Unlock()
		if err != nil {
			return err
		} else if again {
			kept = append(kept, s)
		}
	}
	p.backlog = kept
	return nil
}

// broken ends an operation that failed. It is an error unless the client is gone.
func (s *slot) broken(cause error) error {
	if _, ok := errors.AsType[*fabric.CompletionError](cause); ok {
		cause = fmt.Errorf("%s: %w", s.op.Kind(), cause)
	}
	s.op, s.waiting = nil, false
	err := lifecycle.TrafficFailure(cause)
	if lifecycle.CauseOf(err) != result.PeerLost && s.peer.lost.Load() == nil {
		return fmt.Errorf("%s: %w", s.name(), err)
	}
	s.peer.lose(cause)
	return nil
}

// finish takes the completion of a slot's operation, which may be a failure.
func (p *poller) finish(s *slot, context uintptr, failure error) error {
	s.Lock()
	defer s.Unlock()
	op := s.op
	if op == nil || !s.posted || op.Context() != context {
		return lifecycle.Failf(result.Violation, "%s: a second completion of one of its operations", s.name())
	}
	p.inFlight.Add(-1)
	if failure != nil {
		return s.broken(failure)
	}
	s.op = nil
	switch {
	case op == &s.rma[0]:
		return p.moved(s)
	case s.waiting:
		s.waiting = false
		return p.begin(s, &s.next)
	}
	return nil
}
