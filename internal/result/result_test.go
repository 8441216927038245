package result

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fabt/internal/work"

	"golang.org/x/text/encoding/unicode"
)

const minimal = `{"format": 1, "suite": "classic", "state": "finished", "verdict": "pass", "later": true,
 "steps": [{"name": "put/default", "result": "ok", "samples": [{"seconds": 2}]}, {"name": "put/cancel", "result": "ok"}]}`

func readText(t *testing.T, text string) (*Document, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestReadTakesAnyUnicodeEncoding(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(minimal)
	for _, text := range []string{minimal, "\ufeff" + minimal + "\r\n", wide} {
		if doc, err := readText(t, text); err != nil || doc.Steps[0].Speed().Median != 2 || doc.Steps[1].Measure != "" {
			t.Errorf("%q: %+v, %v", text, doc, err)
		}
	}
}

func TestReadRefusesWhatIsNoDocument(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "the file is empty",
		"15 tests":                          "it is a JSON number",
		"<xml/>":                            "bad JSON at byte 1",
		"[]":                                "it is a JSON array",
		"null":                              `no "format"`,
		`{"format": 1}`:                     `no "state"`,
		`{"format": 1, "state": "running"}`: `no "steps"`,
		`{"format": 2, "steps": {}}`:        "use a newer fabtrun",
		`{"format": 1, "steps": {}}`:        `"steps" holds a JSON object`,
		minimal + minimal:                   "other text follows",
		strings.Replace(minimal, `"result": "ok"}`, `"id": 2}`, 1): "step 2 lacks",
	} {
		if _, err := readText(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "run.json: ") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	for end := 1; end < len(minimal); end += 7 {
		if _, err := readText(t, minimal[:end]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("%q: got %v", minimal[:end], err)
		}
	}
}

func TestReadRefusesHugeFilesAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.json")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for size, want := range map[int64]string{maxDocument: "bad JSON at byte 1", maxDocument + 1: "larger than the limit of 16GiB"} {
		if err := os.Truncate(path, size); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d bytes: got %v, want %q", size, err, want)
		}
	}
}

func TestAStatusIsNoDocument(t *testing.T) {
	status, _ := json.Marshal(Status{Format: Format, Suite: "classic", State: RunFinished, Steps: []StepStatus{{Name: "a", Result: OK}}})
	if _, err := readText(t, string(status)); err == nil || !strings.Contains(err.Error(), `no "verdict"`) {
		t.Errorf("got %v", err)
	}
}

func TestAnUnknownVerdictIsAFailure(t *testing.T) {
	if doc, err := readText(t, strings.Replace(minimal, `"pass"`, `"novel"`, 1)); err != nil || doc.Verdict != VerdictFail {
		t.Errorf("got %+v, %v", doc, err)
	}
}

func TestEnvironmentShowsWhereNodesDiffer(t *testing.T) {
	doc := &Document{Suite: "perf", Steps: []Step{{Provider: "tcp"}, {}, {Provider: "tcp"}}, Nodes: []Node{
		{Name: "n1", Libfabric: "2.6", Kernel: "6.1", Env: map[string]string{"FI_A": ""}}, {Name: "n2", Libfabric: "2.6", Kernel: "5.14"},
	}}
	want := []Fact{
		{"suite", "perf"}, {"provider", "tcp"}, {"libfabric", "2.6"}, {"hosts", "n1, n2"},
		{"kernel", "5.14 (on n2), 6.1 (on n1)"}, {"FI_A", `"" (on n1)`},
	}
	if got := doc.Environment(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSummaries(t *testing.T) {
	step := Step{Measure: work.Bandwidth, Samples: []Sample{{BytesPerSecond: 9}, {}, {BytesPerSecond: 1}, {BytesPerSecond: 4}, {BytesPerSecond: 2}}}
	if got := step.Speed(); got != (Summary{Samples: 4, Median: 3, Min: 1, Max: 9}) {
		t.Errorf("got %+v", got)
	}
	if work.Bandwidth.Slowdown(4, 2) != 1 || work.RoundTrip.Slowdown(4, 2) != -0.5 {
		t.Error("half the rate takes twice the time, and half the latency half")
	}
}
