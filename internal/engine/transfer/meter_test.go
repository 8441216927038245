package transfer

import (
	"testing"
	"time"

	"fabt/internal/work"
)

func TestTheWarmUpIsLeftOutOnlyOfAStreamThatOutlastsIt(t *testing.T) {
	const ms = time.Millisecond
	type arrival struct {
		offset int64
		at     time.Duration
	}
	for name, c := range map[string]struct {
		arrivals []arrival
		// want is where the measured part begins.
		want arrival
	}{
		"steady":                  {[]arrival{{50, 5 * ms}, {100, 10 * ms}, {1000, 100 * ms}}, arrival{100, 10 * ms}},
		"most bytes come at once": {[]arrival{{900, 10 * ms}, {1000, 100 * ms}}, arrival{}},
		"one late burst":          {[]arrival{{100, 98 * ms}, {1000, 100 * ms}}, arrival{}},
		"one confirmation":        {[]arrival{{1000, 100 * ms}}, arrival{}},
	} {
		var m meter
		m.begin(work.Spec{Duration: 100 * ms}, 0)
		for _, a := range c.arrivals {
			m.record(a.offset, a.at)
		}
		if bytes, from := m.measured(); bytes != 1000-c.want.offset || from != c.want.at {
			t.Errorf("%s: measured %d bytes from %v, want %d from %v", name, bytes, from, 1000-c.want.offset, c.want.at)
		}
	}
}

func TestAStallInTheWarmUpLeavesItsTrips(t *testing.T) {
	var m meter
	m.begin(work.Spec{Latency: true, Duration: 20 * time.Millisecond}, 0)
	var now time.Duration
	for n, took := range []time.Duration{time.Microsecond, time.Microsecond, 30 * time.Millisecond} {
		now += took
		m.trip(took)
		m.record(int64(n+1), now)
	}
	if got := m.roundTrips(); got.Count != 3 {
		t.Errorf("with no trip after the warm-up, got %+v", got)
	}
	m.trip(2 * time.Microsecond)
	m.trip(2 * time.Microsecond)
	if got := m.roundTrips(); got.Count != 2 || got.P999 != 2*time.Microsecond {
		t.Errorf("with two trips after the warm-up, got %+v", got)
	}
}
