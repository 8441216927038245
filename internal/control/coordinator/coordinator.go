// Package coordinator owns a coordinator's life in the real world: it gives a
// machine.Machine its clock, its journal, its rendezvous and its agents.
package coordinator

import (
	"context"
	"errors"
	"time"

	"fabt/internal/control/launch"
	"fabt/internal/control/machine"
	"fabt/internal/control/protocol"
	"fabt/internal/control/rendezvous"
	"fabt/internal/control/store"
	"fabt/internal/control/suspend"
)

// farewellLimit is how long the agents get to confirm that they heard the verdict.
const farewellLimit = 3 * time.Second

// lingerPerNode is a little more than an Advance costs for each node.
const lingerPerNode = 2 * time.Microsecond

// ErrReplaced means that another coordinator has taken the run directory over.
var ErrReplaced = errors.New("another coordinator took the run directory over while this one stood still")

// Display shows a run's progress.
type Display interface {
	Notice(machine.Notice)
	// Progress is called often, with a function that may be slow.
	Progress(func() machine.Progress)
}

// Coordinator drives one Machine.
type Coordinator struct {
	Machine *machine.Machine
	Epoch   *store.Epoch
	Hub     rendezvous.Hub
	Display Display
	// Exits tells of launches that have ended. It may be nil.
	Exits <-chan launch.Exit
	// Cancel yields a reason when the operator wants the run cancelled.
	Cancel <-chan string
	// Suspending yields true before the process is stopped, and false after.
	Suspending <-chan bool

	// requests holds those that take effect with the next records.
	requests []store.Request
	// pauses counts those that the machine has been told of.
	pauses int
}

// Serve runs the machine until it is over. An error means that it had to be
// abandoned, so that only the journal, not the machine, knows what was recorded.
func (c *Coordinator) Serve(ctx context.Context) error {
	ticker := time.NewTicker(machine.Tick)
	defer ticker.Stop()
	for {
		if err := c.advance(); err != nil || c.Machine.Over() {
			return err
		}
		c.Display.Progress(c.Machine.Progress)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-c.Epoch.Replaced():
			return ErrReplaced
		case reason := <-c.Cancel:
			c.Machine.Cancel(reason)
		case stopping := <-c.Suspending:
			c.Machine.Suspending(stopping)
		case request := <-c.Epoch.Requests():
			c.carryOut(request)
		case exit := <-c.Exits:
			c.Machine.LaunchEnded(exit.Host, exit.Reason)
		case message := <-c.Hub.Messages():
			c.receive(message)
		case <-ticker.C:
		}
	}
}

func (c *Coordinator) carryOut(request store.Request) {
	switch request.Verb {
	case store.Pause:
		c.Machine.Pause()
	case store.Resume:
		c.Machine.Resume()
	case store.Cancel:
		c.Machine.Cancel("cancelled by fabtrun cancel")
	default:
		return // from a newer fabtrun, which will say that it got no answer
	}
	c.requests = append(c.requests, request)
}

// receive also takes the messages waiting behind one, so that they share a sync.
// An Advance visits every node, so in a large run it lingers for more.
func (c *Coordinator) receive(message rendezvous.Message) {
	began := time.Now()
	linger := min(time.Duration(c.Machine.Options.Topology.Size())*lingerPerNode, machine.Tick)
	for more := true; more; message, more = c.nextBy(began.Add(linger)) {
		// A message from another version may decode only in part, which is enough to name it.
		if status, err := protocol.Decode[protocol.Status](message.Data); status.Hello.Name != "" && (err == nil || status.Version != protocol.Version) {
			c.Machine.Receive(time.Now(), message.Peer, &status)
		}
		if time.Since(began) > machine.Tick {
			return
		}
	}
}

// nextBy takes a message that is waiting, or that comes before the deadline.
func (c *Coordinator) nextBy(deadline time.Time) (rendezvous.Message, bool) {
	select {
	case message := <-c.Hub.Messages():
		return message, true
	default:
	}
	// A timer is no finer than this, which would slow a small run down.
	if wait := time.Until(deadline); wait > time.Millisecond/2 {
		select {
		case message := <-c.Hub.Messages():
			return message, true
		case <-time.After(wait):
		}
	}
	return rendezvous.Message{}, false
}

// now tells the machine of any pause first, so that nothing is judged without knowing of it.
func (c *Coordinator) now() time.Time {
	now := time.Now()
	if pauses := suspend.Pauses(); pauses != c.pauses {
		c.pauses = pauses
		c.Machine.WasStopped()
	}
	return now
}

// advance records first and sends afterwards, since orders acknowledge results.
func (c *Coordinator) advance() error {
	out := c.Machine.Advance(c.now())
	if err := c.Epoch.Write(out.Logs, out.Records); err != nil {
		return err
	}
	for _, request := range c.requests {
		_ = request.Done() // the operator has given up and withdrawn it
	}
	c.requests = nil
	for _, notice := range out.Notices {
		c.Display.Notice(notice)
	}
	return c.send(out.Orders)
}

func (c *Coordinator) send(orders []machine.Dispatch) error {
	for _, dispatch := range orders {
		data, err := protocol.Encode(&dispatch.Orders)
		if err != nil {
			return err
		}
		c.Hub.Send(dispatch.Peer, data)
	}
	return nil
}

// Dismiss tells the agents how the run ended, and waits a little for them to leave.
func (c *Coordinator) Dismiss(final protocol.Final) {
	c.Machine.Dismiss(final)
	limit := suspend.Now().Add(farewellLimit)
	for c.send(c.Machine.Advance(c.now()).Orders) == nil && !c.Machine.Dismissed() && suspend.Now().Before(limit) {
		select {
		case message := <-c.Hub.Messages():
			c.receive(message)
		case <-time.After(machine.Tick):
		}
	}
}
