package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"fabt/internal/control/coordinator"
	"fabt/internal/control/machine"
	"fabt/internal/control/protocol"
	"fabt/internal/control/store"
	"fabt/internal/control/suspend"
	"fabt/internal/judge"
	"fabt/internal/result"
)

// session is this process's turn as a run's coordinator.
type session struct {
	plan    *machine.Plan
	options machine.Options
	// name is this node's.
	name   string
	output output

	dir       *store.Dir
	temporary bool
	// continues is the run that goes on, with the steps to repeat; nil for a new one.
	continues *store.Run
	rerun     []int
	// judged is the document that was delivered, if one was.
	judged *result.Document
}

// claim takes the directory over and makes the machine, which has recorded nothing yet.
func (s *session) claim() (*store.Epoch, *machine.Machine, error) {
	if s.continues != nil {
		s.plan = s.continues.Plan
	}
	epoch, err := s.dir.Claim(s.plan.RunID, s.continues)
	if err != nil {
		return nil, nil, err
	}
	s.options.LogDir = epoch.LogDir()
	if s.continues != nil {
		return epoch, machine.Continue(s.continues.State, s.options, s.rerun, time.Now()), nil
	}
	return epoch, machine.Begin(s.plan, s.options, time.Now()), nil
}

// coordinate serves the run, and hands it to conclude before the agents are told
// how it ended. conclude also gets the error that cut the serving short, if any.
func (s *session) coordinate(ctx context.Context, show coordinator.Display, conclude func(*machine.Machine, error) error) (err error) {
	ctx, cancel := onSignal(ctx)
	epoch, machine, err := s.claim()
	if err != nil {
		return err
	}
	defer func() { _ = epoch.Close() }() // every record that counts has been synced
	agents, err := coordinator.StartAgents(s.dir, &s.options, s.name)
	if err != nil {
		return err
	}
	defer agents.Close()
	if agents.Invitation != "" && s.options.Step == 0 {
		say("%s", agents.Invitation)
	}
	c := &coordinator.Coordinator{Machine: machine, Epoch: epoch, Hub: agents.Hub, Exits: agents.Exits, Display: show, Cancel: cancel, Suspending: suspend.Catch()}
	served := c.Serve(ctx)
	err = conclude(machine, served)
	if !errors.Is(served, coordinator.ErrReplaced) {
		final := protocol.Final{Exit: exitStatus(err), Message: "the run passed"}
		if err != nil {
			final.Message = err.Error()
		}
		c.Dismiss(final)
	}
	return err
}

// conduct runs the steps and delivers the report.
func (s *session) conduct(ctx context.Context) error {
	show := newDisplay(s)
	err := s.coordinate(ctx, show, func(m *machine.Machine, served error) error {
		show.close()
		if served != nil {
			return s.abandon(served)
		}
		if m.Err() != nil && !m.FailsHealth() {
			return m.Err()
		}
		doc, err := s.document(m.State)
		if err != nil {
			return err
		}
		if m.Err() != nil {
			doc.Errors = append(doc.Errors, m.Err().Error())
			judge.Verdict(doc)
		}
		if s.temporary && doc.Verdict == result.VerdictPass {
			doc.Dir = ""
		}
		if err := s.output.deliver(doc); err != nil && !errors.Is(err, errFailed) {
			return midRunError{err}
		}
		s.hint(doc)
		s.judged = doc
		return s.explainVerdict(doc)
	})
	switch {
	case !s.temporary:
	case exitStatus(err) == exitFail:
		say("the run directory is kept: %s", s.dir.Path)
	default:
		err = errors.Join(err, os.RemoveAll(s.dir.Path))
	}
	return err
}

// hint speaks only to a terminal, since a job's log must end with the count line.
func (s *session) hint(doc *result.Document) {
	if len(s.plan.Settings.Expect) > 0 || !decorated(os.Stderr) {
		return
	}
	if hint := knownHint(doc); hint != "" {
		say("%s", hint)
	}
}

// explainVerdict words a failure for the clients, who do not see the report.
func (s *session) explainVerdict(doc *result.Document) error {
	err := verdictError(doc)
	if err != nil && doc.Reason != "" {
		return fmt.Errorf("%w: %s; the server has the report", err, doc.Reason)
	} else if err != nil {
		return fmt.Errorf("%w; the server has the report", err)
	}
	return nil
}

func (s *session) document(state *machine.State) (*result.Document, error) {
	if s.options.Step > 0 {
		return state.StepDocument(s.dir.Path, s.options.Step)
	}
	return state.Document(s.dir.Path)
}

// abandon reports what reached the journal, which may be less than the machine knew.
func (s *session) abandon(cause error) error {
	if errors.Is(cause, coordinator.ErrReplaced) {
		return midRunError{cause}
	}
	dir, err := store.Open(s.dir.Path)
	if err != nil {
		return midRunError{cause}
	}
	recorded, err := dir.Load(s.plan.RunID)
	if err != nil || recorded.Options.Coordinator != s.options.Coordinator {
		return cause
	}
	if doc, err := s.document(recorded.State); err == nil {
		doc.Reason, doc.Errors = cause.Error(), append(doc.Errors, "the run was not recorded to its end")
		judge.Verdict(doc)
		_ = s.output.deliver(doc) // the cause matters more
	}
	return midRunError{fmt.Errorf("%w; fabtrun resume %s goes on from what was recorded", cause, s.dir.Path)}
}
