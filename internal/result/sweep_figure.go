package result

import (
	"strconv"
)

// Figure writes a matrix's reading to three digits, with its unit.
func (m *Matrix) Figure(value float64) string {
	units := []string{"B/s", "kB/s", "MB/s", "GB/s", "TB/s"}
	if m.Measure == RoundTrip {
		units, value = []string{"ns", "µs", "ms", "s"}, value*1e9
	}
	for value >= 999.5 && len(units) > 1 {
		units, value = units[1:], value/1000
	}
	return strconv.FormatFloat(value, 'g', 3, 64) + " " + units[0]
}
