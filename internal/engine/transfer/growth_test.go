package transfer

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestGrowthIsJudgedOrSaidToBeUnchecked(t *testing.T) {
	var g growth
	for n := range int64(2 * fewestSamples) {
		if judged, unchecked := g.judge() != nil, g.unchecked(time.Second); judged == (unchecked != nil) {
			t.Errorf("%d samples of a leak: found is %t, and unchecked %q", n, judged, unchecked)
		}
		g.memory, g.descriptors = append(g.memory, (n+1)*memoryAllowance), append(g.descriptors, 5)
	}
}

func TestUncheckedGrowthSaysWhy(t *testing.T) {
	for _, c := range []struct {
		samples int
		figure  int64
		took    time.Duration
		want    string
	}{
		{0, 1, 0, "too short to judge growth in memory and descriptors; a duration of 5s would do"},
		{5, 1, 300 * time.Millisecond, "a duration of 5s would do"},
		{10, 1, time.Minute, "a duration of 320s would do"},
		{fewestSamples, 0, time.Minute, "/proc/self could not be read"},
	} {
		samples := slices.Repeat([]int64{c.figure}, c.samples)
		g := growth{memory: samples, descriptors: samples}
		if got := g.unchecked(c.took); len(got) != 1 || !strings.HasSuffix(got[0], c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
