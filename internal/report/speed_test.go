package report

import (
	"regexp"
	"strings"
	"testing"

	"fabt/internal/result"
	"fabt/internal/work"
)

// shapedRun is a perf run whose every step was asked for the same.
func shapedRun(spec work.Spec) *result.Document {
	doc := perfRun(1, 3, 1)
	for i := range doc.Steps {
		doc.Steps[i].Work = &spec
	}
	return doc
}

func TestEveryFormatMarksAnUnverifiedRun(t *testing.T) {
	mark := regexp.MustCompile(`not verified|"verify": ?false|,none,|fabt_run_unverified\{.*\} 1`)
	for _, unverified := range []work.Negated{false, true} {
		for _, format := range Formats {
			doc := shapedRun(work.Spec{Unverified: unverified})
			pages := map[string]string{"run": written(t, format, doc, Options{})}

			doc.Sweep = &result.Sweep{}
			pages["sweep"] = written(t, format, doc, Options{})

			doc.Sweep, doc.Comparison = nil, &result.Comparison{Steps: []result.Difference{{Name: doc.Steps[0].Name, Change: result.Unchanged}}}
			var compared strings.Builder
			if err := WriteComparison(&compared, format, doc, Options{}); err != nil {
				t.Fatal(err)
			}
			pages["comparison"] = compared.String()

			for kind, page := range pages {
				if mark.MatchString(page) != bool(unverified) {
					t.Errorf("%s of a %s, unverified %v:\n%.2000s", format, kind, unverified, page)
				}
			}
		}
	}
}

func TestAFigureSaysWhatItIsOutsideTheTables(t *testing.T) {
	doc := shapedRun(work.Spec{Unverified: true, Bidirectional: true})
	for i := range doc.Steps {
		for j := range doc.Steps[i].Samples {
			x := &doc.Steps[i].Samples[j]
			x.Limit, x.LinkShare, x.LinkBitsPerSecond, x.Latency.Method = result.ProcessorLimit, 0.25, 200e9, result.PingPong
		}
	}
	wantAll(t, written(t, "html", doc, Options{}), "Bandwidth, both ways added up (unverified)")
	for _, format := range []string{"junit", "bench"} {
		wantAll(t, written(t, format, doc, Options{}), "both ways added up; limited by the processor; 25% of 200 Gbit/s", "timed by ping-pong")
	}
	const labels = `{suite="perf",step="bandwidth/read/1MiB",provider="tcp",device="eth0"}`
	wantAll(t, written(t, "prometheus", doc, Options{}), "fabt_step_processor_limited"+labels+" 1", "fabt_step_link_share_ratio"+labels+" 0.25")
}
