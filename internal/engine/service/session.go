package service

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

const (
	// queueSize holds a client's operations. Providers size their pools by it.
	queueSize = 2 * work.MaxServiceDepth
	// byeLinger bounds the wait for a bye to complete, since the server may end before it says so.
	byeLinger = 2 * time.Second
)

// A call's two operations, in the order that they are posted.
const (
	receiveReply = iota
	sendRequest
	callOps
)

// call is a client's slot.
type call struct {
	header
	request, reply, bulk *buffer
	ops                  []fabric.Op
	// posted counts the operations that the provider has taken, and pending marks those not yet complete.
	posted  int
	pending [callOps]bool
	// moved is when the request was made, or when the provider last took an operation of it.
	began, moved time.Duration
}

func (c *call) busy() bool { return c.pending[receiveReply] || c.pending[sendRequest] }

// session is one client.
type session struct {
	port
	all           *clients
	block         *block
	server        fabric.Addr
	name, oldName []byte
	introduction  []byte
	// identity is the first request, which the others are made from.
	identity header
	calls    []call
	// asked is the payload of the requests so far.
	asked                 int64
	joined, flowing, left bool
	// eventsAt is when the event queue was last read.
	eventsAt time.Duration
}

// openSession opens an endpoint, under a name if one is given, and makes its first request.
func (c *clients) openSession(n int, first kind, name []byte) (*session, error) {
	c.beat()
	opened, err := c.domain.OpenPortAs(name, queueSize)
	if _, refused := errors.AsType[*fabric.NameError](err); refused {
		return nil, lifecycle.Failf(result.Unsupported, "%w", err)
	} else if err != nil {
		return nil, lifecycle.SetupFailure(err)
	}
	s := &session{port: port{Port: opened, info: c.domain.Info, guard: clientGuard}, all: c}
	c.open = append(c.open, s)
	s.identity = header{kind: first, depth: 1, id: rand.Uint64(), seed: c.Spec.Seed, session: uint32(n)}
	if first == hello {
		s.identity.depth, s.identity.size = uint8(c.Spec.Depth), uint32(c.Spec.Size)
	}
	if s.name, err = s.Name(); err != nil {
		return nil, err
	}
	if s.server, err = s.AV.Insert(c.Client.Address); err != nil {
		return nil, err
	}
	if err := s.layOut(); err != nil {
		return nil, err
	}
	if s.introduction, err = s.introduce(); err != nil {
		return nil, err
	}
	s.begin(&s.calls[0], first)
	return s, nil
}

func (s *session) introduce() (encoded []byte, err error) {
	i := introduction{name: s.name}
	if s.info.RawKeys() && s.identity.size > 0 {
		i.base, i.rawKey, err = s.block.mr.RawKey(make([]byte, wire.MaxRawKey))
		if err != nil {
			return nil, lifecycle.SetupFailure(err)
		}
	}
	return i.encode()
}

func (s *session) layOut() (err error) {
	const access = fabric.Send | fabric.Recv | fabric.RemoteRead | fabric.RemoteWrite
	s.block, err = s.newBlock(int(s.identity.depth), []int{longestMessage, longestMessage, int(s.identity.size)}, access)
	if err != nil {
		return err
	}
	for n := range int(s.identity.depth) {
		buffers := s.block.buffers[3*n:]
		c := call{header: s.identity, request: &buffers[0], reply: &buffers[1], bulk: &buffers[2], ops: s.block.ops.All[callOps*n:][:callOps]}
		c.slot, c.key, c.posted = uint8(n), s.block.mr.Key, callOps
		if c.size > 0 {
			c.address = s.block.mr.RemoteAddress(c.bulk.data)
		}
		s.calls = append(s.calls, c)
	}
	return nil
}

// begin makes a slot's next request.
func (s *session) begin(c *call, k kind) {
	c.kind, c.number = k, c.number+1
	body := c.fill(requestBody, c.request.data[headerSize:])
	if k.opens() {
		body = copy(c.request.data[headerSize:], s.introduction)
	} else if k == pull {
		plantedFill(&c.header, c.bulk.data)
	}
	s.asked += c.payload()
	c.posted, c.pending = receiveReply, [callOps]bool{true, true}
	var flags uint64
	if k == bye {
		c.posted, c.pending[receiveReply], flags = sendRequest, false, fabric.TransmitComplete
	}
	c.ops[receiveReply].Reset(fabric.OpTaggedRecv, fabric.AnyAddr, 0, c.tag())
	c.ops[receiveReply].AddLocal(c.reply.data, &s.block.mr)
	c.ops[sendRequest].Reset(fabric.OpSend, s.server, flags, 0)
	c.ops[sendRequest].AddLocal(plantMessage(&c.header, requestBody, c.seal(c.request.data, body)), &s.block.mr)
	c.began = lifecycle.Now()
	c.moved = c.began
}

