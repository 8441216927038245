package report

import (
	"fmt"
	"math"
	"strconv"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
)

// none stands for a figure that does not exist.
const none = "-"

// significant writes about three digits, and never an exponent.
func significant(x float64) string {
	decimals := 0
	for limit := 99.95; x != 0 && x < limit && decimals < 9; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

func withUnit(x float64, unit string) string { return significant(x) + " " + unit }

func byteCount(n float64) string {
	if n < 1000 {
		return fmt.Sprintf("%.0f B", n)
	}
	return withUnit(text.Scale(n, "B", "kB", "MB", "GB", "TB"))
}

// quantity writes a measure's figure with its unit.
func quantity(m work.Measure, x float64) string { return withUnit(m.Scale(x)) }

// median writes the median of values, multiplied by factor.
func median(values []float64, factor float64) string {
	if len(values) == 0 {
		return none
	}
	return significant(result.Summarize(values).Median * factor)
}

// spread writes how far the lowest and highest samples lie from the median.
func spread(s result.Summary) string {
	if s.Samples < 2 || s.Median <= 0 {
		return none
	}
	return fmt.Sprintf("-%.0f%%..+%.0f%%", math.Abs(1-s.Min/s.Median)*100, math.Abs(s.Max/s.Median-1)*100)
}
