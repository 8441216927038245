package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/urfave/cli/v2"

	"fabt/internal/control/machine"
	"fabt/internal/control/store"
	"fabt/internal/judge/sweep"
	"fabt/internal/result"
	"fabt/internal/work/suite"
)

// start begins a run, or continues the unfinished one that the flags describe.
func start(c *cli.Context, server bool) error {
	r := withoutArgs(c)
	s := &session{plan: r.plan(), options: r.options(machine.Options{Topology: machine.Topology{Server: server}}), name: r.nodeName(), output: r.output()}
	topology := &s.options.Topology
	s.options.Step = r.count("step", 1, machine.MaxUnits)
	switch {
	case server && !r.given("dir") && (topology.Listen == "" || s.options.Step > 0):
		r.refuse("fabtrun server needs --dir, or without --step, --listen")
	case s.plan.Settings.Sweep != nil && topology.Size() < 2:
		r.refuse("a sweep needs at least two nodes: give --launcher or --hosts, or use fabtrun server")
	case s.plan.Settings.Sweep != nil && topology.Size() > sweep.MaxNodes:
		r.refuse("a sweep takes at most %d nodes, not %d: sweep the cluster in parts", sweep.MaxNodes, topology.Size())
	case s.plan.Settings.ChecksHealth() && topology.Size() > 2:
		r.refuse("health checks one node, alone or with one partner, not %d: start it on each, as with srun fabtrun --suite health", topology.Size())
	}
	if r.err != nil {
		return r.err
	}
	if s.options.Step > 0 {
		if done, err := s.beyondLastStep(r); done {
			return err
		}
	}
	if err := s.open(r.path("dir"), r.given("seed")); err != nil {
		return err
	}
	err := s.conduct(c.Context)
	if c.Bool("bisect") && s.judged != nil {
		return forBisect(s.judged, err)
	}
	return err
}

// beyondLastStep prints the report for the step after the last.
func (s *session) beyondLastStep(r *reader) (bool, error) {
	steps := len(machine.Listing(&s.plan.Settings))
	switch {
	case s.plan.Settings.Open():
		return true, errors.New("--step needs numbered steps, so name the providers and devices instead of all")
	case suite.NeedsLaterSteps(s.plan.Settings.Steps):
		return true, errors.New("--step goes through the steps in order, so put each after those that it needs")
	case s.options.Step <= steps:
		return false, nil
	case s.options.Step > steps+1:
		return true, fmt.Errorf("--step %d: the suite has %d steps, and step %d prints the report", s.options.Step, steps, steps+1)
	}
	return true, s.output.deliverRun(r.String("dir"), s.plan.RunID)
}

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

// open finds or makes the run directory, and the run in it that goes on.
func (s *session) open(path string, seedGiven bool) (err error) {
	named := s.plan.RunID != ""
	s.plan.RunID = cmp.Or(s.plan.RunID, freshRunID())
	topology := &s.options.Topology
	switch {
	case path != "":
	case topology.Server || topology.Launcher != "":
		path = "fabtrun-" + unsafeInName.ReplaceAllString(s.plan.RunID, "_")
		say("the run directory is %s", path)
	default:
		if path, err = os.MkdirTemp("", "fabtrun-"); err != nil {
			return fmt.Errorf("cannot make a temporary run directory; give --dir: %w", err)
		}
		s.temporary = true
	}
	if s.dir, err = store.Create(path); err != nil {
		return err
	}
	watched, err := s.dir.Watch()
	if err != nil {
		return err
	}
	if watched.Liveness == result.Alive {
		return s.dir.Busy()
	}
	if named || s.options.Step > 0 {
		return s.findUnfinished(named, seedGiven)
	}
	return nil
}

// findUnfinished looks for the run that these same flags began.
func (s *session) findUnfinished(named, seedGiven bool) error {
	id := ""
	if named {
		id = s.plan.RunID
	}
	earlier, err := s.dir.Load(id)
	switch {
	case errors.Is(err, store.ErrNoRun):
	case err != nil:
		return fmt.Errorf("%w; to start afresh, give another --dir", err)
	case !earlier.Unfinished():
	case !earlier.Plan.Settings.Equal(&s.plan.Settings) || seedGiven && earlier.Plan.Seed != s.plan.Seed,
		!earlier.Options.Topology.Like(&s.options.Topology):
		say("starting a new run, since the unfinished run %s has other settings", earlier.Plan.RunID)
	case !named && (earlier.Options.Step == 0 || earlier.StepDone(s.options.Step)):
		// Without an id, only a script that is going through its steps continues a run.
	default:
		s.continues = earlier
		if s.options.Step == 0 {
			say("continuing the unfinished run %s", earlier.Plan.RunID)
		} else if earlier.StepDone(s.options.Step) {
			say("step %d of run %s is on record, so it does not run again; fabtrun rerun repeats steps", s.options.Step, earlier.Plan.RunID)
		}
	}
	return nil
}
