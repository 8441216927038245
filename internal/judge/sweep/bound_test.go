package sweep

import (
	"slices"
	"testing"

	"fabt/internal/work"
)

func TestTheMatrixMarksWhatProcessorsLimited(t *testing.T) {
	p := &plane{nodes: 3, measure: work.Bandwidth, oneWay: true, cells: make([]cell, 12)}
	if got := p.boundRows(); got != nil {
		t.Errorf("without such a reading: %q", got)
	}
	p.at(link{2, 0}).bound = true
	if got := p.boundRows(); !slices.Equal(got, []string{"...", "...", "p.."}) {
		t.Errorf("got %q", got)
	}
}
