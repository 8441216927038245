// Package compare owns the judgement of whether one run is worse than another.
package compare

import (
	"errors"

	"fabt/internal/result"
)

// DefaultThreshold is the least slowdown that counts, as a fraction.
const DefaultThreshold = 0.10

var errUnbuilt = errors.New("this build cannot compare runs")

// Runs compares next with base.
func Runs(_, _ *result.Document, _ float64) (*result.Comparison, error) { return nil, errUnbuilt }

// Libraries compares the two sides of an A/B run.
func Libraries(*result.Document, float64) (*result.Comparison, error) { return nil, errUnbuilt }
