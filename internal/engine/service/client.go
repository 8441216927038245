package service

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// Client is the configuration of fabtput.
type Client struct {
	Config
	Address []byte
	// Barrier, if set, is called once the domain is open. No client starts until it returns.
	Barrier func()
}

const longestTrip = time.Minute

// clients is the sessions of one process. One thread steps them all.
type clients struct {
	*process
	*thread
	Client Client
	domain *fabric.Domain
	// open holds the sessions that have an endpoint.
	open []*session
	// joined counts those that have had a first reply, flowing those that have moved payload, and left those that said bye.
	joined, flowing, left int
	// began is zero until all have joined.
	began, ended time.Duration
	requests     int64
	trips        *hdrhistogram.Histogram
	firstReplies []float64
}

// Run plays Spec.Sessions clients to their end.
func (c Client) Run() result.Outcome {
	c.Spec = c.Spec.WithDefaults()
	p := newProcess(c.Config, 1)
	all := &clients{process: p, thread: p.threads[0], Client: c, trips: hdrhistogram.New(1, int64(longestTrip), 3)}
	return p.run(all.play, all.account)
}

func (c *clients) play(*thread) error {
	info, err := c.choose(c.Client.Address)
	if err != nil {
		return err
	}
	if uint64(c.Spec.Size) > info.MaxMessage {
		return lifecycle.Failf(result.Unsupported, "%s moves at most %d bytes in one operation", info.Provider, info.MaxMessage)
	}
	info.LimitQueues(queueSize)
	c.beat()
	if c.domain, err = openDomain(info); err != nil {
		return lifecycle.SetupFailure(err)
	}
	// The keys differ from those of an earlier life, for which an operation may still be on its way.
	c.domain.NumberKeysAfter(rand.Uint64N(1 << 30))
	c.fail(c.call())
	for _, s := range c.open {
		c.beat()
		c.fail(s.close())
	}
	return closeDomain(c.domain)
}

// call has the clients join one after another, so that each first reply is timed alone, and then run together.
func (c *clients) call() error {
	if err := c.awaitRelease(); err != nil {
		return err
	}
	for n := 0; n < c.Spec.Sessions && !c.halted.Load(); n++ {
		if err := c.join(n); err != nil {
			return err
		}
	}
	c.began = lifecycle.Now()
	if err := c.until(func() bool { return c.left == c.Spec.Sessions }, c.open...); err != nil {
		return err
	}
	if c.Spec.Modes.Has(work.Cancel) && !c.cancelled.Load() {
		return lifecycle.Failf(result.Timeout, "-c expects a signal, but the clients ended without one")
	}
	return nil
}

func (c *clients) awaitRelease() error {
	if c.Client.Barrier == nil {
		return nil
	}
	c.rest()
	released := make(chan struct{})
	go func() {
		c.Client.Barrier()
		close(released)
	}()
	c.events <- result.Event{Ready: true}
	for limit := lifecycle.Now() + c.JoinTimeout; !c.halted.Load() && !c.cancelled.Load(); {
		select {
		case <-released:
			return nil
		case <-time.After(tickInterval):
			if lifecycle.Now() > limit {
				return lifecycle.Failf(result.Timeout, "the barrier was not released within %v", c.JoinTimeout)
			}
		}
	}
	return nil
}

// join opens one client, and waits for its first reply.
func (c *clients) join(n int) (err error) {
	var name []byte
	if c.Spec.Returning {
		if name, err = c.oldName(n); err != nil || c.halted.Load() {
			return err
		}
	}
	s, err := c.openSession(n, hello, name)
	if err != nil {
		return err
	}
	if name != nil && !bytes.Equal(s.name, name) {
		return lifecycle.Failf(result.Unsupported, "%s gives an endpoint another name than the one asked for", c.domain.Info.Provider)
	}
	// The one before may still owe the server an acknowledgement.
	return c.until(func() bool { return s.joined }, c.open[max(len(c.open)-2, 0):]...)
}

// oldName asks the server, from an endpoint that serves for nothing else.
func (c *clients) oldName(n int) ([]byte, error) {
	s, err := c.openSession(n, lookup, nil)
	if err == nil {
		err = c.until(func() bool { return s.left }, s)
	}
	if err != nil || c.halted.Load() {
		return nil, err
	}
	c.open = c.open[:len(c.open)-1]
	if err := s.close(); err != nil {
		return nil, err
	}
	if len(s.oldName) == 0 {
		return nil, errors.New("--returning: the server has not met " + s.identity.client() + "; give the --seed and -k of the fabtput that died")
	}
	return s.oldName, nil
}

// until steps some sessions until the condition holds, or the process halts.
func (c *clients) until(done func() bool, sessions ...*session) error {
	for !done() && !c.halted.Load() {
		busy := false
		for _, s := range sessions {
			c.beat()
			worked, err := s.step()
			if err != nil {
				return err
			}
			busy = busy || worked
		}
		c.pace(busy)
	}
	return nil
}

// over reports whether a session that has asked for so many bytes is to leave.
func (c *clients) over(asked int64) bool {
	elapsed := c.now - c.began
	return c.cancelled.Load() || asked >= cmp.Or(c.Spec.Bytes, math.MaxInt64) || asked > 0 && elapsed >= cmp.Or(c.Spec.Duration, math.MaxInt64)
}

// answered records a request whose reply and data were right.
func (c *clients) answered(s *session, h *header, took time.Duration) {
	c.requests, c.ended = c.requests+1, c.now
	c.bytes.Add(h.payload())
	_ = c.trips.RecordValue(int64(min(took, longestTrip))) // within the histogram's range
	if !s.flowing {
		s.flowing = true
		c.flowing++
		if c.flowing == c.Spec.Sessions {
			c.events <- result.Event{Flowing: true}
		}
	}
}

func (c *clients) account(o *result.Outcome) {
	o.Sessions = result.Sessions{Completed: c.left, Failed: len(c.open) - c.left}
	if c.cancelled.Load() {
		o.Sessions.Completed, o.Sessions.Cancelled = 0, c.left
	}
	first := result.Summarize(c.firstReplies)
	o.Stats.Service = result.Service{Clients: c.joined, Requests: c.requests, FirstReply: first.Median, SlowestFirstReply: first.Max}
	if c.requests == 0 {
		return
	}
	at := func(percentile float64) float64 {
		return time.Duration(c.trips.ValueAtPercentile(percentile)).Seconds()
	}
	o.Stats.Latency = result.Latency{RoundTrips: c.requests, P50: at(50), P99: at(99), P999: at(99.9), Method: result.Request}
	setRates(o, c.ended-c.began)
}

func setRates(o *result.Outcome, window time.Duration) {
	if window > 0 {
		o.TransferSeconds = window.Seconds()
		o.Stats.BytesPerSecond = float64(o.Bytes) / o.TransferSeconds
		o.Stats.OpsPerSecond = float64(o.Stats.Service.Requests) / o.TransferSeconds
	}
}
