//go:build slow

package transfer

import (
	"strings"
	"testing"

	"fabt/internal/result"
)

func TestLargeStreamsVerify(t *testing.T) {
	mode{"", "--size 1M --bytes 5GiB", 5 << 30}.run(t, programs)
	mode{"", "--size 1GiB --bytes 2GiB --op read", 2 << 30}.run(t, programs)
}

func TestASoakFlagsSteadyGrowthOnBothSides(t *testing.T) {
	get, put := faulty.With("FABT_PLANT=leak").Pair(t, "--soak", "--soak --seed 1 --duration 30")
	get.MustFail(t, result.Leak, "memory grew steadily")
	if put.Cause != result.Leak || !strings.Contains(put.Detail, "memory grew steadily") {
		t.Errorf("got %+v", put.Outcome)
	}
}
