package service

import (
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/engine/lifecycle"
)

const (
	// An idle thread yields for yieldTime, and then naps for longer and longer.
	yieldTime   = 200 * time.Microsecond
	shortestNap = 20 * time.Microsecond
	longestNap  = 2 * time.Millisecond
)

// thread is a goroutine that calls the provider.
type thread struct {
	// cpu is -1 unless it is pinned, and node is the NUMA node that it ended on, or -1.
	cpu, node int
	// heartbeat is zero while the thread is not at work.
	heartbeat atomic.Uint64
	watchdog  lifecycle.Watchdog[uint64]

	beats uint64
	// now is the time of the last beat, and worked when the thread last had something to do.
	now, worked time.Duration
}

func (t *thread) run(body func(*thread) error) error {
	defer lifecycle.ExplainPanic()
	runtime.LockOSThread()
	t.beat()
	defer t.rest()
	err := body(t)
	t.node = lifecycle.CurrentNode()
	return err
}

// beat tells the watchdog that the last call returned.
func (t *thread) beat() {
	t.beats++
	t.heartbeat.Store(t.beats)
	t.now = lifecycle.Now()
}

// rest turns the watchdog off until the next beat.
func (t *thread) rest() { t.heartbeat.Store(0) }

// pace follows each round of polling. Threads may well outnumber the processors.
func (t *thread) pace(busy bool) {
	switch idle := t.now - t.worked; {
	case busy:
		t.worked = t.now
	case idle < yieldTime:
		_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) // cannot fail
	default:
		nap := unix.NsecToTimespec(int64(min(max(idle/16, shortestNap), longestNap)))
		_ = unix.Nanosleep(&nap, nil) // an interrupted nap is just shorter
	}
}
