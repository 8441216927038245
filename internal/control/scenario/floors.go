package scenario

import (
	"slices"

	"fabt/internal/result"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// floored fails an attempt that passed its scenario, but too slowly. It is then retried like any failure.
type floored struct {
	Scenario
	step *suite.Step
}

func (s floored) Judge(tasks []result.Task) []result.Finding {
	findings := s.Scenario.Judge(tasks)
	if len(findings) > 0 || slices.ContainsFunc(tasks, func(t result.Task) bool { return !t.Ended() }) {
		return findings
	}
	return judge(tasks, s.fastEnough)
}

func (s floored) fastEnough(tasks []result.Task) *result.Finding {
	sample := (&result.Attempt{Tasks: tasks}).Digest().Sample
	least, most := float64(s.step.MinBandwidth), s.step.MaxLatency.Seconds()
	// Either side may hold the other up. A miss that their waits for a processor explain says nothing of the fabric.
	running := (1 - sample.Get.Starved) * (1 - sample.Put.Starved)
	switch {
	case sample.BytesPerSecond < least*running && sample.Limit == result.ProcessorLimit:
		return failure(result.Slow, "the bandwidth of %s is below the floor of %s; %s",
			work.Bandwidth.Spell(sample.BytesPerSecond), work.Bandwidth.Spell(least), result.NotTheLink)
	case sample.BytesPerSecond < least*running:
		return failure(result.Slow, "the bandwidth of %s is below the floor of %s", work.Bandwidth.Spell(sample.BytesPerSecond), work.Bandwidth.Spell(least))
	case most > 0 && sample.Latency.P50*running > most:
		return failure(result.Slow, "the round trip of %s is above the limit of %s", work.RoundTrip.Spell(sample.Latency.P50), work.RoundTrip.Spell(most))
	}
	return nil
}
