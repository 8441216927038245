package transfer

import (
	"errors"
	"slices"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

const tickInterval = 100 * time.Millisecond

// report is what a worker tells the process.
type report struct {
	from *worker
	err  error

	info                        *fabric.Info
	address                     []byte
	hello                       *wire.Initial
	domainOpen, barrierReleased bool
	// flowing counts the halves of a session that have begun to move payload.
	flowing int
	// slowStart tells of a session that took long to open, which fabtrun must not take for a hang.
	slowStart bool
	// failing is the error of a session that has yet to close.
	failing        error
	ended          *ending
	listenerClosed bool
	exited         bool
}

// program is what differs between fabtget and fabtput.
type program interface {
	// begin starts the work, once the provider is known.
	begin() error
	// handle takes a report, after the process has.
	handle(r report)
	// tick runs a few times a second.
	tick()
	// admitting is true while more sessions may come.
	admitting() bool
}

// process supervises the workers. It alone decides the outcome.
type process struct {
	config *Config
	// expected is the number of sessions that make the process flowing.
	expected   int
	othersJoin bool
	info       *fabric.Info
	reports    chan report

	workers   []*workerState
	placement lifecycle.Placement
	// begun holds the workers until all exist, so that the first fabric.Open counts them.
	begun chan struct{}
	// live counts the sessions that have not ended, and flowing the halves that have moved payload.
	live, flowing int
	announced     int64
	slowStarts    int64
	tally         tally
	growth        growth

	err       error
	signalled bool
	// halted is set when no more sessions may start, and retiring once the workers have been told to exit.
	halted, retiring bool
	// abandoned is set when a worker is given up for lost.
	abandoned bool
	// choosingFor is how long the search for a provider has taken.
	choosingFor time.Duration
	deadline    <-chan struct{}
}

func newProcess(c *Config, expected int) *process {
	return &process{config: c, expected: expected, begun: make(chan struct{}), reports: make(chan report, 4*work.MaxSessions)}
}

// run supervises a program to its end. peer is the server's address, if known.
func (p *process) run(prog program, peer []byte) result.Outcome {
	go func() {
		defer lifecycle.ExplainPanic()
		info, err := choose(p.config, peer)
		p.reports <- report{info: info, err: err}
	}()
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	for !p.abandoned && !p.finished(prog) {
		select {
		case r := <-p.reports:
			p.handle(r, prog)
		case signal := <-p.config.Signals:
			// What went wrong before the signal is the cause.
			for len(p.reports) > 0 {
				p.handle(<-p.reports, prog)
			}
			p.signal(signal)
		case <-ticker.C:
			p.watch()
			p.announce()
			prog.tick()
		case <-p.deadline:
			p.abandon(lifecycle.Failf(result.Cancelled, "a second signal cut the cancellation short"))
		}
	}
	p.awaitSignal()
	return p.outcome()
}

// finished retires the workers once the work is over, and says whether all have gone.
func (p *process) finished(prog program) bool {
	if p.info == nil {
		return p.halted
	}
	if !p.retiring && p.live == 0 && (p.halted || !prog.admitting()) {
		p.retiring, p.halted = true, true
		p.command(stop)
		for _, w := range p.workers {
			close(w.inbox)
		}
	}
	return p.retiring && !slices.ContainsFunc(p.workers, func(w *workerState) bool { return !w.exited })
}

func (p *process) handle(r report, prog program) {
	p.fail(r.err)
	p.fail(r.failing)
	var from *workerState
	if n := slices.IndexFunc(p.workers, func(w *workerState) bool { return w.worker == r.from }); n >= 0 {
		from = p.workers[n]
	}
	switch {
	case r.info != nil:
		node, near := r.info.Near()
		p.info, p.placement = r.info, lifecycle.Place(p.config.CPUs, node, near)
		if !p.halted {
			p.halt(prog.begin())
			close(p.begun)
		}
	case r.flowing > 0:
		p.flowing += r.flowing
		if p.flowing == 2*p.expected {
			p.notify(result.Event{Flowing: true})
		}
	case r.slowStart:
		p.slowStarts++
		p.notify(result.Event{Advances: p.slowStarts})
	case r.ended != nil:
		p.live--
		delete(from.peers, r.ended.session)
		p.tally.add(r.ended)
		p.fail(r.ended.err)
		if r.ended.cancelled && r.ended.err == nil && !p.config.has(work.Cancel) {
			p.fail(lifecycle.Failf(result.PeerLost, "the peer was cancelled, which only -c allows"))
		}
	case r.exited:
		p.live, from.exited = p.live-len(from.peers), true
		p.halt(r.err)
	case r.listenerClosed:
	default:
		p.halt(r.err)
	}
	prog.handle(r)
}

// fail keeps the first error, but prefers any to the loss of a peer, which
// another session's failure may have caused.
func (p *process) fail(err error) {
	if err == nil || errors.Is(err, errAborted) {
		return
	}
	if p.err == nil || (lifecycle.CauseOf(p.err) == result.PeerLost && lifecycle.CauseOf(err) != result.PeerLost && lifecycle.CauseOf(err) != result.Cancelled) {
		p.err = err
	}
}

// halt ends all sessions at once if there is an error.
func (p *process) halt(err error) {
	if err != nil {
		p.fail(err)
		p.halted = true
		p.command(abort)
	}
}

func (p *process) command(o order) {
	for _, w := range p.workers {
		w.command(o)
	}
}

func (p *process) notify(event result.Event) { p.halt(p.config.Notify(event)) }

func (p *process) announce() {
	if bytes := p.bytes(); bytes > p.announced {
		p.announced = bytes
		p.notify(result.Event{Bytes: bytes})
	}
}

func (p *process) bytes() (total int64) {
	for _, w := range p.workers {
		total += w.bytes.Load()
	}
	return total
}
