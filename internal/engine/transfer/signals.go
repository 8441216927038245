package transfer

import (
	"os"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
	"fabt/internal/work"
)

// signal cancels the sessions if that is expected. Any other signal ends the
// process within lifecycle.AbortGrace, whatever the provider does.
func (p *process) signal(signal os.Signal) {
	if p.config.has(work.Cancel) && !p.signalled {
		p.signalled, p.halted = true, true
		p.command(stop)
		return
	}
	if p.signalled {
		// A repeated signal only hurries a cancellation that may yet end cleanly.
		p.command(stop)
	} else {
		p.halt(lifecycle.StoppedBy(signal))
	}
	if p.deadline == nil {
		p.deadline = lifecycle.After(lifecycle.AbortGrace)
	}
}

// awaitSignal holds a process with -c to its promise. When the peer's signal
// came first, this one's may still be on its way.
func (p *process) awaitSignal() {
	if !p.config.has(work.Cancel) || p.signalled || p.err != nil {
		return
	}
	if p.tally.sessions.Cancelled == 0 {
		p.fail(lifecycle.Failf(result.Timeout, "-c expects a signal, but the transfer ended without one"))
		return
	}
	select {
	case <-p.config.Signals:
	case <-lifecycle.After(work.CancelLimit):
		p.fail(lifecycle.Failf(result.Timeout, "the peer was cancelled, but no signal came here within %v", work.CancelLimit))
	}
}
