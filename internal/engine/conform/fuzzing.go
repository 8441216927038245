package conform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"fabt/internal/engine/conform/fuzz"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/text/version"
)

// fuzzName stands in a greeting for the name of a case.
const fuzzName = "--fuzz"

// FuzzConfig is what fabtput needs to run a campaign or, if there is one, the Program.
type FuzzConfig struct {
	Config
	Seed     uint64
	Duration time.Duration
	// Avoid has the names of known findings, or patterns for them.
	Avoid []string
	// Tell gets the tally a few times a second.
	Tell func(result.Tally)
}

// supervisor is either side's own process, which never loads the provider.
type supervisor struct {
	FuzzConfig
	// loaded is what its first worker ran on, and summary the campaign so far.
	loaded  atomic.Pointer[result.Outcome]
	summary atomic.Pointer[result.Fuzz]
}

// ServeFuzz is fabtget's side. It publishes an address, and has workers do what fabtput asks.
func ServeFuzz(ctx context.Context, config Config, publish func(address string) error) result.Outcome {
	s := &supervisor{FuzzConfig: FuzzConfig{Config: config}}
	return s.supervise(ctx, func() result.Outcome { return s.serve(publish) })
}

// Fuzz is fabtput's side.
func Fuzz(ctx context.Context, config FuzzConfig, address string) result.Outcome {
	s := &supervisor{FuzzConfig: config}
	return s.supervise(ctx, func() result.Outcome { return s.direct(address) })
}

func (s *supervisor) supervise(ctx context.Context, work func() result.Outcome) (o result.Outcome) {
	ended := make(chan result.Outcome, 1)
	go func() {
		runtime.LockOSThread() // the workers end with this thread
		o := work()
		stopWorkers()
		ended <- o
	}()
	select {
	case o = <-ended:
	case <-ctx.Done():
		o = failure(result.Cancelled, "%v", context.Cause(ctx))
	}
	o.Fuzz = s.summary.Load()
	stopWorkers()
	o = lifecycle.Finish(o, nil)
	loaded := s.loaded.Load()
	if loaded != nil {
		o.Provider, o.Device, o.Changed = loaded.Provider, loaded.Device, loaded.Changed
	}
	return o
}

// silenceLimit is more than a side can spend on its own workers between two messages.
func (s *supervisor) silenceLimit() time.Duration { return 4 * max(s.StallTimeout, startLimit) }

func (s *supervisor) serve(publish func(string) error) result.Outcome {
	own := newWorkers(workerConfig{Options: s.Options})
	first, err := own.with(nil)
	if err != nil {
		return failure(result.Setup, "%v", err)
	} else if first.NoIP != "" {
		return failure(result.Setup, "%s", first.NoIP)
	}
	s.loaded.Store(&first.Outcome)
	conn, err := s.admitOn(first.IP, publish)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return failure(result.Timeout, "no fabtput joined within %v", s.JoinTimeout)
	} else if err != nil {
		return failure(result.Setup, "%v", err)
	}
	c, err := newChannel(conn, s.silenceLimit())
	if err != nil {
		return failure(result.Setup, "%v", err)
	}
	defer c.Close() //nolint:errcheck // the verdict does not depend on it
	err = send(c, greeting{version.Number(), fuzzName, first.Outcome.Provider, first.Source})
	for err == nil {
		var e workerOrder
		e, err = receive[workerOrder](c)
		if e.Verdict != nil {
			return *e.Verdict
		} else if err == nil {
			err = send(c, own.run(e))
		}
	}
	return failure(result.PeerLost, "lost fabtput: %v", err)
}

func (s *supervisor) direct(address string) result.Outcome {
	c, hello, err := join(address, s.StallTimeout, s.silenceLimit())
	if err != nil {
		return lifecycle.Outcome(err)
	}
	defer c.Close() //nolint:errcheck // the verdict does not depend on it
	verdict := s.conduct(c, hello)
	_ = send(c, workerOrder{Verdict: &verdict}) // if fabtget is gone, it reports that itself
	return verdict
}

