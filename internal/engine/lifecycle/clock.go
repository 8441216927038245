package lifecycle

import (
	"bytes"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A cgroup freezer sends no signal, so a pause shows only in that a thread
// which sleeps for beatInterval wakes at least shortestPause late.
const (
	beatInterval  = 100 * time.Millisecond
	shortestPause = 400 * time.Millisecond
)

var (
	epoch = time.Now()
	clock pauseClock
)

// Now is how long the process has run, without the time that it spent stopped.
// Every timeout and figure of the two programs is measured by it.
func Now() time.Duration { return clock.now() }

// Paused is how long the process has been stopped.
func Paused() time.Duration {
	clock.now() // waits until a pause that has just ended is counted
	return time.Duration(clock.paused.Load()) - earlier.paused
}

// After is time.After by the clock of Now.
func After(d time.Duration) <-chan struct{} {
	due, end := make(chan struct{}), Now()+d
	go func() {
		for left := d; left > 0; left = end - Now() {
			time.Sleep(left)
		}
		close(due)
	}()
	return due
}

// pauseClock takes pauses out of the time since epoch. Before its first beat it sees none.
type pauseClock struct {
	// horizon is the time since epoch up to which no pause can have gone uncounted.
	horizon, paused atomic.Int64

	mu     sync.Mutex
	beaten sync.Cond
	// last is the time of the last beat, and queued the thread's run-queue delay by then.
	last, queued time.Duration
}

func (c *pauseClock) now() time.Duration {
	for {
		// beat stores in the opposite order, so paused is no older than horizon.
		horizon, paused := c.horizon.Load(), c.paused.Load()
		elapsed := time.Since(epoch)
		if horizon == 0 || int64(elapsed) < horizon {
			return elapsed - time.Duration(paused)
		}
		c.mu.Lock()
		for c.horizon.Load() == horizon {
			c.beaten.Wait()
		}
		c.mu.Unlock()
	}
}

// beat counts a pause if it comes late. Time in the run queue means a busy machine, and is none.
func (c *pauseClock) beat(at, queued time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	late := at - c.last - beatInterval - (queued - c.queued)
	if c.beaten.L == nil {
		c.beaten.L = &c.mu
	} else if late >= shortestPause {
		c.paused.Add(int64(late))
	}
	c.last, c.queued = at, queued
	c.horizon.Store(int64(at + beatInterval + shortestPause))
	c.beaten.Broadcast()
}

// run beats for ever, on a locked thread. It closes started after the first beat.
func (c *pauseClock) run(started chan<- struct{}) {
	schedstat, _ := unix.Open("/proc/thread-self/schedstat", unix.O_RDONLY|unix.O_CLOEXEC, 0) // without it the delay reads as zero
	c.beat(time.Since(epoch), runQueueDelay(schedstat))
	close(started)
	for {
		interval := unix.NsecToTimespec(int64(beatInterval))
		_ = unix.Nanosleep(&interval, nil) // an early beat does no harm
		c.beat(time.Since(epoch), runQueueDelay(schedstat))
	}
}

// ThreadDelay is how long the calling thread has waited for a processor in all.
func ThreadDelay() time.Duration {
	schedstat, err := unix.Open("/proc/thread-self/schedstat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0
	}
	defer unix.Close(schedstat) //nolint:errcheck // nothing was written
	return runQueueDelay(schedstat)
}

// runQueueDelay is how long a thread has been ready to run without a processor.
func runQueueDelay(schedstat int) time.Duration {
	var buffer [96]byte
	n, _ := unix.Pread(schedstat, buffer[:], 0)
	_, rest, _ := bytes.Cut(buffer[:max(n, 0)], []byte(" "))
	field, _, _ := bytes.Cut(rest, []byte(" "))
	if len(field) == 0 {
		return 0
	}
	delay, _ := strconv.ParseInt(string(field), 10, 64) // the kernel writes a number
	return time.Duration(delay)
}
