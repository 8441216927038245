package service

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

const tickInterval = 100 * time.Millisecond

// process supervises the threads of either program. Its own goroutine never
// calls the provider, so it can outlive a hang.
type process struct {
	Config
	threads []*thread
	events  chan result.Event
	// placement is settled before the second thread starts.
	placement lifecycle.Placement

	info  atomic.Pointer[fabric.Info]
	bytes atomic.Int64
	// halted tells the threads to give up, and cancelled tells a client to leave in good order.
	halted, cancelled atomic.Bool
	// returning is set once a client has asked for its old name.
	returning atomic.Bool

	mu  sync.Mutex
	err error
}

func newProcess(c Config, threads int) *process {
	p := &process{Config: c, events: make(chan result.Event, 4)}
	for n := range threads {
		t := &thread{cpu: -1, node: -1}
		if len(c.CPUs) > 0 {
			t.cpu = c.CPUs[n%len(c.CPUs)]
		}
		p.threads = append(p.threads, t)
	}
	// The threads must race in the provider, not take turns in Go's scheduler.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), threads+2))
	return p
}

// fail keeps the first error, and halts the threads.
func (p *process) fail(err error) {
	if err == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err == nil {
		p.err = err
	}
	p.halted.Store(true)
}

// run runs body on the first thread. If that ends, account adds its figures to the outcome.
func (p *process) run(body func(*thread) error, account func(*result.Outcome)) result.Outcome {
	done := make(chan struct{})
	go func() {
		defer close(done)
		p.fail(p.threads[0].run(body))
	}()
	ended := p.supervise(done)
	if open := fabric.OpenHandles(); ended && open != 0 {
		p.fail(lifecycle.Failf(result.Leak, "%d handles were never closed", open))
	}
	p.mu.Lock()
	o := lifecycle.Finish(lifecycle.Outcome(p.err), p.info.Load())
	p.mu.Unlock()
	o.Bytes, o.Released = p.bytes.Load(), o.Released && ended
	if ended {
		account(&o)
		var nodes []int
		for _, t := range p.threads {
			if t.node >= 0 {
				nodes = append(nodes, t.node)
			}
		}
		o.Stats.Placement = p.placement.Describe(nodes)
	}
	o.Stats.CPUSeconds, o.Stats.PeakMemory = lifecycle.CPUTime().Seconds(), lifecycle.MemoryFigure("VmHWM")
	return o
}

// supervise returns false if it gave the threads up for lost.
func (p *process) supervise(done <-chan struct{}) bool {
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	var deadline <-chan struct{}
	for announced := int64(0); ; {
		select {
		case <-done:
			for len(p.events) > 0 {
				p.fail(p.Notify(<-p.events))
			}
			return true
		case event := <-p.events:
			p.fail(p.Notify(event))
		case signal := <-p.Signals:
			if p.Spec.Modes.Has(work.Cancel) && !p.cancelled.Swap(true) {
				continue
			}
			p.fail(lifecycle.StoppedBy(signal))
			if deadline == nil {
				deadline = lifecycle.After(lifecycle.AbortGrace)
			}
		case <-deadline:
			return false
		case <-ticker.C:
			if err := p.watch(); err != nil {
				p.fail(err)
				return false
			}
			if bytes := p.bytes.Load(); bytes > announced {
				announced = bytes
				p.fail(p.Notify(result.Event{Bytes: bytes}))
			}
		}
	}
}

// patience is how long a process waits for its own provider. It is shorter than
// the wait for a peer, so that the side with the cause speaks first.
func (p *process) patience() time.Duration { return max(p.StallTimeout*3/4, lifecycle.ShortestHang) }

// watch finds a thread that is stuck in a call.
func (p *process) watch() error {
	info := p.info.Load()
	for _, t := range p.threads {
		stuck := t.watchdog.Tick(t.heartbeat.Load(), tickInterval)
		switch {
		case stuck < p.patience():
		case info != nil && stuck < info.Quirks.LongestCall+lifecycle.ShortestHang:
		case info != nil:
			detail := fmt.Sprintf("a call into provider %s did not return within %v", info.Provider, stuck)
			if p.returning.Load() {
				detail += ", after a client returned under its old name"
			}
			return lifecycle.Failf(result.Hang, "%s", detail)
		case stuck >= lifecycle.DefaultStallTimeout: // finding the providers is slow on some nodes
			return lifecycle.Failf(result.Hang, "fi_getinfo did not return within %v", stuck)
		}
	}
	return nil
}
