package report

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fabt/internal/result"
	"fabt/internal/work"
)

// csvRow is one sample of a step. A step without any has one row, with an empty sample and the number 0.
type csvRow struct {
	*result.Step
	work   work.Spec
	sample *result.Sample
	number int
	// change is against the baseline. about tells of the whole run, in the first row alone.
	change         result.Change
	verdict, about string
}

// csvColumns only ever gains columns, at its end.
var csvColumns = []struct {
	name string
	cell func(*csvRow) string
}{
	{"step", func(r *csvRow) string { return csvText(r.Name) }},
	{"provider", func(r *csvRow) string { return csvText(r.Provider) }},
	{"op", func(r *csvRow) string { return csvText(cmp.Or(r.Op, string(r.work.Op))) }},
	{"size", func(r *csvRow) string { return csvNumber(float64(r.Size)) }},
	{"result", func(r *csvRow) string { return csvText(string(r.Result)) }},
	{"bytes_per_second", func(r *csvRow) string { return csvNumber(r.sample.BytesPerSecond) }},
	{"ops_per_second", func(r *csvRow) string { return csvNumber(operationRate(r.Step)(r.sample)) }},
	{"p50_seconds", func(r *csvRow) string { return csvNumber(r.sample.Latency.P50) }},
	{"half_p50_seconds", func(r *csvRow) string { return csvNumber(r.sample.Latency.P50 / 2) }},
	{"p99_seconds", func(r *csvRow) string { return csvNumber(r.sample.Latency.P99) }},
	{"p999_seconds", func(r *csvRow) string { return csvNumber(r.sample.Latency.P999) }},
	{"method", func(r *csvRow) string { return csvText(string(r.sample.Latency.Method)) }},
	{"limit", func(r *csvRow) string { return csvText(string(r.sample.Limit)) }},
	{"link_share", func(r *csvRow) string { return csvNumber(r.sample.LinkShare) }},
	{"sessions", func(r *csvRow) string { return csvNumber(float64(cmp.Or(r.sample.Sessions, r.work.Sessions))) }},
	{"depth", func(r *csvRow) string { return csvNumber(float64(cmp.Or(r.sample.Depth, r.work.Depth))) }},
	{"verify", func(r *csvRow) string { return map[work.Negated]string{false: "full", true: "none"}[r.work.Unverified] }},
	{"bidirectional", func(r *csvRow) string { return strconv.FormatBool(r.work.Bidirectional) }},
	{"sample", func(r *csvRow) string { return csvNumber(float64(r.number)) }},
	{"seconds", func(r *csvRow) string { return csvNumber(r.sample.Seconds) }},
	{"bytes", func(r *csvRow) string { return csvNumber(float64(r.sample.Bytes)) }},
	{"device", func(r *csvRow) string { return csvText(cmp.Or(r.Device, r.Iface)) }},
	{"libfabric", func(r *csvRow) string { return csvText(r.Libfabric) }},
	{"library", func(r *csvRow) string { return csvText(r.Library) }},
	{"nodes", func(r *csvRow) string { return csvText(strings.Join(r.Nodes, " ")) }},
	{"cause", func(r *csvRow) string { return csvText(string(r.Cause)) }},
	{"detail", func(r *csvRow) string { return csvText(r.Detail) }},
	{"unchecked", func(r *csvRow) string { return csvText(strings.Join(r.Unchecked, ". ")) }},
	{"change", func(r *csvRow) string { return csvText(string(r.change)) }},
	{"run_verdict", func(r *csvRow) string { return r.verdict }},
	{"run_facts", func(r *csvRow) string { return csvText(r.about) }},
}

// writeCSV writes a header, and a row for each sample.
func writeCSV(w *bufio.Writer, v *view) error {
	out, cells := csv.NewWriter(w), make([]string, len(csvColumns))
	for i, c := range csvColumns {
		cells[i] = c.name
	}
	_ = out.Write(cells) // Error has it
	h, steps := v.headline(), v.doc.Steps
	var about []string
	for _, fact := range slices.Concat(withText([]item{{"why", h.Why}}), facts(v.doc)) {
		about = append(about, fact.Term+": "+fact.Text)
	}
	if len(steps) == 0 {
		steps = make([]result.Step, 1) // a row to carry the verdict
	}
	for i := range steps {
		s := &steps[i]
		row := csvRow{Step: s, work: *cmp.Or(s.Work, new(work.Spec)), sample: new(result.Sample), verdict: strings.ToLower(h.Word)}
		if d := v.differences[label(s)]; d != nil {
			row.change = d.Change
		}
		for n := range max(len(s.Samples), 1) {
			if len(s.Samples) > 0 {
				row.sample, row.number = &s.Samples[n], n+1
			}
			row.about, about = strings.Join(about, " | "), nil
			for i, c := range csvColumns {
				cells[i] = c.cell(&row)
			}
			_ = out.Write(cells)
		}
	}
	out.Flush()
	return out.Error()
}

// csvNumber leaves a figure that was not measured empty.
func csvNumber(x float64) string {
	if x <= 0 {
		return ""
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// formula finds where a spreadsheet could begin one: in the first place, or after a semicolon, at which some locales split.
var formula = regexp.MustCompile(`(^|;)([\s\p{Z}"]*[=+\-@＝＋－＠])`)

func csvText(s string) string { return formula.ReplaceAllString(plain(s), "$1'$2") }
