package transfer

import (
	"testing"

	"fabt/internal/fabric"
	"fabt/internal/work"
)

func TestALatencyWithoutAFigureSaysSo(t *testing.T) {
	for trips, want := range []int{1, 0} {
		e := &ending{session: &session{}, initiated: true, spec: work.Spec{Latency: true, Size: 8}}
		e.meter.begin(e.spec, 1)
		e.meter.record(8, 2)
		for range trips {
			e.meter.trip(1)
		}
		var sum tally
		sum.add(e)
		if got := sum.stats(&fabric.Info{}).Unchecked; len(got) != want {
			t.Errorf("after %d round trips: %q", trips, got)
		}
	}
}
