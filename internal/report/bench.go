package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"fabt/internal/result"
	"fabt/internal/work"
)

// writeBench writes Go's benchmark format: a line for each sample of a step with a speed.
//
// benchstat makes a table of each set of "key: value" lines and compares only
// within one. So the facts that differ between runs are comments, and it sets
// two files side by side without any flag.
func writeBench(w *bufio.Writer, v *view) error {
	writeComments(w, v)
	fmt.Fprintf(w, "suite: %s\nUnit ops/s better=higher\n", plain(v.doc.Suite))
	for i := range v.doc.Steps {
		s := &v.doc.Steps[i]
		if !result.Passed(s.Result) {
			fmt.Fprintf(w, "# %s: %s\n", plain(label(s)), plain(string(s.Result)))
			continue
		}
		for _, remark := range remarks(s) {
			fmt.Fprintf(w, "# %s: %s\n", plain(label(s)), plain(remark))
		}
		for j := range s.Samples {
			if figures := benchFigures(s, &s.Samples[j]); figures != "" {
				fmt.Fprintf(w, "%s 1 %s\n", benchName(s), figures)
			}
		}
	}
	return nil
}

func benchFigures(s *result.Step, x *result.Sample) string {
	switch m := s.Measure; {
	case result.Figure(m)(x) <= 0:
		return ""
	case s.Scenario == work.ServiceScenario:
		return serviceBench(x)
	case m.IsRate():
		return fmt.Sprintf("%.6g MB/s %.6g ops/s", x.BytesPerSecond/1e6, operationRate(s)(x))
	case m == work.RoundTrip:
		return fmt.Sprintf("%.0f p50-ns %.0f p99-ns %.0f p99.9-ns", x.Latency.P50*1e9, x.Latency.P99*1e9, x.Latency.P999*1e9)
	case transferRate(x) <= 0:
		return fmt.Sprintf("%.0f ns/op", x.Seconds*1e9)
	}
	return fmt.Sprintf("%.0f ns/op %.6g MB/s", x.Seconds*1e9, transferRate(x)/1e6)
}

// benchName gives the variant as keys, for benchstat's -col /libfabric.
func benchName(s *result.Step) string {
	name := "BenchmarkFabt/" + s.Name
	for _, key := range variantKeys(s.Under) {
		name += "/" + key.Term + "=" + strings.ReplaceAll(strings.Trim(key.Text, "/"), "/", "_")
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, plain(name))
}

// writeComments has what a format of figures has no other place for: the headline, what ran, and why each suspect is one.
func writeComments(w *bufio.Writer, v *view) {
	h := v.headline()
	items := slices.Concat(withText([]item{{h.Word, h.Why}}), h.News, facts(v.doc))
	if c := v.doc.Comparison; c != nil {
		for _, setting := range c.Environment {
			items = append(items, item{setting.Name + " of the base", setting.Base})
		}
	}
	for i := range v.doc.Suspects[:min(len(v.doc.Suspects), mostRows)] {
		s := &v.doc.Suspects[i]
		for _, line := range slices.Concat(s.Evidence, adapterLines(s)) {
			items = append(items, item{suspectTitle(s), line})
		}
	}
	for _, i := range items {
		fmt.Fprintf(w, "# %s: %s\n", plain(i.Term), plain(i.Text))
	}
}
