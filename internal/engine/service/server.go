package service

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// Server is the configuration of fabtget.
type Server struct {
	Config
	// Total is how many clients must leave in good order. Those that die do not count.
	Total int
	// MaxMemory bounds the bulk buffers of all clients together.
	MaxMemory int64
}

const (
	serverQueueSize = 8192
	// linger lets the provider acknowledge the last bye.
	linger = 20 * time.Millisecond
)

// server is what the threads share.
type server struct {
	*process
	port
	inbox
	roster
	domain    *fabric.Domain
	total     int
	maxMemory int64

	// inFlight counts the posted operations, of which the provider may bear only mostInFlight.
	inFlight     atomic.Int64
	mostInFlight int64
	// heard is the time of the last request. first and latest bound the counted ones.
	heard, first, latest atomic.Int64
	requests, rmas       atomic.Int64
	over                 atomic.Bool
}

// Run serves until Total clients have left.
func (c Server) Run() result.Outcome {
	s := &server{process: newProcess(c.Config, c.Spec.WithDefaults().Threads), total: c.Total, maxMemory: c.MaxMemory}
	s.init()
	return s.run(s.serve, s.account)
}

func (s *server) serve(t *thread) error {
	info, err := s.choose(nil)
	if err != nil {
		return err
	}
	info.SetThreadSafe()
	s.mostInFlight = int64(info.Quirks.MostInFlight)
	t.beat()
	domain, err := openDomain(info)
	if err != nil {
		return lifecycle.SetupFailure(err)
	}
	opened, err := domain.OpenMultiRecvPort(serverQueueSize, s.total, longestMessage)
	if _, refused := errors.AsType[*fabric.ThresholdError](err); refused {
		s.fail(lifecycle.Failf(result.Unsupported, "%w", err))
	} else if err != nil {
		s.fail(lifecycle.SetupFailure(err))
	} else {
		s.domain, s.port = domain, port{Port: opened, info: domain.Info, guard: serverGuard}
		s.fail(s.listen(t))
		t.beat()
		s.fail(s.unmapKeys())
		s.fail(s.close())
	}
	return cmp.Or(closeDomain(domain), s.memory.judge())
}

// listen publishes the address, and runs the threads.
func (s *server) listen(first *thread) error {
	name, err := s.Name()
	if err != nil {
		return err
	}
	if err := s.openInbox(); err != nil {
		return err
	}
	s.heard.Store(int64(lifecycle.Now()))
	s.events <- result.Event{Address: wire.FormatAddress(name)}
	var others sync.WaitGroup
	for _, t := range s.threads[1:] {
		others.Go(func() { s.fail(t.run(s.poll)) })
	}
	s.fail(s.poll(first))
	first.rest()
	others.Wait()
	return nil
}

// poller is a thread of the server.
type poller struct {
	*server
	*thread
	queue *fabric.SharedCQ
	// backlog holds the slots whose operation the provider has yet to take, and released the buffers to post again.
	backlog  []*slot
	released []int
}

func (s *server) poll(t *thread) error {
	if err := s.placement.Pin(t.cpu); err != nil {
		return err
	}
	p := &poller{server: s, thread: t, queue: s.CQ.Share()}
	defer p.queue.Free()
	for checked := t.now; !s.halted.Load() && !s.over.Load(); {
		t.beat()
		busy, err := p.read()
		if err == nil {
			err = cmp.Or(p.repost(), p.retry())
		}
		if err == nil && t == s.threads[0] && t.now-checked >= linger {
			checked, err = t.now, p.check()
		}
		if err != nil {
			return err
		}
		t.pace(busy)
	}
	return nil
}

// read takes the completions at hand.
func (p *poller) read() (busy bool, err error) {
	p.reading.RLock()
	defer p.reading.RUnlock()
	completions, err := p.queue.Read()
	if failed, ok := errors.AsType[*fabric.CompletionError](err); ok {
		return true, p.failed(failed)
	} else if err != nil {
		return true, lifecycle.TrafficFailure(err)
	}
	completions = plantCompletions(p, completions)
	for i := range completions {
		p.beat()
		if err := p.complete(&completions[i]); err != nil {
			return true, err
		}
	}
	return len(completions) > 0, nil
}

func (p *poller) complete(done *fabric.Completion) error {
	if n, ok := p.find(done.Context); ok {
		return p.receive(n, done)
	}
	s := p.slotOf(done.Context)
	if s == nil {
		return lifecycle.Failf(result.Violation, "a completion has the unknown context %#x", done.Context)
	}
	return p.finish(s, done.Context, nil)
}

// failed lets a service outlive its clients: an error that says that a peer is gone ends only that peer.
func (p *poller) failed(e *fabric.CompletionError) error {
	if s := p.slotOf(e.Context); s != nil {
		return p.finish(s, e.Context, e)
	}
	err := lifecycle.TrafficFailure(e)
	if lifecycle.CauseOf(err) != result.PeerLost {
		return fmt.Errorf("receiving requests: %w", err)
	}
	if n, ok := p.find(e.Context); ok && e.Flags&fabric.MultiRecv != 0 {
		return p.release(n)
	}
	return nil
}

// check ends the service when its work is done, or when a deadline has passed.
func (p *poller) check() error {
	if err := p.ReadEvent(); err != nil {
		err = lifecycle.TrafficFailure(err)
		if lifecycle.CauseOf(err) != result.PeerLost {
			return err
		}
	}
	var left, staying int
	var missed *peer
	for _, client := range p.everyone() {
		pending, err := client.checkPending(p.now, p.patience())
		switch {
		case err != nil:
			return err
		case client.first.kind == lookup:
		case client.left.Load() && !pending:
			left++
		case client.lost.Load() == nil:
			staying++
			missed = cmp.Or(missed, client)
		default:
			missed = client
		}
	}
	quiet := p.now - time.Duration(p.heard.Load())
	switch {
	case left >= p.total:
		p.over.Store(quiet >= linger)
	case left+staying >= p.total && quiet > max(p.StallTimeout, p.patience()+tickInterval):
		return lifecycle.Failf(result.PeerLost, "no request came for %v, and only %d of %d clients had left; %s", p.StallTimeout, left, p.total, missed.fate())
	case quiet > p.JoinTimeout && missed != nil:
		return lifecycle.Failf(result.PeerLost, "no request came for %v, and only %d of %d clients had left; %s", p.JoinTimeout, left, p.total, missed.fate())
	case quiet > p.JoinTimeout:
		return lifecycle.Failf(result.Timeout, "only %d of %d clients joined within %v", left, p.total, p.JoinTimeout)
	}
	return nil
}

func (s *server) account(o *result.Outcome) {
	figures := result.Service{Requests: s.requests.Load(), Returned: s.returned}
	for _, client := range s.everyone() {
		if client.first.kind == lookup {
			continue
		}
		figures.Clients++
		if client.left.Load() {
			o.Sessions.Completed++
		} else {
			o.Sessions.Failed++
			figures.Lost++
			figures.LostRequests += client.requests.Load()
		}
	}
	figures.MemoryPerClient, figures.Memory = s.memory.perClient(), s.memory.curve()
	o.Stats.Service, o.Stats.Operations, o.Stats.Registrations = figures, s.rmas.Load(), int64(len(s.blocks))
	o.Stats.LocalSegments, o.Stats.RemoteSegments = o.Stats.Operations, o.Stats.Operations
	setRates(o, time.Duration(s.latest.Load()-s.first.Load()))
}
