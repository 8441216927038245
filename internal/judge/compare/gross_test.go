package compare

import (
	"math/rand/v2"
	"testing"

	"fabt/internal/result"
	"fabt/internal/work"
)

// measured has the figures in its measure, over a transfer of a tenth of a second.
func measured(measure work.Measure, figures ...float64) result.Step {
	s := result.Step{Name: "a", Result: result.OK, Measure: measure}
	for _, x := range figures {
		s.Samples = append(s.Samples, result.Sample{TransferSeconds: 0.1, BytesPerSecond: x, Latency: result.Latency{P50: x}})
	}
	return s
}

func lasting(start, transfer float64) result.Step {
	return result.Step{Name: "a", Result: result.OK, Measure: work.Duration, Samples: []result.Sample{{Seconds: start + transfer, TransferSeconds: transfer}}}
}

func TestAGrossSlowdownNeedsNoMoreSamples(t *testing.T) {
	rate := func(figures ...float64) result.Step { return measured(work.Bandwidth, figures...) }
	trip := func(figures ...float64) result.Step { return measured(work.RoundTrip, figures...) }
	brief := func(s result.Step) result.Step { s.Samples[0].TransferSeconds = 0.004; return s }
	for name, c := range map[string]struct {
		base, next result.Step
		want       result.Change
	}{
		"one sample a side":           {rate(524), rate(6.65), result.Slower},
		"one against many":            {rate(524, 500, 530, 510), rate(60), result.Slower},
		"half, from steady samples":   {rate(200, 201, 199), rate(100, 99, 101), result.Slower},
		"a stall in the base":         {rate(524, 30, 500), rate(6, 7, 6.65), result.Slower},
		"a round trip":                {trip(20), trip(2000), result.Slower},
		"a transfer behind its start": {lasting(1, 0.02), lasting(1, 0.9), result.Slower},
		"a start that takes ages":     {lasting(0.3, 0.02), lasting(30, 0.02), result.Slower},
		"much faster":                 {rate(6.65), rate(524), result.Faster},
		"a third, from one sample":    {rate(524), rate(170), result.TooFewSamples},
		"scattered samples":           {trip(65, 76, 54), trip(317, 241, 163), result.TooFewSamples},
		"samples that overlap":        {rate(524, 5, 500), rate(6, 7, 6.65), result.TooFewSamples},
		"an unlucky round trip":       {trip(20), trip(252), result.TooFewSamples},
		"a slow start":                {lasting(0.1, 0.002), lasting(1.5, 0.1), result.TooFewSamples},
		"a rate over one time slice":  {brief(rate(524)), brief(rate(16)), result.TooFewSamples},
	} {
		d := mustCompare(t, run(c.base), run(c.next)).Steps[0]
		if d.Change != c.want || d.Regression != (c.want == result.Slower) {
			t.Errorf("%s: %+v, want %s", name, d, c.want)
		}
	}
	lenient, err := Runs(run(rate(524)), run(rate(6.65)), 100)
	if err != nil || lenient.Regressed() {
		t.Errorf("the threshold does not hold: %+v, %v", lenient, err)
	}
}

func TestFewNoisySamplesRaiseNoAlarm(t *testing.T) {
	const trials = 200
	for samples := 1; samples <= 3; samples++ {
		random, alarms, caught := rand.New(rand.NewPCG(8, 8)), 0, 0
		noisy := func(factor float64) *result.Document {
			doc := noisyRun(random, 20, samples, 0.4, factor)
			for _, s := range doc.Steps {
				for i := range s.Samples {
					s.Samples[i].Seconds *= 10 // well beyond the programs' start
				}
			}
			return doc
		}
		for range trials {
			alarms += min(1, mustCompare(t, noisy(1), noisy(1)).Regressions())
			if mustCompare(t, noisy(1), noisy(80)).Steps[0].Regression {
				caught++
			}
		}
		if alarms > trials/20 || caught < trials*19/20 {
			t.Errorf("%d samples: %d false alarms, and %d slowdowns caught, of %d", samples, alarms, caught, trials)
		}
	}
}
