package transfer

import (
	"maps"
	"slices"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work"
)

// ending is what a session leaves behind.
type ending struct {
	session                              *session
	err                                  error
	cancelled, extra, refused, initiated bool
	spec                                 work.Spec
	meter                                meter
	registrations                        int64
	pair                                 uint64
	reverse                              bool
}

// received counts one client's bytes: all of them, and those after the warm-ups.
type received struct{ bytes, warmBytes int64 }

// tally sums up the sessions that have ended.
type tally struct {
	sessions result.Sessions
	counts
	registrations int64
	// firstEnds holds the bidirectional sessions of which one direction has ended.
	firstEnds map[uint64]firstEnd
	// vectored is true if any session asked for several segments, and scattered if any did for RMA.
	vectored, scattered bool
	// timed is true if any session owes a latency. The server of writes only repeats the client's.
	timed bool
	// cutShort is true if any session ran out of time.
	cutShort bool

	start, warm, last time.Duration
	// warmBytes and warmOps leave out the warm-ups.
	warmBytes, warmOps float64
	// warmReverse is the part of warmBytes that went from fabtget.
	warmReverse float64
	// bySeed tells the clients apart. It stays empty in a soak, whose every session has its own seed.
	bySeed map[uint64]received

	trips     *hdrhistogram.Histogram
	peerTrips wire.RoundTrips
	method    result.Method
}

func (t *tally) add(e *ending) {
	if e.extra {
		return
	}
	t.count(e)
	m := &e.meter
	t.operations, t.locals, t.remotes = t.operations+m.operations, t.locals+m.locals, t.remotes+m.remotes
	t.registrations += e.registrations
	t.cutShort = t.cutShort || e.session != nil && e.session.cutShort
	if !e.spec.Soak && !e.refused {
		t.addShare(e)
		t.timed = t.timed || e.spec.Latency && (e.initiated || e.session.source())
	}
	if m.bytes > 0 {
		t.vectored = t.vectored || !e.spec.Modes.Has(work.Contiguous)
		t.scattered = t.scattered || !e.spec.Modes.Has(work.Contiguous) && !e.spec.Op.IsMessage()
		t.addRates(e)
		t.addTrips(m)
		if e.spec.Latency {
			t.method = m.method
		}
	}
}

// count counts a session once all its streams have ended, by the worst of them.
func (t *tally) count(e *ending) {
	first, second := t.firstEnds[e.pair]
	delete(t.firstEnds, e.pair)
	switch {
	case e.spec.Bidirectional && !second:
		if t.firstEnds == nil {
			t.firstEnds = map[uint64]firstEnd{}
		}
		t.firstEnds[e.pair] = firstEnd{failed: e.err != nil, cancelled: e.cancelled}
	case e.err != nil || first.failed:
		t.sessions.Failed++
	case e.cancelled || first.cancelled:
		t.sessions.Cancelled++
	default:
		t.sessions.Completed++
	}
}

func (t *tally) addRates(e *ending) {
	m := &e.meter
	bytes, from := m.measured()
	if t.last == 0 {
		t.start, t.warm = m.start, from
	}
	t.start, t.warm, t.last = min(t.start, m.start), min(t.warm, from), max(t.last, m.last)
	t.warmBytes += float64(bytes)
	if e.reverse {
		t.warmReverse += float64(bytes)
	}
	if e.initiated {
		t.warmOps += float64(m.operations) * float64(bytes) / float64(m.bytes)
	} else if e.spec.Size > 0 {
		t.warmOps += float64(bytes) / float64(e.spec.Size)
	}
}

func (t *tally) addShare(e *ending) {
	if t.bySeed == nil {
		t.bySeed = map[uint64]received{}
	}
	sum := t.bySeed[e.spec.Seed]
	warm, _ := e.meter.measured()
	t.bySeed[e.spec.Seed] = received{sum.bytes + e.meter.bytes, sum.warmBytes + warm}
}

// rate divides by the one window that all sessions share, so that rates add up:
// from the end of the first warm-up to the last byte.
func (t *tally) rate(count float64) float64 {
	if t.last <= t.warm {
		return 0
	}
	return count / (t.last - t.warm).Seconds()
}

// shares splits the rate by client, if there were several.
func (t *tally) shares() (shares []result.Share) {
	if len(t.bySeed) < 2 {
		return nil
	}
	for _, seed := range slices.Sorted(maps.Keys(t.bySeed)) {
		r := t.bySeed[seed]
		shares = append(shares, result.Share{Seed: seed, Bytes: r.bytes, BytesPerSecond: t.rate(float64(r.warmBytes))})
	}
	return shares
}

// addTrips merges histograms. Of the peer's percentiles only the worst can be kept.
func (t *tally) addTrips(m *meter) {
	if t.trips == nil {
		t.trips = m.trips
	} else if m.trips != nil {
		t.trips.Merge(m.trips)
	}
	a, b := t.peerTrips, m.peerTrips
	t.peerTrips = wire.RoundTrips{Count: a.Count + b.Count, P50: max(a.P50, b.P50), P99: max(a.P99, b.P99), P999: max(a.P999, b.P999)}
}

func (t *tally) stats(info *fabric.Info) result.Stats {
	trips := summarise(t.trips)
	if trips.Count == 0 {
		trips = t.peerTrips
	}
	stats := result.Stats{
		BytesPerSecond: t.rate(t.warmBytes), OpsPerSecond: t.rate(t.warmOps),
		Operations: t.operations, LocalSegments: t.locals, RemoteSegments: t.remotes, Registrations: t.registrations,
		Latency:    result.Latency{RoundTrips: trips.Count, P50: trips.P50.Seconds(), P99: trips.P99.Seconds(), P999: trips.P999.Seconds()},
		CPUSeconds: lifecycle.CPUTime().Seconds(), PeakMemory: lifecycle.MemoryFigure("VmHWM"),
	}
	if trips.Count > 0 {
		stats.Latency.Method = t.method
	}
	if t.warmReverse > 0 {
		stats.Directions = result.Directions{Forward: t.rate(t.warmBytes - t.warmReverse), Reverse: t.rate(t.warmReverse)}
	}
	if t.timed && trips.Count == 0 {
		stats.Unchecked = append(stats.Unchecked, "latency: the stream ended before one round trip was timed")
	}
	if t.cutShort {
		stats.Notes = append(stats.Notes, result.CutShort)
	}
	if t.scattered && info.RemoteSegments < 2 {
		stats.Notes = append(stats.Notes, "scatter was not exercised: "+noScatter)
	}
	if t.vectored && info.LocalSegments < 2 {
		stats.Notes = append(stats.Notes, "gather was not exercised: "+noGather)
	}
	return stats
}
