package conform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"fabt/internal/engine/conform/fuzz"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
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
	l, err := s.listenOn(first.IP, publish)
	if err != nil {
		return failure(result.Setup, "%v", err)
	}
	defer l.Close() //nolint:errcheck // nothing is written to a listener
	conn, err := l.next(s.JoinTimeout)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return failure(result.Timeout, "no fabtput joined within %v", s.JoinTimeout)
	} else if err != nil {
		return failure(result.Setup, "%v", err)
	}
	hello := greeting{version.Number(), fuzzName, first.Outcome.Provider, first.Source, runtime.GOMAXPROCS(0)}
	go s.admitLanes(l, hello)
	return s.obey(conn, hello, own)
}

// admitLanes serves the further connections of a campaign. The verdict comes on the first.
func (s *supervisor) admitLanes(l *listener, hello greeting) {
	for lanes := 1; lanes < mostLanes; {
		conn, err := l.next(s.JoinTimeout)
		if errors.Is(err, os.ErrDeadlineExceeded) { // they join after the survey, however long that takes
			continue
		} else if err != nil {
			return
		}
		lanes++
		go func() {
			runtime.LockOSThread()
			s.obey(conn, hello, newWorkers(workerConfig{Options: s.Options}))
		}()
	}
}

// obey has workers carry out the orders that come on a connection.
func (s *supervisor) obey(conn *net.TCPConn, hello greeting, own *workers) result.Outcome {
	c, err := newChannel(conn, s.silenceLimit())
	if err != nil {
		return failure(result.Setup, "%v", err)
	}
	defer c.Close() //nolint:errcheck // the verdict does not depend on it
	err = send(c, hello)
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
	verdict := s.conduct(address, c, hello)
	_ = send(c, workerOrder{Verdict: &verdict}) // if fabtget is gone, it reports that itself
	return verdict
}

func (s *supervisor) conduct(address string, c *channel, hello greeting) result.Outcome {
	if hello.Version != version.Number() || hello.Case != fuzzName {
		return failure(result.Setup, "fabtget %s runs %q, but fabtput %s runs %s", hello.Version, hello.Case, version.Number(), fuzzName)
	}
	told := workerConfig{s.Options, hello.Source}
	told.Provider = cmp.Or(told.Provider, hello.Provider)
	x := newExecutor(s.Config, told, c)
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
		return s.campaign(address, x, hello.Processors)
	}
	trial := x.run(s.Program, fuzz.Patient)
	fmt.Fprint(s.Log, trial.Log)
	return trial.Outcome
}
