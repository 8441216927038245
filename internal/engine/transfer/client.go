package transfer

import (
	"fmt"

	"fabt/internal/engine/wire"
	"fabt/internal/result"
)

// client is fabtput: it opens all its sessions at once.
type client struct {
	*process
	Client
}

// Run moves the workload and judges the result.
func (c Client) Run() result.Outcome {
	base := &client{Client: c}
	base.process = newProcess(&base.Config, c.Open)
	base.othersJoin = c.Open < c.Sessions
	if c.Soak {
		return base.run(newSoaker(base), c.Address)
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
	work := withDefaults(c.Workload, c.ExpectCancel)
	if err := work.Validate(); err != nil {
		return err
	}
	if err := checkLocked(c.info, window(work)*int64(c.Open)); err != nil {
		return err
	}
	if err := c.prepare(c.Open); err != nil {
		return err
	}
	for n := range c.Open {
		s := c.newSession(n, work)
		s.suitsC = suitsC(c.Workload)
		c.start(s)
	}
	return nil
}

func (c *client) newSession(number int, work wire.Workload) *session {
	return &session{
		hello:  wire.Initial{Sessions: c.Sessions, Extended: true, Workload: work},
		number: number, peerAddress: c.Address, reregister: c.Reregister,
	}
}

func (c *client) admitting() bool { return false }

func (c *client) tick() {}

// handle stops the other sessions when the two sides' set-ups disagree, since
// the server will answer no more.
func (c *client) handle(r report) {
	if r.ended != nil && r.ended.err != nil && causeOf(r.ended.err) == result.Setup {
		c.halt(r.ended.err)
	}
}