// nextKind is what an idle slot asks for.
func (s *session) nextKind(c *call) kind {
	switch spec := &s.all.Spec; {
	case s.identity.kind == lookup || s.all.over(s.asked):
		return last
	case spec.Size == 0:
		return echo
	case spec.Op == work.Read || spec.Op == "" && c.number%2 == 0:
		return pull
	}
	return push
}

// step takes the completions at hand, and keeps every slot busy.
func (s *session) step() (worked bool, err error) {
	if s.left {
		return false, nil
	}
	completions, err := s.CQ.Read()
	if err == nil && len(completions) == 0 && s.all.now-s.eventsAt >= tickInterval {
		s.eventsAt, err = s.all.now, s.ReadEvent()
	}
	if err != nil {
		return true, s.failed(err)
	}
	for i := range completions {
		if err := s.complete(&completions[i]); err != nil {
			return true, err
		}
	}
	ended := 0
	for i := range s.calls {
		c := &s.calls[i]
		switch {
		case c.busy():
		case c.kind == last:
			ended++
		case c.kind == bye:
			s.leave()
		case s.all.began > 0 || s.identity.kind == lookup:
			s.begin(c, s.nextKind(c))
		}
		if err := s.advance(c); err != nil {
			return true, err
		}
	}
	if ended == len(s.calls) {
		s.begin(&s.calls[0], bye)
	}
	return len(completions) > 0, nil
}

// advance posts what the provider has yet to take, and bounds the wait.
func (s *session) advance(c *call) error {
	if c.posted < callOps {
		n, err := s.Post(c.ops[c.posted:])
		if n > 0 {
			c.posted, c.moved = c.posted+n, max(c.moved, s.all.now)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.name(), lifecycle.TrafficFailure(err))
		}
	}
	switch waited, limit := s.all.now-c.moved, s.all.StallTimeout; {
	case !c.busy():
	case c.kind == bye && c.posted == callOps:
		if waited > byeLinger {
			s.leave()
		}
	case waited <= limit:
	case c.posted < callOps:
		return lifecycle.Failf(result.PeerLost, "%s: %s returned -FI_EAGAIN for %v", c.name(), c.ops[c.posted].Kind(), limit)
	case c.pending[receiveReply]:
		return lifecycle.Failf(result.PeerLost, "%s got no reply within %v", c.name(), limit)
	default:
		return lifecycle.Failf(result.Hang, "%s was answered, but its send did not complete within %v", c.name(), limit)
	}
	return nil
}

func (s *session) leave() {
	if !s.left && s.identity.kind == hello {
		s.all.left++
	}
	s.left = true
}

// failed takes an error from the queue. The server may rightly be gone once it has the bye.
func (s *session) failed(err error) error {
	err = lifecycle.TrafficFailure(err)
	if s.calls[0].kind == bye && lifecycle.CauseOf(err) == result.PeerLost {
		s.leave()
		return nil
	}
	return fmt.Errorf("%s: %w", s.identity.client(), err)
}

func (s *session) complete(done *fabric.Completion) error {
	n, known := s.block.ops.Index(done.Context)
	if !known {
		return lifecycle.Failf(result.Violation, "%s got a completion with the unknown context %#x", s.identity.client(), done.Context)
	}
	c, op := &s.calls[n/callOps], n%callOps
	if !c.pending[op] || op >= c.posted {
		return lifecycle.Failf(result.Violation, "%s: a second completion of %s", c.name(), c.ops[op].Kind())
	}
	c.pending[op] = false
	if op == sendRequest {
		return nil
	}
	took := lifecycle.Now() - c.began
	body, err := c.checkReply(done)
	switch {
	case err != nil:
		return err
	case c.kind == lookup:
		s.oldName = bytes.Clone(body)
	case c.kind == hello:
		s.joined = true
		s.all.joined++
		s.all.firstReplies = append(s.all.firstReplies, took.Seconds())
	case c.kind.counts():
		s.all.answered(s, &c.header, took)
	}
	return nil
}

// checkReply checks the reply and what the server wrote before it, and returns its body.
func (c *call) checkReply(done *fabric.Completion) ([]byte, error) {
	if done.Len > longestMessage || done.Tag != c.tag() {
		return nil, lifecycle.Failf(result.Violation, "%s: a receive for the tag %#x completed with %d bytes and the tag %#x", c.name(), c.tag(), done.Len, done.Tag)
	}
	h, body, err := parse(c.reply.data[:done.Len])
	switch {
	case err != nil:
		return nil, fmt.Errorf("the reply to %s: %w", c.name(), err)
	case h.id == c.id && h.slot == c.slot && h.number < c.number:
		return nil, lifecycle.Failf(result.Violation, "%s was answered twice", h.name())
	case h != c.header:
		return nil, lifecycle.Failf(result.Violation, "%s got the reply to %s", c.name(), h.name())
	}
	if c.kind != lookup {
		err = c.verify(replyBody, body)
	}
	if err == nil && c.kind == push {
		err = c.verify(bulkData, c.bulk.data)
	}
	if err != nil {
		return nil, err
	}
	return body, errors.Join(c.reply.checkGuards(&h), c.bulk.checkGuards(&h))
}
