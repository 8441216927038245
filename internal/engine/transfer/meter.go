package transfer

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/result"
	"fabt/internal/work"
)

// clock stands still while the process is stopped.
func clock() time.Duration { return lifecycle.Now() }

// counts are of the payload operations issued, and their segments.
type counts struct{ operations, locals, remotes int64 }

// meter measures one session. The first tenth of a stream, or second at most
// of a timed one, is its warm-up.
type meter struct {
	counts
	bytes       int64
	start, last time.Duration

	warmAfter     time.Duration
	warmAfterSize int64
	// warmBytes had arrived at warmAt, when the warm-up ended; zero until then.
	warmBytes int64
	warmAt    time.Duration
	// warmTrips is set once trips holds none of the warm-up.
	warmTrips bool

	// trips holds the latencies measured here, and peerTrips those that the peer measured.
	trips     *hdrhistogram.Histogram
	peerTrips wire.RoundTrips
	method    result.Method
}

const longestTrip = time.Minute

func newHistogram() *hdrhistogram.Histogram { return hdrhistogram.New(1, int64(longestTrip), 3) }

func (m *meter) begin(w work.Spec, now time.Duration) {
	m.start, m.warmAfter, m.warmAfterSize = now, now+min(w.Duration/10, time.Second), w.Bytes/10
	if w.Latency {
		m.trips = newHistogram()
	}
}

// record notes that the stream has arrived up to offset.
func (m *meter) record(offset int64, now time.Duration) {
	m.bytes, m.last = offset, now
	if m.warmBytes == 0 && now >= m.warmAfter && offset >= m.warmAfterSize {
		m.warmBytes, m.warmAt = offset, now
	}
}

// trip drops the warm-up's samples only when a later one comes, since a stall may end the stream first.
func (m *meter) trip(took time.Duration) {
	if m.warmBytes > 0 && !m.warmTrips {
		m.warmTrips = true
		m.trips.Reset()
	}
	_ = m.trips.RecordValue(int64(min(took, longestTrip))) // within the histogram's range
}

// measured is the part of the stream after the warm-up, if that has half its bytes and half its
// time, or else all of it. Confirmations come in bursts, and the gap between two says nothing.
func (m *meter) measured() (bytes int64, from time.Duration) {
	if m.warmBytes == 0 || m.bytes-m.warmBytes < m.bytes/2 || m.last-m.warmAt <= m.warmAt-m.start {
		return m.bytes, m.start
	}
	return m.bytes - m.warmBytes, m.warmAt
}

func (m *meter) roundTrips() wire.RoundTrips { return summarise(m.trips) }

func summarise(h *hdrhistogram.Histogram) wire.RoundTrips {
	if h == nil || h.TotalCount() == 0 {
		return wire.RoundTrips{}
	}
	at := func(percentile float64) time.Duration { return time.Duration(h.ValueAtPercentile(percentile)) }
	return wire.RoundTrips{Count: h.TotalCount(), P50: at(50), P99: at(99), P999: at(99.9)}
}
