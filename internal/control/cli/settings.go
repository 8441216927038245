package cli

import (
	"cmp"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fabt/internal/control/launch"
	"fabt/internal/control/machine"
	"fabt/internal/control/scenario"
	"fabt/internal/judge/compare"
	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/text/version"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// suite reads the flags that choose the steps.
func (r *reader) suite() *suite.Suite {
	vars := map[string]string{}
	for _, item := range r.list("var") {
		name, value, ok := strings.Cut(item, "=")
		vars[name] = value
		if !ok {
			r.check("var", fmt.Errorf("%q is not NAME=VALUE", item))
		}
	}
	s, err := suite.Load(suite.Split(cmp.Or(r.String("suite"), suite.Classic)), vars)
	if err != nil {
		r.refuse("%w", err)
		return &suite.Suite{}
	}
	for i := range s.Steps {
		r.check("suite", scenario.Check(&s.Steps[i]))
	}
	shape := r.shape()
	if shape.Table() && r.String("suite") == suite.Perf {
		s.Steps = shape.Steps()
	} else if shape.Table() {
		r.refuse("--op, --size and --bidirectional are for --suite perf alone")
	}
	r.check("only", s.Only(r.list("only")))
	if err := s.Reshape(shape); err != nil {
		r.refuse("%w", err)
	}
	r.exclusive("bytes", "duration")
	s.Resize(r.size("bytes"), r.limit("duration", 0))
	return s
}

func (r *reader) cpus() string {
	if r.given("cpus") {
		_, _, err := text.ParseCPUs(r.String("cpus"))
		r.check("cpus", err)
	}
	return r.String("cpus")
}

// plan reads everything that holds for a run's whole life.
func (r *reader) plan() *machine.Plan {
	steps, settings := r.suite(), r.fabric()
	settings.Suite, settings.Steps, settings.CPUs = steps.Name, steps.Steps, r.cpus()
	settings.Shape = *r.shape()
	settings.Repeat, settings.Retries = r.count("repeat", 1, machine.MaxUnits), r.retries(settings.Steps)
	settings.CancelAfter = r.duration("cancel-after", 2*time.Second)
	settings.StepTimeout, settings.StallTimeout = r.limit("step-timeout", 0), r.limit("stall-timeout", 0)
	if slices.Contains(suite.Split(r.String("suite")), "faults") {
		steps.AllowStall(settings.StallTimeout)
	}
	settings.Strict, settings.Threshold = r.strict(), r.threshold()
	if err := settings.Check(); err != nil {
		r.refuse("%w", err)
	}
	settings.Env = work.FabricVariables(os.Environ())
	r.health(&settings)
	r.sweep(&settings)
	settings.Expect = r.expectations()
	r.baseline(&settings)
	return &machine.Plan{RunID: r.runID(), Fabt: version.String(), Seed: r.seed(), Settings: settings, Flags: r.repeatFlags()}
}

// baseline finds out now, not after the run, whether it can be compared with.
func (r *reader) baseline(settings *machine.Settings) {
	if !r.given("baseline") || r.err != nil {
		return
	}
	if len(settings.Libraries) > 1 {
		r.refuse("give --baseline or a second --libfabric, not both")
		return
	}
	base, err := loadDocument(r.String("baseline"), "")
	if err == nil {
		planned := &result.Document{Format: result.Format, Suite: settings.Suite, Steps: machine.Listing(settings)}
		if settings.Open() {
			planned.Steps = base.Steps // the variants are not known yet
		}
		_, err = compare.Runs(base, planned, settings.Threshold)
	}
	r.check("baseline", err)
	settings.Baseline = base
}

func (r *reader) seed() uint64 {
	if !r.given("seed") {
		return 1 + mathrand.Uint64N(1<<48) // exact wherever JSON numbers are floats
	}
	seed, err := strconv.ParseUint(r.String("seed"), 10, 64)
	if err != nil {
		r.check("seed", fmt.Errorf("%q is not a whole number", r.String("seed")))
	}
	return seed
}

// runID is "" where the user and the scheduler gave none.
func (r *reader) runID() string { return cmp.Or(r.String("run-id"), launch.JobID()) }

func freshRunID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
}

// repeatFlags are those that a command needs to run one of the steps again.
func (r *reader) repeatFlags() []string {
	var flags []string
	if r.given("suite") {
		names := suite.Split(r.String("suite"))
		for i, name := range names {
			if path, err := filepath.Abs(name); err == nil && !suite.IsBuiltin(name) {
				names[i] = path
			}
		}
		flags = append(flags, "--suite", strings.Join(names, ","))
	}
	if r.Bool("bidirectional") {
		flags = append(flags, "--bidirectional")
	}
	for _, item := range r.list("var") {
		flags = append(flags, "--var", item)
	}
	for _, flag := range []string{"bytes", "duration", "op", "size", "sessions", "verify", "cpus", "cancel-after", "step-timeout", "stall-timeout", "min-bandwidth", "max-latency"} {
		if r.given(flag) {
			flags = append(flags, "--"+flag, r.String(flag))
		}
	}
	return flags
}
