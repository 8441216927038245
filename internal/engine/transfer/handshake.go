package transfer

import (
	"cmp"
	"fmt"
	"math/bits"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// handshake is the state of a session that is connecting.
type handshake struct {
	// send is the initial or the ack; answer is a client's receive for the ack.
	send, answer queue
	answered     bool
	answerLength int
	ack          wire.Ack
	// counted is set once a gate no longer waits for the session.
	counted bool
}

// open implements task. It readies all that could fail before the peer hears
// of it, so that a server can still refuse.
func (s *session) open(w *worker) {
	s.worker, s.said, s.heard = w, wire.More, wire.More
	s.movedAt = w.now
	s.plant.open()
	if err := s.openLink(); err != nil {
		s.end(nameLimit(w.domain.Info, err))
	}
}

func (s *session) openLink() error {
	if err := s.link.open(s.worker, opPayload+s.payloadSlots(), 2, streamBytes, 2); err != nil {
		return err
	}
	receives := wire.Tags
	if w := s.spec(); w.Op == work.Tagged && (w.Latency || !s.source()) {
		receives = markReceives
	}
	s.channel.start(&s.link, s.initiates(), receives)
	s.handshake.send = queue{first: opHelloSend, size: 1, built: 1}
	if s.server {
		return s.prepareAck()
	}
	return s.prepareInitial()
}

// mostInFlight bounds the payload operations that a side has issued and not seen complete.
const mostInFlight = 512

// rmaSlots is how many RMA operations may be in flight.
func rmaSlots(info *fabric.Info, w work.Spec) int {
	most := cmp.Or(info.Quirks.MostInFlight, mostInFlight)
	return 1 << (bits.Len(uint(max(min(len(classicSizes)*w.Depth, info.TxSize, most), 1))) - 1)
}

func (s *session) prepareInitial() (err error) {
	if err := checkWork(s.info, *s.spec()); err != nil {
		return err
	}
	s.channel.peer, err = s.port.AV.Insert(s.peerAddress)
	if err != nil {
		return fmt.Errorf("bad address: %w", err)
	}
	s.hello.Address, s.hello.Needs = s.name, needsOf(s.info)
	s.prepareHello(opHelloSend, fabric.OpSend, s.channel.peer, 0, s.hello.Encode(s.messages.Bytes))
	s.prepareHello(opHelloRecv, fabric.OpRecv, fabric.AnyAddr, 0, s.helloBuffer(1))
	s.handshake.answer = queue{first: opHelloRecv, size: 1, built: 1}
	return nil
}

func (s *session) prepareAck() (err error) {
	s.channel.peer, err = s.port.AV.Insert(s.peerAddress)
	if err != nil {
		return lifecycle.Failf(result.PeerLost, "cannot reach the client: %w", err)
	}
	ack := &s.handshake.ack
	*ack = wire.Ack{Address: s.name, Extended: s.hello.Extended, Session: s.number}
	ack.Ordered, ack.WriteData = shortcuts(s.info, *s.spec())
	if s.refusal == nil {
		s.refusal = s.checkClient()
	}
	if s.refusal == nil {
		s.refusal = s.openStream()
	}
	var flags uint64
	if s.refusal != nil {
		ack.Refusal, ack.Reason, flags = refusalKind(s.refusal), s.refusal.Error(), fabric.DeliveryComplete
	}
	s.prepareHello(opHelloSend, fabric.OpSend, s.channel.peer, flags, ack.Encode(s.messages.Bytes))
	return nil
}

func needsOf(info *fabric.Info) wire.Needs {
	return wire.Needs{RawKeys: info.RawKeys(), Untagged: untagged(info)}
}

// checkClient refuses what the server's provider cannot do for this client.
func (s *session) checkClient() error {
	if own := needsOf(s.info); own != s.hello.Needs {
		return lifecycle.Failf(result.Setup, "the providers differ: fabtput's needs %+v, and fabtget's %+v", s.hello.Needs, own)
	} else if !s.hello.Extended && len(s.name) > wire.MaxAddress {
		return lifecycle.Failf(result.Unsupported, "the C fabtput cannot be sent an address of %d bytes", len(s.name))
	}
	return checkWork(s.info, *s.spec())
}

// shortcuts says how the provider lets a write be confirmed without waiting for
// its delivery: by a message ordered behind it, or by remote CQ data.
func shortcuts(info *fabric.Info, w work.Spec) (ordered, writeData bool) {
	if w.Size == 0 || w.Op == work.Read || w.Op.IsMessage() {
		return false, false
	}
	hasWriteData := info.CQDataSize >= 4 && !info.Quirks.NoWriteData && !info.Quirks.NoInjectWriteData
	return info.Order&fabric.SendAfterWrite != 0, w.Latency && hasWriteData && uint64(w.Size) <= info.MaxMessage
}

func refusalKind(err error) wire.Refusal {
	switch lifecycle.CauseOf(err) {
	case result.Limit:
		return wire.RefusedLimit
	case result.Setup:
		return wire.RefusedSetup
	}
	return wire.RefusedFailure
}

var refusalCauses = [...]result.Cause{
	wire.RefusedSetup: result.Setup, wire.RefusedLimit: result.Limit, wire.RefusedFailure: result.PeerLost,
}

func (s *session) stepHandshake() (bool, error) {
	defer s.worker.excuse(s, s.worker.tick())
	g := &s.handshake
	for _, q := range []*queue{&g.answer, &s.channel.recvs, &g.send} {
		if err := s.flush(q); err != nil {
			return true, s.handshakeFailure(err)
		}
	}
	sent := g.send.posted == 1
	switch {
	case s.server && sent && s.refusal != nil:
		return true, s.refusal
	case s.server && sent:
		s.startStream()
		return true, nil
	case g.answered:
		return true, s.takeAck()
	}
	return false, s.handshakeFailure(s.watchHandshake(sent && !s.pending[opHelloSend]))
}

// handshakeFailure keeps a refusal ahead of any trouble in delivering it.
func (s *session) handshakeFailure(err error) error {
	if err != nil && s.refusal != nil {
		return s.refusal
	}
	return err
}

// watchHandshake bounds the handshake. A C server answers nobody until all its
// sessions have joined, which is no stall while other clients are to come.
func (s *session) watchHandshake(delivered bool) error {
	waited, config := s.worker.now-s.waitingSince(), s.worker.config
	limit := config.StallTimeout
	if config.has(work.Cancel) {
		// A fault's short timeout is for noticing a loss. A busy peer may need longer to open an endpoint.
		limit = max(limit, lifecycle.DefaultStallTimeout)
	}
	switch {
	case delivered && s.worker.othersJoin:
		if waited >= config.JoinTimeout {
			return lifecycle.Failf(result.Timeout, "the server did not start the session within the join timeout of %v", config.JoinTimeout)
		}
	case waited < beforeTimeout(limit):
	case s.server:
		return lifecycle.Failf(result.PeerLost, "the client could not be reached for %v", limit)
	default:
		return lifecycle.Failf(result.PeerLost, "no answer from the address for %v: is fabtget running there, on the same provider?", limit)
	}
	return nil
}

func (s *session) takeAck() error {
	ack, err := wire.DecodeAck(s.helloBuffer(1)[:s.handshake.answerLength])
	switch {
	case err != nil:
		return err
	case ack.Refusal != wire.Accepted:
		return lifecycle.Failf(refusalCauses[ack.Refusal], "the server refused: %s", ack.Reason)
	case ack.Extended:
		s.number = ack.Session
	case !s.classicOnly || s.hello.Needs != wire.Needs{}:
		return lifecycle.Failf(result.Unsupported, "the server is the C fabtget, which runs only the classic workload")
	default:
		modes := s.spec().Modes
		s.hello.Extended, s.hello.Spec = false, classicSpec
		s.spec().Modes = modes
	}
	s.channel.peer, err = s.port.AV.Insert(ack.Address)
	if err != nil {
		return lifecycle.Failf(result.PeerLost, "cannot reach the session's endpoint: %w", err)
	}
	ordered, writeData := shortcuts(s.info, *s.spec())
	ack.Ordered, ack.WriteData = ack.Ordered && ordered, ack.WriteData && writeData
	s.handshake.ack = ack
	if err := s.openStream(); err != nil {
		return err
	}
	s.startStream()
	return nil
}
