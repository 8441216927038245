package result

import (
	"slices"

	"fabt/internal/work"
)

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

// Figure returns the function that reads a measure from a sample, which gives 0 without one.
func Figure(m work.Measure) func(*Sample) float64 {
	return func(s *Sample) float64 {
		switch m {
		case work.Duration:
			return s.Seconds
		case work.TransferTime:
			return s.TransferSeconds
		case work.Bandwidth:
			return s.BytesPerSecond
		case work.MessageRate:
			return s.OpsPerSecond
		case work.RoundTrip:
			return s.Latency.P50
		}
		return 0
	}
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
func (s *Step) Speed() Summary { return Summarize(s.Values(Figure(s.Measure))) }
