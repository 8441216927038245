// Package conform owns the processes that run conformance cases and the fuzzer's programs.
//
// Package cases writes a program, and package runner runs it in fabtput (Direct). That moves
// both processes in lockstep: its own through a host.Host, and fabtget's (Serve) through a TCP
// side channel. So nothing progresses unless the program says so, and the order of events is
// the same on a busy machine as on an idle one.
package conform

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work/catalog"
	"fabt/internal/work/program"
)

// Config is what both sides of a case need.
type Config struct {
	lifecycle.Options
	Case catalog.Case
	// Program, if set, runs in place of the case's script.
	Program []program.Statement
	// Log gets each of fabtput's statements, or of fabtget's calls, before it is made.
	Log io.Writer
	// Advanced, if set, hears that the case gets further, so that a slow one is not taken for hung.
	Advanced func(count int64)
}

// patience is how long a completion may take, after the last other one. A
// network loses packets, and hardware has retry timers that run for seconds.
func (c Config) patience(software, oneNode bool) time.Duration {
	const least = 500 * time.Millisecond
	switch {
	case !software:
		return max(c.StallTimeout, least)
	case !oneNode:
		return max(c.StallTimeout/4, least)
	default:
		return max(c.StallTimeout/20, least)
	}
}

// process is one side's part in a case.
type process struct {
	Config
	// current is the call into libfabric that has not returned yet.
	current  atomic.Pointer[call]
	advances atomic.Int64

	mu   sync.Mutex
	info *fabric.Info
	host *host.Host
	// lacks has the classes of transfer that the provider does not offer.
	lacks uint64
}

// Serve is fabtget's side. It publishes an address, and does what the case asks.
func Serve(ctx context.Context, config Config, publish func(address string) error) result.Outcome {
	return run(ctx, config, func(p *process) result.Outcome { return p.serve(publish) })
}

// Direct is fabtput's side. It runs the case against the published address.
func Direct(ctx context.Context, config Config, address string) result.Outcome {
	return run(ctx, config, func(p *process) result.Outcome { return p.direct(address) })
}

// run returns without waiting for work, which may be stuck in the provider.
func run(ctx context.Context, config Config, work func(*process) result.Outcome) result.Outcome {
	p := &process{Config: config}
	o := p.watch(ctx, onThread(func() result.Outcome { return work(p) }))
	p.mu.Lock()
	defer p.mu.Unlock()
	return lifecycle.Finish(o, p.info)
}

// choose settles on the provider and device that a transfer would take.
func (p *process) choose(provider string, peer []byte) error {
	defer p.current.Store(nil)
	p.current.Store(&call{name: "fi_getinfo"})
	if p.Case.Cacheless() {
		if err := turnCachesOff(); err != nil {
			return err
		}
	}
	if err := fabric.SwitchProtocols(p.Case.Setting); err != nil {
		return err
	}
	info, lacks, err := discover(func(caps uint64) ([]*fabric.Info, error) {
		return lifecycle.Options{Provider: provider, Iface: p.Iface}.Find(caps, peer)
	})
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.info, p.host, p.lacks = info, host.New(info), lacks
	return nil
}

// execute makes a request of this process's own host.
func (p *process) execute(request host.Request) host.Reply {
	c := call{name: callName(request), allowance: p.info.Quirks.LongestCall}
	switch request.(type) {
	case host.Poll, host.Post, host.Cancel:
		c.brief = p.info.Quirks.Software && p.info.Quirks.LongestCall == 0
	}
	defer p.current.Store(nil)
	p.current.Store(&c)
	return p.host.Serve(request)
}

func callName(request host.Request) string {
	named, hasName := request.(fmt.Stringer)
	if !hasName {
		return "a step that makes no libfabric call"
	}
	return named.String()
}

func failure(cause result.Cause, format string, args ...any) result.Outcome {
	return lifecycle.Outcome(lifecycle.Failf(cause, format, args...))
}
