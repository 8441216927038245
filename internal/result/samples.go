package result

import "slices"

// Summary describes a set of samples.
type Summary struct {
	Samples int     `json:"samples"`
	Median  float64 `json:"median"`
	Min     float64 `json:"min"`
	Max     float64 `json:"max"`
}

// Summarize returns the summary of values, which is zero for none.
func Summarize(values []float64) Summary {
	n := len(values)
	if n == 0 {
		return Summary{}
	}
	sorted := slices.Sorted(slices.Values(values))
	return Summary{Samples: n, Median: sorted[(n-1)/2]/2 + sorted[n/2]/2, Min: sorted[0], Max: sorted[n-1]}
}

// Of returns the sample's figure for this measure, or 0 without one.
func (m Measure) Of(s *Sample) float64 {
	switch m {
	case Duration:
		return s.Seconds
	case TransferTime:
		return s.TransferSeconds
	case Bandwidth:
		return s.BytesPerSecond
	case MessageRate:
		return s.OpsPerSecond
	case RoundTrip:
		return s.Latency.P50
	}
	return 0
}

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

// Values returns a figure of each of the step's samples that has it.
func (s *Step) Values(figure func(*Sample) float64) []float64 {
	values := make([]float64, 0, len(s.Samples))
	for i := range s.Samples {
		if v := figure(&s.Samples[i]); v > 0 {
			values = append(values, v)
		}
	}
	return values
}

// Speed summarizes the samples by the step's own measure.
func (s *Step) Speed() Summary { return Summarize(s.Values(s.Measure.Of)) }
