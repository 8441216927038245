package machine

import (
	"strings"
	"testing"

	"fabt/internal/control/protocol"
	"fabt/internal/judge/sweep"
	"fabt/internal/result"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// The nodes are doubles, on which each session moves 1 GB/s over a link of 4 GB/s.
func TestOnlyHardwareSearchesByDefault(t *testing.T) {
	for _, c := range []struct {
		provider string
		// Four sessions end with this cause, if any.
		cause    result.Cause
		sessions int
		want     result.Result
	}{
		{"tcp", "", 1, result.OK}, {"cxi", "", 4, result.OK}, {"cxi", result.Limit, 2, result.OK}, {"cxi", result.Corrupt, 1, result.Fail},
	} {
		settings := steps("a")
		settings.Steps[0].Spec, settings.Steps[0].Measure, settings.Steps[0].Auto = work.Spec{Size: 1 << 10}, work.Bandwidth, suite.OnHardware
		w := newWorld(t, 1, 2, settings)
		w.survey = func(string) result.Survey { return offering(c.provider) }
		w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
			o, ticks := passing(node, params)
			o.Stats.BytesPerSecond = 1e9 * float64(min(params.Role.Total, 4))
			if params.Role.Total == 4 && c.cause != "" {
				o.Result, o.Cause = result.Fail, c.cause
			}
			return o, ticks
		}
		step := w.finish().Steps[0]
		if step.Result != c.want || step.Work.Sessions != c.sessions || c.want == result.OK && step.Samples[0].BytesPerSecond != 1e9*float64(c.sessions) {
			t.Errorf("%+v: got %+v with the work %+v", c, step, step.Work)
		}
	}
}

func TestASweepSearchesOnlyInItsFirstRound(t *testing.T) {
	settings := steps()
	settings.Suite, settings.Sweep = suite.Sweep, &sweep.Config{Rules: sweep.Rules}
	w := newWorld(t, 1, 4, settings)
	w.survey = func(string) result.Survey { return offering("cxi") }
	w.ending = func(node string, params *protocol.Params) (result.Outcome, int) {
		o, ticks := passing(node, params)
		o.Stats.BytesPerSecond, o.Stats.Latency.P50 = 1e9*float64(min(params.Role.Total, 4)), 1e-6
		return o, ticks
	}
	doc, searched := w.finish(), 0
	for _, step := range doc.Steps {
		if step.Measure != work.Bandwidth || strings.Contains(step.Name, "together") {
			continue
		}
		if step.Samples[0].BytesPerSecond != 4e9 {
			t.Errorf("%s read %g", step.Name, step.Samples[0].BytesPerSecond)
		}
		searched += min(step.Samples[0].Sessions, 1)
	}
	if searched != 4 || doc.Sweep.Rounds != 3 || len(doc.Suspects) > 0 {
		t.Errorf("%d tests searched in %d rounds, and blamed %+v", searched, doc.Sweep.Rounds, doc.Suspects)
	}
}

func TestASweepOfOneAdapterAmongSeveralSaysSo(t *testing.T) {
	offers := []result.Offer{{Provider: "cxi", Device: "cxi0"}, {Provider: "cxi", Device: "cxi1"}}
	for rail, want := range map[string]int{"": 1, "cxi1": 0} {
		v := vetting{fit: []candidate{{probes: []result.Probe{{Offers: offers}}}}}
		v.warnOfOtherAdapters(&Provider{Name: "cxi", Rails: []string{rail}, Hardware: true}, offers[0])
		if len(v.warnings) != want {
			t.Errorf("with --iface %q: %q", rail, v.warnings)
		}
	}
}
