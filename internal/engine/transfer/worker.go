package transfer

import (
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// task is a session or the listener.
type task interface {
	// open never fails: a task that cannot start is done at its first step.
	open(w *worker)
	// step does what can be done without waiting.
	step() (busy, done bool)
	// flowing is true while delay costs speed.
	flowing() bool
	// mustPoll is true if a long wait is itself timed, or may be the provider at work on a large operation.
	mustPoll() bool
	queue() *link
	close() report
}

// order is what the process wants of all its tasks. It only ever rises.
type order int32

const (
	proceed order = iota
	// stop ends streams early but cleanly.
	stop
	abort
)

// worker is a thread with a domain of its own, and the tasks on that domain.
type worker struct {
	// starvation may be read once the worker has exited.
	starvation lifecycle.Starvation

	config *Config
	// othersJoin is true in a client that opens only some of the sessions.
	othersJoin bool
	cpu        int // or -1
	reports    chan<- report

	inbox   chan task
	waiting atomic.Int32 // tasks in the inbox
	orders  atomic.Int32
	// heartbeat changes while the worker runs, and is zero while it has no task.
	heartbeat atomic.Int64
	bytes     atomic.Int64
	idler     *idler
	placement *lifecycle.Placement

	// The rest belongs to the worker's thread.
	domain *fabric.Domain
	tasks  []task
	now    time.Duration
	moved  int64
	// startedAt is when a session last opened, or began to stream.
	startedAt time.Duration
	// tries is how often a session reads an empty queue in one step.
	tries int
	gauge gauge
	// node is the NUMA node that the thread ended on.
	node int
}

func (w *worker) order() order { return order(w.orders.Load()) }

// command passes an order on, from any goroutine.
func (w *worker) command(o order) {
	w.orders.Store(int32(max(o, w.order())))
	w.idler.wake()
}

// assign hands a task over, from any goroutine.
func (w *worker) assign(t task) {
	w.waiting.Add(1)
	w.inbox <- t
	w.idler.wake()
}

// tick reads the clock, which tasks otherwise take from now.
func (w *worker) tick() time.Duration {
	w.now = clock()
	return w.now
}

// run serves tasks until the inbox closes.
func (w *worker) run(info *fabric.Info, begun <-chan struct{}) {
	defer lifecycle.ExplainPanic()
	<-begun
	// The thread is never unlocked, so only another worker inherits its settings.
	runtime.LockOSThread()
	var affinity unix.CPUSet
	if unix.SchedGetaffinity(0, &affinity) == nil {
		defer unix.SchedSetaffinity(0, &affinity) //nolint:errcheck // it was the mask
	}
	w.heartbeat.Store(int64(w.tick()))
	err := w.prepareThread()
	if err == nil {
		w.domain, err = openDomain(info)
	}
	if err != nil {
		w.heartbeat.Store(0)
		w.reports <- report{from: w, exited: true, err: nameLimit(info, err)}
		return
	}
	w.reports <- report{domainOpen: true}
	for w.heartbeat.Store(0); w.accept(); w.heartbeat.Store(0) {
		w.starvation.During(w.serve)
	}
	w.heartbeat.Store(int64(w.tick()))
	w.node = lifecycle.CurrentNode()
	err = w.domain.Close()
	if err != nil {
		err = lifecycle.Failf(result.Leak, "%w", err)
	}
	w.heartbeat.Store(0)
	w.reports <- report{from: w, exited: true, err: err}
}

func (w *worker) prepareThread() error {
	const timerSlack = time.Microsecond
	// Without it, short naps are only longer.
	if unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(timerSlack), 0, 0, 0) == nil {
		fabric.NoteChange("PR_SET_TIMERSLACK", fmt.Sprint(timerSlack.Nanoseconds()))
	}
	return w.placement.Pin(w.cpu)
}

// accept waits for a task and opens it.
func (w *worker) accept() bool {
	t, ok := <-w.inbox
	if !ok {
		return false
	}
	w.waiting.Add(-1)
	w.heartbeat.Store(int64(w.tick()))
	began := w.now
	t.open(w)
	w.opened(t, began)
	w.tasks = append(w.tasks, t)
	if err := w.idler.add(t.queue()); err != nil {
		w.reports <- report{err: err}
	}
	w.tick()
	return true
}

// serve steps the tasks until none is left.
func (w *worker) serve() {
	for len(w.tasks) > 0 {
		began := w.now
		busy := w.round()
		if w.waiting.Load() > 0 {
			busy = w.accept()
		}
		polls := w.tries * len(w.tasks)
		w.tries = 1
		if busy {
			// A round that timed a trip has read the clock already.
			if w.now == began {
				w.tick()
			}
			w.idler.since = w.now
		} else {
			w.rest(polls)
		}
		if w.now-time.Duration(w.heartbeat.Load()) > time.Millisecond {
			w.heartbeat.Store(int64(w.now))
			w.bytes.Store(w.moved)
		}
	}
}

// lone is true of a spinning worker with one task.
func (w *worker) lone() bool { return len(w.tasks) == 1 && !w.config.has(work.Wait) }

// rest follows a round without work. A lone session that only waits for its
// queue notices a completion sooner if it spins in C.
func (w *worker) rest(polls int) {
	const loneTries = 32
	if w.lone() && w.tasks[0].flowing() && !w.tasks[0].queue().blocked {
		w.tries = loneTries
	}
	before := w.now
	w.gauge.polled(w.tick()-before, polls)
	if w.now-w.idler.since < spinTime && !w.config.has(work.Wait) {
		return
	}
	if err := w.gauge.idle(w); err != nil {
		w.reports <- report{err: err}
		w.command(abort)
	}
	w.tick()
}

// round steps each task once, and says whether any had work.
func (w *worker) round() (busy bool) {
	for n := 0; n < len(w.tasks); n++ {
		t := w.tasks[n]
		worked, done := t.step()
		busy = busy || worked
		if done {
			w.idler.remove(t.queue())
			r := t.close()
			r.from = w
			w.bytes.Store(w.moved)
			w.reports <- r
			w.tasks = slices.Delete(w.tasks, n, n+1)
			w.heartbeat.Store(int64(w.tick()))
			n--
		}
	}
	return busy
}
