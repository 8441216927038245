package transfer

import (
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// listenerSlots is how many receives the listener keeps posted.
const listenerSlots = 64

// listener is the endpoint whose address fabtget publishes. It passes each
// initial message on to the process.
type listener struct {
	worker *worker
	link
	// unposted lists the receives to post again.
	unposted []int
	err      error

	closing    bool
	since      time.Duration
	nextCancel int
}

func (l *listener) flowing() bool { return false }

func (l *listener) mustPoll() bool { return false }

func (l *listener) queue() *link { return &l.link }

func (l *listener) open(w *worker) {
	l.worker = w
	err := l.link.open(w, listenerSlots, listenerSlots, 0, max(w.config.Total, listenerSlots))
	if err != nil {
		l.err = nameLimit(w.domain.Info, err)
		return
	}
	for n := range listenerSlots {
		l.prepareHello(n, fabric.OpRecv, fabric.AnyAddr, 0, l.helloBuffer(n))
		l.unposted = append(l.unposted, n)
	}
	l.err = l.repost()
	if l.err == nil {
		w.reports <- report{address: l.name}
	}
}

func (l *listener) repost() error {
	for len(l.unposted) > 0 {
		if posted, err := l.post(l.unposted[0], 1); posted == 0 {
			return err
		}
		l.unposted = l.unposted[1:]
	}
	return nil
}

func (l *listener) step() (busy, done bool) {
	l.blocked = false
	if l.err == nil && l.worker.order() == proceed {
		busy, l.err = l.listen()
		return busy, false
	}
	if l.port == nil {
		return true, true
	} else if !l.closing {
		l.closing, l.since = true, l.worker.now
	}
	l.nextCancel = l.cancelReceives(l.nextCancel)
	busy, err := l.drain()
	if err == nil && !busy && l.worker.now-l.since >= l.worker.config.StallTimeout {
		err = l.uncancelled()
	}
	if l.err == nil {
		l.err = err
	}
	return busy, l.err != nil || l.receivesEnded()
}

func (l *listener) listen() (bool, error) {
	if err := l.pollEvents(l.worker.now); err != nil && lifecycle.CauseOf(err) != result.PeerLost {
		return true, err
	}
	completions, err := l.port.CQ.Read()
	if err != nil {
		// A client that dies while it connects harms no other.
		err = l.settleError(err)
		if lifecycle.CauseOf(err) != result.PeerLost {
			return true, err
		}
		l.unposted = l.unposted[:0]
		for n, pending := range l.pending {
			if !pending {
				l.unposted = append(l.unposted, n)
			}
		}
	}
	for _, c := range completions {
		n, err := l.settle(c.Context)
		if err != nil {
			return true, err
		}
		l.unposted = append(l.unposted, n)
		hello, err := wire.DecodeInitial(l.helloBuffer(n)[:min(c.Len, uintptr(l.helloSlot))])
		if err != nil {
			return true, err
		}
		l.worker.reports <- report{hello: &hello}
		if err := l.forget(hello.Address); err != nil {
			return true, err
		}
	}
	return len(completions) > 0, l.repost()
}

// forget releases what the provider holds for a sender, of which a soak has no end.
// Only an address that was inserted can be removed.
func (l *listener) forget(sender []byte) error {
	if !l.worker.config.Spec.Soak || !l.info.Quirks.MapsSenders {
		return nil
	}
	addr, err := l.port.AV.Insert(sender)
	if err != nil {
		return lifecycle.Failf(result.PeerLost, "cannot reach the client: %w", err)
	}
	return l.port.AV.Remove(addr)
}

func (l *listener) close() report {
	if err := l.link.close(&pool{}, &pool{}); l.err == nil {
		l.err = err
	}
	return report{listenerClosed: true, err: l.err}
}
