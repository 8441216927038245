// Package suspend owns fabtrun's sense of having been stopped, by Ctrl-Z or by a
// scheduler that suspends its job. Such time must count against nobody.
package suspend

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

const (
	beatEvery = 100 * time.Millisecond
	// A cgroup's freezer sends no signal, so a gap between beats must tell of it.
	shortestGap = time.Second
	// noticeTime lets the word that this process is about to stop get out.
	noticeTime = 250 * time.Millisecond
)

// watch notes the pauses of this process.
type watch struct {
	mu        sync.Mutex
	beat      time.Time
	stood     time.Duration
	pauses    int
	continued chan os.Signal
}

var process = sync.OnceValue(func() *watch {
	w := &watch{beat: time.Now(), continued: make(chan os.Signal, 1)}
	signal.Notify(w.continued, syscall.SIGCONT)
	go func() {
		for range time.Tick(beatEvery) {
			w.read()
		}
	}()
	return w
})

// read looks for a pause itself, since its caller may wake before the beat does.
func (w *watch) read() (time.Time, int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	gap := now.Sub(w.beat)
	w.beat = now
	select {
	case <-w.continued:
	default:
		if gap < shortestGap {
			return now.Add(-w.stood), w.pauses
		}
	}
	w.pauses++
	w.stood += max(gap-beatEvery, 0)
	return now.Add(-w.stood), w.pauses
}

// Now reads a clock that stands still while the process does.
func Now() time.Time {
	now, _ := process().read()
	return now
}

// Pauses grows with every pause.
func Pauses() int {
	_, pauses := process().read()
	return pauses
}

// Catch delays Ctrl-Z a little, so that the peers can be told. The channel yields
// true before the process stops, and false once it goes on. Call it only once.
func Catch() <-chan bool {
	requests, stopping := make(chan os.Signal, 1), make(chan bool, 2)
	if signal.Ignored(syscall.SIGTSTP) {
		return stopping
	}
	signal.Notify(requests, syscall.SIGTSTP)
	go func() {
		for range requests {
			before := Pauses()
			stopping <- true
			time.Sleep(noticeTime)
			// A scheduler may have stopped and continued the process meanwhile.
			if Pauses() == before {
				stop(before)
			}
			for len(requests) > 0 {
				<-requests // they were for the same stop
			}
			stopping <- false
		}
	}()
	return stopping
}

// stop returns once the process has been continued. kill(2) alone may return first.
func stop(pauses int) {
	if syscall.Kill(os.Getpid(), syscall.SIGSTOP) != nil {
		return
	}
	for Pauses() == pauses {
		time.Sleep(beatEvery / 10)
	}
}
