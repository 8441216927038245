package lifecycle

import (
	"testing"
	"time"
)

func TestOnlyALateBeatOutsideTheRunQueueIsAPause(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct{ gap, queued, want time.Duration }{
		"on time":              {100 * ms, 0, 0},
		"a little late":        {450 * ms, 0, 0},
		"stopped":              {3100 * ms, 0, 3000 * ms},
		"starved":              {3100 * ms, 2900 * ms, 0},
		"stopped, and starved": {3100 * ms, 1000 * ms, 2000 * ms},
	} {
		var clock pauseClock
		clock.beat(time.Minute, time.Second)
		clock.beat(time.Minute+c.gap, time.Second+c.queued)
		if got := time.Duration(clock.paused.Load()); got != c.want {
			t.Errorf("%s: paused for %v, want %v", name, got, c.want)
		}
	}
}

// After a pause, a worker may well read the clock before the beat has counted it.
func TestTheClockNeverShowsAPause(t *testing.T) {
	var clock pauseClock
	before := time.Since(epoch) - time.Hour
	clock.beat(before, 0)
	read := make(chan time.Duration)
	go func() { read <- clock.now() }()
	clock.beat(time.Since(epoch)+time.Minute, 0)
	if passed := <-read - before; passed > time.Second {
		t.Errorf("%v passed", passed)
	}
}
