package transfer

import (
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/engine/lifecycle"
)

// gauge measures the share of its time that a worker has work, while data flows.
// A spinning worker always uses its processor, so the gauge takes off what
// waiting costs: the idler, and polls that find nothing. It belongs to the worker's thread.
type gauge struct {
	running, stopped bool
	began            threadTimes
	waiting          time.Duration
	// emptyPoll is the quickest that a queue was found empty.
	emptyPoll time.Duration
	// share stays zero if the stream was too short to tell.
	share float64
}

// threadTimes holds the time in which a thread could have run, and that in which it did.
type threadTimes struct{ available, used time.Duration }

func readThreadTimes() threadTimes {
	return threadTimes{clock() - lifecycle.ThreadDelay(), threadCPUTime()}
}

func threadCPUTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // the clock exists
	return time.Duration(t.Nano())
}

func (g *gauge) start() {
	if !g.running && !g.stopped {
		g.running, g.began, g.emptyPoll = true, readThreadTimes(), time.Second
	}
}

// polled notes a round without a completion. One that took long has moved data
// inside the provider, so only what empty polls would have taken is waiting.
func (g *gauge) polled(took time.Duration, polls int) {
	const margin, overhead = 3, 2 * time.Microsecond
	if g.running && polls > 0 {
		g.emptyPoll = min(g.emptyPoll, took/time.Duration(polls))
		g.waiting += min(took, margin*g.emptyPoll*time.Duration(polls)+overhead)
	}
}

// idle runs the idler, and notes its cost.
func (g *gauge) idle(w *worker) error {
	if !g.running {
		return w.idler.idle(w.tasks, w.now)
	}
	before := threadCPUTime()
	err := w.idler.idle(w.tasks, w.now)
	g.waiting += threadCPUTime() - before
	return err
}

// stop ends the measurement when the worker's first stream does.
func (g *gauge) stop() {
	const shortest, least = 2 * time.Millisecond, 0.001
	if !g.running {
		return
	}
	g.running, g.stopped = false, true
	now := readThreadTimes()
	if available := now.available - g.began.available; available >= shortest {
		g.share = min(max(float64(now.used-g.began.used-g.waiting)/float64(available), least), 1)
	}
}
