package transfer

import (
	"errors"
	"fmt"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// link is a port with its table of operations and its message buffers. It
// accounts for every operation: one post, one completion.
type link struct {
	port *fabric.Port
	// ownDomain stands in for the worker's, where each endpoint needs one.
	ownDomain *fabric.Domain
	info      *fabric.Info
	ops       fabric.Ops
	pending   []bool
	// inFlight counts the pending operations, and receiving the receives among them.
	inFlight, receiving int
	// blocked is set when the provider has pushed back since the last step began.
	blocked bool
	// cannotCancel is set when the provider does not implement fi_cancel.
	cannotCancel bool
	// eventsAt is when the event queue was last found empty.
	eventsAt time.Duration

	// name is the port's address, whose length sets the room for each handshake message.
	name      []byte
	helloSlot int

	messages *fabric.Memory
	mr       fabric.MR
}

// open makes a link for that many operations, handshake messages and bytes of
// other messages. After an error, close releases what was made.
func (l *link) open(w *worker, operations, hellos, messageBytes, peers int) (err error) {
	l.info, l.pending = w.domain.Info, make([]bool, operations)
	l.ops, err = fabric.AllocOps(operations)
	if err != nil {
		return err
	}
	domain := w.domain
	if l.info.Quirks.OneEndpoint {
		l.ownDomain, err = openDomain(l.info)
		if err != nil {
			return err
		}
		domain = l.ownDomain
	}
	// The spare entries are for the remote CQ data of writes.
	l.port, err = domain.OpenPort(2*operations, peers, w.config.has(work.Wait))
	if err != nil {
		return err
	}
	l.name, err = l.port.Name()
	if err != nil {
		return err
	}
	l.helloSlot = shortHelloSlot
	if size := len(l.name); size > wire.MaxLongAddress {
		return lifecycle.Failf(result.Unsupported, "the provider's addresses have %d bytes, but the most is %d", size, wire.MaxLongAddress)
	} else if size > wire.MaxAddress {
		l.helloSlot = longHelloSlot
	}
	l.messages, err = fabric.Alloc(hellos*l.helloSlot + messageBytes)
	if err != nil {
		return err
	}
	l.mr, err = l.port.Register(l.messages.Bytes, fabric.Send|fabric.Recv)
	return err
}

// helloBuffer is the room for handshake message n.
func (l *link) helloBuffer(n int) []byte { return l.messages.Bytes[n*l.helloSlot:][:l.helloSlot] }

// prepare sets operation n up to carry one message.
func (l *link) prepare(n int, kind fabric.Kind, peer fabric.Addr, flags, tag uint64, message []byte) {
	op := &l.ops.All[n]
	op.Reset(kind, peer, flags, tag)
	op.AddLocal(message, &l.mr)
}

// prepareHello is prepare for a handshake message, which is tagged only where it must be.
func (l *link) prepareHello(n int, kind fabric.Kind, peer fabric.Addr, flags uint64, message []byte) {
	switch {
	case l.info.Caps&fabric.Msg != 0:
		l.prepare(n, kind, peer, flags, 0, message)
	case kind == fabric.OpSend:
		l.prepare(n, fabric.OpTaggedSend, peer, flags, wire.HelloTag, message)
	default:
		l.prepare(n, fabric.OpTaggedRecv, peer, flags, wire.HelloTag, message)
	}
}

func receives(kind fabric.Kind) bool { return kind == fabric.OpRecv || kind == fabric.OpTaggedRecv }

// post posts up to count operations from first on, and returns how many.
func (l *link) post(first, count int) (int, error) {
	posted, err := l.port.Post(l.ops.All[first : first+count])
	for n := first; n < first+posted; n++ {
		l.expect(n)
	}
	l.blocked = l.blocked || posted < count
	if err != nil {
		return posted, lifecycle.TrafficFailure(err)
	}
	return posted, nil
}

// expect accounts for the post of operation n.
func (l *link) expect(n int) {
	kind := l.ops.All[n].Kind()
	if kind.Injects() {
		return
	}
	l.pending[n] = true
	l.inFlight++
	if receives(kind) {
		l.receiving++
	}
}

// answer is the next operation of a queue, to be posted when operation after completes.
// A receive that has been built meanwhile is posted on the way, which saves a call into C.
type answer struct {
	after          int
	from, receives *queue
}

// await reads the completion queue up to that many times. An answer that it posts is used up.
func (l *link) await(tries int, a *answer) ([]fabric.Completion, error) {
	if a.from == nil {
		return l.port.CQ.Spin(tries)
	}
	var receive *fabric.Op
	if a.receives.posted < a.receives.built {
		receive = &l.ops.All[a.receives.next()]
	}
	completions, posted, err := l.port.Answer(tries, receive, &l.ops.All[a.after], &l.ops.All[a.from.next()])
	if posted.Receive {
		l.expect(a.receives.next())
		a.receives.posted++
	}
	if posted.Answer {
		l.expect(a.from.next())
		a.from.posted++
		*a = answer{}
	}
	return completions, err
}

// queue is a ring of operations within a link's table, posted in order.
type queue struct {
	first, size int // size is a power of two
	// built and posted count operations since the start.
	built, posted int
}

func (q *queue) slot(count int) int { return count & (q.size - 1) }

// next is the operation of the table that is to be posted next.
func (q *queue) next() int { return q.first + q.slot(q.posted) }

// flush posts what has been built, until the provider pushes back.
func (l *link) flush(q *queue) error {
	for q.posted < q.built {
		slot := q.slot(q.posted)
		count := min(q.built-q.posted, q.size-slot)
		posted, err := l.post(q.first+slot, count)
		q.posted += posted
		if err != nil || posted < count {
			return err
		}
	}
	return nil
}

// settle accounts for a completion, and returns its operation.
func (l *link) settle(context uintptr) (int, error) {
	n, ok := l.ops.Index(context)
	if !ok {
		return 0, lifecycle.Failf(result.Violation, "a completion has context %#x, which was never posted", context)
	} else if !l.pending[n] {
		return 0, lifecycle.Failf(result.Violation, "a second completion came for one %s", l.ops.All[n].Kind())
	}
	l.pending[n] = false
	l.inFlight--
	if receives(l.ops.All[n].Kind()) {
		l.receiving--
	}
	return n, nil
}

// settleError accounts for an error from the queue, and classifies it.
func (l *link) settleError(err error) error {
	var failed *fabric.CompletionError
	if !errors.As(err, &failed) {
		return lifecycle.TrafficFailure(err)
	}
	if _, ok := l.ops.Index(failed.Context); !ok {
		return lifecycle.TrafficFailure(fmt.Errorf("error completion: %w", err))
	}
	n, twice := l.settle(failed.Context)
	if twice != nil {
		return twice
	}
	return lifecycle.TrafficFailure(fmt.Errorf("%s completed with: %w", l.ops.All[n].Kind(), err))
}

// eventInterval keeps the event queue, which is nearly always empty, off the data path.
const eventInterval = 50 * time.Millisecond

// pollEvents returns the next entry of the event queue as a failure.
func (l *link) pollEvents(now time.Duration) error {
	if now-l.eventsAt < eventInterval {
		return nil
	}
	if err := l.port.ReadEvent(); err != nil {
		return lifecycle.TrafficFailure(err)
	}
	l.eventsAt = now
	return nil
}

// cancelReceives cancels the pending receives from operation next on, and returns
// where to resume. Nothing else can be cancelled dependably, and only completions
// tell the result.
func (l *link) cancelReceives(next int) int {
	if l.info.Quirks.NoCancel != "" {
		return len(l.pending)
	}
	for ; next < len(l.pending); next++ {
		op := &l.ops.All[next]
		if !l.pending[next] || !receives(op.Kind()) {
			continue
		}
		err := l.port.Cancel(op)
		if errors.Is(err, fabric.ErrAgain) {
			break
		}
		l.cannotCancel = l.cannotCancel || errors.Is(err, fabric.ErrNoSys)
	}
	return next
}

// receivesEnded is true once no receive is left that could be expected to complete.
func (l *link) receivesEnded() bool { return l.receiving == 0 || l.info.Quirks.NoCancel != "" }

// uncancelled is the failure of receives that outlast fi_cancel.
func (l *link) uncancelled() error {
	if l.cannotCancel {
		return lifecycle.Failf(result.Violation, "%d receives stay pending, because fi_cancel returns -FI_ENOSYS", l.receiving)
	}
	return lifecycle.Failf(result.Hang, "%d receives never completed after fi_cancel", l.receiving)
}

// drain takes in completions after the work has ended. Errors are expected then,
// but the accounts must still balance.
func (l *link) drain() (bool, error) {
	completions, err := l.port.CQ.Read()
	var failed *fabric.CompletionError
	if errors.As(err, &failed) {
		if _, ok := l.ops.Index(failed.Context); ok {
			_, err = l.settle(failed.Context)
			return true, err
		}
		return true, nil
	} else if err != nil {
		return false, lifecycle.TrafficFailure(err)
	}
	for _, c := range completions {
		if c.Flags&fabric.RemoteCQData == 0 || c.Context != 0 {
			if _, err := l.settle(c.Context); err != nil {
				return true, err
			}
		}
	}
	return len(completions) > 0, nil
}

// close releases the link and the pools that go with it. Memory is
// freed only once nothing can touch it.
func (l *link) close(payload, replies *pool) error {
	if l.port != nil {
		deregister := func() error { return errors.Join(l.mr.Close(), payload.deregister(), replies.deregister()) }
		first, second := l.port.Close, deregister
		if l.info.MRMode&fabric.MREndpoint != 0 {
			first, second = second, first
		}
		if err := errors.Join(first(), second()); err != nil {
			return lifecycle.Failf(result.Leak, "%w", err)
		}
	}
	var err error
	if l.ownDomain != nil {
		err = l.ownDomain.Close()
	}
	for _, memory := range []*fabric.Memory{l.ops.Memory, l.messages, payload.memory, replies.memory} {
		if memory != nil {
			err = errors.Join(err, memory.Close())
		}
	}
	return err
}
