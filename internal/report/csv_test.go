package report

import (
	"encoding/csv"
	"strings"
	"testing"

	"fabt/internal/result"
)

func TestCSVHasARowForEachSampleAndNoFormula(t *testing.T) {
	doc := document("perf")
	const padded = " @SUM(A1)"
	names := map[string]string{
		"=1+1": "'=1+1", padded: "'" + padded, "-2": "'-2", "+a": "'+a", "a;=1": "a;'=1", `a,"b"`: `a,"b"`, "tcp;ofi_rxm": "tcp;ofi_rxm",
	}
	for name := range names {
		doc.Steps = append(doc.Steps, result.Step{Name: name, Provider: name, Result: result.Fail, Detail: name + "\n=2"})
	}
	doc.Steps = append(doc.Steps, result.Step{Name: "timed", Result: result.OK, Size: 8, Samples: []result.Sample{
		{BytesPerSecond: 8e9}, {Latency: result.Latency{P50: 2e-6, Method: result.PingPong}},
	}})
	out := render(t, "csv", doc, Options{})
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || len(rows) != 1+len(names)+2 || strings.Count(out, "\n") != len(rows) {
		t.Fatalf("%v\n%s", err, out)
	}
	for i, row := range rows[1:][:len(names)] {
		if want := names[doc.Steps[i].Name]; row[0] != want || row[1] != want || row[4] != "fail" {
			t.Errorf("%q, where the name should be %q", row, want)
		}
	}
	for _, want := range []string{
		"step,provider,op,size,result,bytes_per_second,ops_per_second,p50_seconds,",
		"\ntimed,,,8,ok,8000000000,1000000000,,", "\ntimed,,,8,ok,,,0.000002,0.000001,,,ping-pong,",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
}
