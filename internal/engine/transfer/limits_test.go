package transfer

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// The errors are doubles: of psm3's post, and of a device that has run out of queues.
func TestNoSpaceIsNotAlwaysTheDisk(t *testing.T) {
	err := &fabric.Error{Call: "fi_enable", Code: fabric.Errno(syscall.ENOSPC)}
	if got := lifecycle.TrafficFailure(err); lifecycle.CauseOf(got) != result.PeerLost {
		t.Errorf("a post: %v", got)
	}
	for software, want := range map[bool]string{true: "/dev/shm", false: "fewer clients"} {
		got := nameLimit(&fabric.Info{Quirks: fabric.Quirks{Software: software}}, err)
		if lifecycle.CauseOf(got) != result.Limit || !strings.Contains(got.Error(), want) {
			t.Errorf("%v lacks %q", got, want)
		}
	}
}

// The worker is a double that never leaves its call.
func TestTheWatchdogWaitsOutACallThatMayBlock(t *testing.T) {
	for longest, want := range map[time.Duration]time.Duration{0: 2 * time.Second, 10 * time.Second: 12 * time.Second} {
		p, w := newProcess(&Config{}, 1), &workerState{worker: &worker{}}
		p.info, p.workers = &fabric.Info{Quirks: fabric.Quirks{LongestCall: longest}}, []*workerState{w}
		w.heartbeat.Store(1)
		for ticks := 0; !p.abandoned && ticks < 1000; ticks++ {
			p.watch()
		}
		if w.watchdog.Stuck != want || lifecycle.CauseOf(p.err) != result.Hang {
			t.Errorf("gave up after %v, not %v: %v", w.watchdog.Stuck, want, p.err)
		}
	}
}