func (s *supervisor) conduct(c *channel, hello greeting) result.Outcome {
	if hello.Version != version.Number() || hello.Case != fuzzName {
		return failure(result.Setup, "fabtget %s runs %q, but fabtput %s runs %s", hello.Version, hello.Case, version.Number(), fuzzName)
	}
	told := workerConfig{s.Options, hello.Source}
	told.Provider = cmp.Or(told.Provider, hello.Provider)
	x := &executor{Config: s.Config, put: newWorkers(told), third: newWorkers(told), get: c, records: map[string]record{}, ran: func() {}}
	first, err := x.put.with(nil)
	if err != nil {
		return failure(result.Setup, "%v", err)
	}
	x.own = first.workerInfo
	s.loaded.Store(&first.Outcome)
	if first.Outcome.Provider != hello.Provider {
		return failure(result.Setup, "fabtget uses provider %q, but fabtput %q", hello.Provider, first.Outcome.Provider)
	}
	if s.Program == nil {
		return s.campaign(x)
	}
	trial := x.run(s.Program, fuzz.Patient)
	fmt.Fprint(s.Log, trial.Log)
	return trial.Outcome
}

const (
	// shrinkingGrace is how long the last failure may shrink after the campaign's time is up.
	shrinkingGrace = 20 * time.Second
	tellEvery      = 200 * time.Millisecond
	// mostUnjudged programs in a row may fail for a reason that is not the provider's.
	mostUnjudged = 10
)

func (s *supervisor) campaign(x *executor) result.Outcome {
	c := &fuzz.Campaign{Seed: s.Seed, Run: x.run, Log: s.Log}
	for _, name := range s.Avoid {
		c.Avoid = append(c.Avoid, fuzz.Avoided(name))
	}
	var told time.Duration
	x.ran = func() {
		c.Runs++
		if lifecycle.Now()-told > tellEvery {
			told = lifecycle.Now()
			s.summary.Store(c.Summary())
			s.Tell(s.summary.Load().Tally)
		}
	}
	c.Offer = x.survey()
	if !c.Offer.CanTransfer() {
		return failure(result.Setup, "no endpoint of %s opens on both sides", x.own.Outcome.Provider)
	}
	fmt.Fprintf(s.Log, "fuzzing with --seed %d for %v\n", s.Seed, s.Duration)
	began := lifecycle.Now()
	c.Runs, c.Overdue = 0, func() bool { return lifecycle.Now()-began > s.Duration+shrinkingGrace }
	defer func() { s.summary.Store(c.Summary()) }()
	var unjudged []string
	for inARow, count := 0, 0; lifecycle.Now()-began < s.Duration || c.Programs == 0; {
		unable := c.Step()
		if unable == nil {
			inARow = 0
			continue
		}
		inARow, count = inARow+1, count+1
		if inARow >= mostUnjudged || unable.Cause == result.PeerLost || unable.Cause == result.Cancelled {
			return *unable
		}
		fmt.Fprintln(s.Log, "a program could not be judged:", result.Because(unable.Cause, unable.Detail))
		unjudged = []string{text.Plural(count, "program") + ": could not be judged, the last for " + result.Because(unable.Cause, unable.Detail)}
	}
	if c.Passed+c.Failed == 0 {
		return failure(result.Unsupported, "none of %s ran to its end", text.Plural(int(c.Programs), "program"))
	}
	if c.Unlisted > 0 {
		unjudged = append(unjudged, text.Plural(int(c.Unlisted), "failure")+": not listed, since there is no room for more findings")
	}
	return result.Outcome{
		Result: result.OK, TransferSeconds: (lifecycle.Now() - began).Seconds(), Stats: result.Stats{Operations: c.Calls, Unchecked: unjudged},
	}
}
