package scenario

import (
	"testing"
	"time"

	"fabt/internal/result"
	"fabt/internal/work"
)

// The links are models: no adapter here can outrun a processor.
func TestTheSearchFillsALink(t *testing.T) {
	const core = 5e9
	for name, c := range map[string]struct {
		link, advertised, trip  float64
		refusedFrom             int
		sessions, depth, trials int
		limit                   result.Bound
	}{
		"fast":                {link: 25e9, advertised: 25e9, sessions: 8, depth: 32, trials: 4, limit: result.LinkLimit},
		"slow":                {link: 1e9, advertised: 1e9, sessions: 1, depth: 32, trials: 1, limit: result.LinkLimit},
		"of unknown speed":    {link: 12e9, sessions: 4, depth: 32, trials: 5, limit: result.LinkLimit},
		"as fast as one core": {link: core, advertised: 25e9, sessions: 2, depth: 32, trials: 4, limit: result.LinkLimit},
		"long":                {link: 4e9, trip: 0.1, sessions: 64, depth: 128, trials: 8, limit: result.LinkLimit},
		"short of memory":     {link: 25e9, refusedFrom: 4, sessions: 2, depth: 32, trials: 4, limit: result.ProcessorLimit},
	} {
		search := NewSearch(work.Spec{Size: 64 << 10, Bytes: 1 << 20})
		run := func(spec work.Spec) *result.Sample {
			if c.refusedFrom > 0 && spec.Sessions >= c.refusedFrom {
				return new(result.Sample)
			}
			processors := core * float64(spec.Sessions)
			s := &result.Sample{BytesPerSecond: min(processors, c.link, float64(spec.Sessions*spec.Depth<<16)/c.trip), Limit: result.LinkLimit}
			if s.BytesPerSecond == processors {
				s.Limit = result.ProcessorLimit
			}
			if c.advertised > 0 {
				s.LinkShare = s.BytesPerSecond / c.advertised
			}
			return s
		}
		for i := 0; !search.Done() && i < 100; i++ {
			if trial := search.Spec(); trial.Bytes != 0 || trial.Duration != 100*time.Millisecond {
				t.Fatalf("%s: the trial %+v", name, trial)
			}
			search.Observe(run(search.Spec()), 1)
		}
		got := search.Spec()
		if got.Sessions != c.sessions || got.Depth != c.depth || got.Bytes != 1<<20 || len(search.Trials) != c.trials || run(got).Limit != c.limit {
			t.Errorf("a link that is %s: %+v after %+v", name, got, search.Trials)
		}
	}
}
