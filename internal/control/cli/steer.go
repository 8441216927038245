package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"fabt/internal/control/store"
	"fabt/internal/result"
)

// ask passes a request to the live coordinator.
func (t *target) ask(verb store.Verb, done string) error {
	if err := t.dir.Ask(t.own, verb); err != nil {
		return midRunError{fmt.Errorf("cannot %s run %s: %w", verb, t.Plan.RunID, err)}
	}
	say("run %s %s", t.Plan.RunID, done)
	return nil
}

// revive prepares to take the run over.
func (t *target) revive(r *reader) (*session, error) {
	if t.latest.Liveness == result.Alive {
		return nil, t.dir.Busy()
	}
	before := t.Options
	if t.Phase.State == result.RunTimedOut {
		before.Timeout = -1 // that limit is known to be too short
	}
	s := &session{options: r.options(before), name: r.nodeName(), output: r.output(), dir: t.dir, continues: t.Run}
	s.options.Reinstate = true
	if r.err == nil && t.Options.Topology.Size() > 1 && s.options.Topology.Size() == 1 {
		r.refuse("the run was across nodes, and cannot go on with only one")
	}
	return s, r.err
}

func pause(c *cli.Context) error {
	t, err := findTarget(c)
	if err != nil {
		return err
	}
	if !t.live() {
		return midRunError{fmt.Errorf("run %s has no live coordinator to pause; it is %s", t.Plan.RunID, t.Phase.State)}
	}
	return t.ask(store.Pause, "pauses when its running steps have ended")
}

func resume(c *cli.Context) error {
	t, err := findTarget(c)
	if err != nil {
		return err
	}
	r := &reader{Context: c}
	if t.live() {
		if r.given("hosts") || r.given("hostfile") {
			return errors.New("a live run keeps its nodes; cancel it first, and then resume it on the new ones")
		}
		return t.ask(store.Resume, "goes on")
	}
	if !t.Unfinished() {
		say("run %s has finished; fabtrun rerun repeats its steps", t.Plan.RunID)
		return t.deliver(r)
	}
	s, err := t.revive(r)
	if err != nil {
		return err
	}
	return s.conduct(c.Context)
}

func (t *target) deliver(r *reader) error {
	output := r.output()
	doc, err := t.Document(t.dir.Path)
	if err = cmp.Or(r.err, err); err != nil {
		return err
	}
	return output.deliver(doc)
}

func cancel(c *cli.Context) error {
	t, err := findTarget(c)
	switch {
	case err != nil:
		return err
	case t.live():
		return t.ask(store.Cancel, "is being cancelled")
	case t.Phase.State == result.RunFinished || t.Phase.State == result.RunCancelled || t.Phase.State == result.RunTimedOut:
		say("run %s has already ended; it is %s", t.Plan.RunID, t.Phase.State)
		return nil
	case t.latest.Liveness == result.Alive:
		return t.dir.Busy()
	}
	// With no coordinator to do it, take the run over just to record its end.
	s := &session{options: t.Options, dir: t.dir, continues: t.Run}
	epoch, machine, err := s.claim()
	if err != nil {
		return err
	}
	machine.Close("cancelled by fabtrun cancel")
	out := machine.Advance(time.Now())
	if err := cmp.Or(epoch.Write(out.Logs, out.Records), epoch.Close()); err != nil {
		return err
	}
	say("run %s is cancelled", t.Plan.RunID)
	return nil
}

func rerun(c *cli.Context) error {
	t, err := findTarget(c)
	if err != nil {
		return err
	}
	r := &reader{Context: c}
	var steps []int
	switch {
	case t.Plan.Settings.Sweep != nil:
		return errors.New("a sweep retests its own suspects; start a new one, with --hosts to narrow it")
	case c.Bool("failed") && r.given("from"):
		return errors.New("give --failed or --from, not both")
	case c.Bool("failed"):
		steps = t.Failed()
	case r.given("from"):
		steps, err = t.From(r.String("from"))
	default:
		steps, err = t.From("1")
	}
	if err != nil {
		return err
	}
	if len(steps) == 0 && !t.Unfinished() {
		say("no step of run %s has failed", t.Plan.RunID)
		return t.deliver(r)
	}
	s, err := t.revive(r)
	if err != nil {
		return err
	}
	s.rerun = steps
	return s.conduct(c.Context)
}
