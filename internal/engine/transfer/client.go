package transfer

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/result"
	"fabt/internal/work"
)

// client is fabtput: it opens all its sessions at once.
type client struct {
	*process
	Client
	// held is true at the barrier, and readyAt is when the wait there began.
	held        bool
	readyAt     time.Duration
	openDomains int
}

// Run moves the workload and judges the result.
func (c Client) Run() result.Outcome {
	c.Spec.Sessions = cmp.Or(c.Spec.Sessions, c.Total)
	base := &client{Client: c}
	base.process = newProcess(&base.Config, c.Spec.Sessions)
	base.othersJoin = c.Spec.Sessions < c.Total
	if c.Spec.Soak {
		return base.run(newSoakClient(base), c.Address)
	}
	return base.run(base, c.Address)
}

// prepare checks the address, and starts workers for that many sessions.
func (c *client) prepare(sessions int) error {
	if err := c.info.CheckAddress(c.Address); err != nil {
		return fmt.Errorf("bad address: %w", err)
	}
	return c.startWorkers(sessions)
}

func (c *client) begin() error {
	spec := c.Spec.WithDefaults()
	if err := wire.Validate(spec); err != nil {
		return err
	}
	need := footprint(spec) * int64(spec.Sessions)
	if spec.Bidirectional {
		need *= 2
	}
	if err := checkLocked(c.info, need); err != nil {
		return err
	}
	if err := c.prepare(spec.Sessions); err != nil {
		return err
	}
	c.held = c.Barrier != nil
	if !c.held {
		c.startSessions()
	}
	return nil
}

func (c *client) startSessions() {
	for n := range c.Spec.Sessions {
		s := c.newSession(n, c.Spec.WithDefaults())
		s.classicOnly = classicOnly(c.Spec)
		if c.Spec.Bidirectional {
			back := c.newSession(n, *s.spec())
			s.hello.Pair = rand.Uint64() | 1 // zero is no pair
			back.hello.Pair, back.hello.Reverse = s.hello.Pair, true
			c.start(back)
		}
		c.start(s)
	}
}

func (c *client) newSession(number int, spec work.Spec) *session {
	return &session{hello: wire.Initial{Sessions: c.Total, Extended: true, Spec: spec}, number: number, peerAddress: c.Address}
}

func (c *client) admitting() bool { return c.held }

func (c *client) tick() {
	if c.held && !c.halted && c.readyAt != 0 && clock()-c.readyAt >= c.JoinTimeout {
		c.halt(lifecycle.Failf(result.Timeout, "the barrier was not released within the join timeout of %v", c.JoinTimeout))
	}
}

func (c *client) handle(r report) {
	switch {
	case r.ended != nil && r.ended.err != nil && lifecycle.CauseOf(r.ended.err) == result.Setup:
		// The two sides' set-ups disagree, so the server will answer no other session.
		c.halt(r.ended.err)
	case !c.held || c.halted:
	case r.domainOpen:
		c.openDomains++
		if c.openDomains == len(c.workers) {
			c.enterBarrier()
		}
	case r.barrierReleased:
		c.held = false
		c.startSessions()
	}
}

func (c *client) enterBarrier() {
	c.readyAt = clock()
	c.notify(result.Event{Ready: true})
	go func() {
		c.Barrier()
		c.reports <- report{barrierReleased: true}
	}()
}
