package work

import (
	"strconv"

	"fabt/internal/text"
)

// Measure names the figure by which a step's speed is judged. It is empty for
// steps whose duration says nothing about speed: cancel, conformance, faults, soak.
type Measure string

// The measures.
const (
	Duration    Measure = "duration"     // Sample.Seconds
	Bandwidth   Measure = "bandwidth"    // Sample.BytesPerSecond
	MessageRate Measure = "message-rate" // Sample.OpsPerSecond
	RoundTrip   Measure = "latency"      // Sample.Latency.P50
	// TransferTime is no step's own measure, but a comparison may report it.
	TransferTime Measure = "transfer-time" // Sample.TransferSeconds
)

// IsRate reports whether a higher figure is the faster one.
func (m Measure) IsRate() bool { return m == Bandwidth || m == MessageRate }

// Slowdown is the extra time, as a fraction, that the same work takes at the
// figure next than at base.
func (m Measure) Slowdown(base, next float64) float64 {
	if m.IsRate() {
		return base/next - 1
	}
	return next/base - 1
}

// Spell writes a figure of this measure to three digits, with its unit.
func (m Measure) Spell(x float64) string {
	x, unit := m.Scale(x)
	return strconv.FormatFloat(x, 'g', 3, 64) + " " + unit
}

// Scale returns a figure of this measure in the unit that suits it.
func (m Measure) Scale(x float64) (float64, string) {
	switch m {
	case Bandwidth:
		return text.Scale(x, "B/s", "kB/s", "MB/s", "GB/s", "TB/s")
	case MessageRate:
		return text.Scale(x, "op/s", "kop/s", "Mop/s")
	}
	return text.Scale(x*1e9, "ns", "us", "ms", "s")
}
