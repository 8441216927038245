package report

import (
	"encoding/xml"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/joshdk/go-junit"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdownhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
)

const hostile = "1. <script>alert(1)</script></pre></title>\"'><img src=x onerror=alert(1)> ]]> a|b \\| \x1b[31m \x00 \xff\xfe \u202e " +
	"``` `c` *d* _e_ ~~f~~ [g](h) &amp; http://i.example www.j.example k@l.example %d {{.}} \r\n# m\nBenchmarkN 1 1 ns/op\n9 tests"

func hostileRun() *result.Document { return runWithText(hostile) }

// runWithText has the text in every field that comes from outside.
func runWithText(text string) *result.Document {
	doc := mixedRun()
	doc.Steps = append(doc.Steps, perfRun(1, 2, 1).Steps[:2]...)
	doc.Suite, doc.RunID, doc.Dir, doc.Fabt, doc.Reason, doc.Warnings = text, text, text, text, text, []string{text}
	doc.Nodes = []result.Node{{Name: text, State: result.Lost, Reason: text, Kernel: text, Env: map[string]string{text: text}}}
	for i := range doc.Steps {
		s := &doc.Steps[i]
		s.Name, s.Nodes, s.Provider, s.Device, s.Libfabric = s.Name+text, []string{text}, text, text, text
		s.Iface, s.Library, s.Op, s.Detail, s.Expected = text, text, text, text, text
		s.Failure = &result.Failure{Node: text, Program: text, Log: text, LogTail: text, Repeat: text}
		s.Unchecked, s.Changed, s.Failures = []string{text}, map[string]string{text: text}, []result.Finding{{Result: result.Fail, Cause: result.Hang, Detail: text, Failure: *s.Failure}}
		s.AskedProvider, s.Work = text+strings.Repeat("2", i%2), &work.Spec{Unverified: true}
		for j := range s.Samples {
			s.Samples[j].Put.Notes = []string{text}
			s.Samples[j].Flows = []result.Flow{{From: text, To: text}, {From: text, To: text}}
		}
	}
	fixed := doc.Steps[6]
	fixed.Library, fixed.Libfabric, fixed.Result = text+"2", text+"2", result.OK
	doc.Steps, doc.Unusable = append(doc.Steps, fixed), []result.Refusal{{Provider: text, Reason: text}}
	doc.Suspects = []result.Suspect{{Kind: result.KindDevice, Nodes: []string{text}, Symptom: result.SymptomSlow, Device: text, Evidence: []string{text}}}
	moved := result.Counters{Loss: map[string]int64{text: 1}}
	adapter := result.Adapter{Name: text, Kind: result.AdapterNet, Rail: text, State: text, Driver: text, Model: text, Firmware: text, Address: text, Counters: moved}
	doc.Nodes[0].Adapters, doc.Steps[6].Counters = []result.Adapter{adapter}, []result.AdapterCounters{{Node: text, Adapter: text, Counters: moved}}
	doc.Suspects[0].Adapters = []result.SuspectAdapter{{Node: text, Adapter: adapter, Differences: []string{text}}}
	some := result.Summary{Samples: 6, Median: 1, Min: 1, Max: 1}
	doc.Comparison = &result.Comparison{Base: text, New: text, Environment: []result.Setting{{Name: text, Base: text, New: text}}, Steps: []result.Difference{
		{Name: text, Change: result.NewlyFailing, Regression: true, Detail: text},
		{Name: text, Change: result.Slower, Regression: true, Measure: work.Duration, Base: some, New: some, Slowdown: 1},
	}}
	return doc
}

// shape counts a page's elements and attributes, and gathers its text.
func shape(t *testing.T, page string) (map[string]int, string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	counts, text := map[string]int{}, ""
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			text += node.Data
			continue
		}
		counts[node.Data]++
		for _, attribute := range node.Attr {
			counts[node.Data+" "+attribute.Key]++
		}
	}
	return counts, text
}

func TestHostileTextStaysText(t *testing.T) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markdownhtml.WithUnsafe()))
	pages := func(s string) map[string]string {
		out, doc := map[string]string{}, runWithText(s)
		for _, format := range Formats {
			out[format] = render(t, format, doc, Options{History: []*result.Document{runWithText(s + "2")}})
		}
		return out
	}
	wild, tame := pages(hostile), pages("tame")
	for format, s := range wild {
		if !utf8.ValidString(s) || strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && text.Unsafe(r) }) {
			t.Errorf("%s holds a control character or invalid UTF-8", format)
		}
		if format != "markdown" && format != "html" && strings.Contains(s, "\n9 tests") {
			t.Errorf("%s lets a name start a line", format)
		}
	}
	for _, out := range []map[string]string{wild, tame} {
		var page strings.Builder
		if err := markdown.Convert([]byte(out["markdown"]), &page); err != nil {
			t.Fatal(err)
		}
		out["markdown"] = page.String()
	}
	for _, format := range []string{"markdown", "html"} {
		got, s := shape(t, wild[format])
		if want, _ := shape(t, tame[format]); !maps.Equal(got, want) {
			t.Errorf("the text changed the markup of %s:\n%s", format, cmp.Diff(want, got))
		}
		wantAll(t, s, "put/reregister"+text.Line(hostile))
	}
	if err := xml.Unmarshal([]byte(wild["junit"]), new(struct{})); err != nil {
		t.Error(err)
	}
	if !slices.ContainsFunc(readJUnit(t, wild["junit"]).Tests, func(c junit.Test) bool { return strings.HasPrefix(c.Name, "get/default"+text.Line(hostile)) }) {
		t.Error("JUnit lacks the step's name")
	}
	if got, want := len(readBench(t, wild["bench"])), len(readBench(t, tame["bench"])); got != want || got == 0 {
		t.Errorf("%d benchmark results, want %d", got, want)
	}
}

func TestALogAttachesNoFile(t *testing.T) {
	text := render(t, "junit", runWithText("[[ATTACHMENT|notes.txt]]"), Options{})
	if wantAll(t, text, `[[ATTACHMENT\x7cnotes.txt]]`); strings.Contains(text, "[[ATTACHMENT|") {
		t.Errorf("the marker is still there:\n%.6000s", text)
	}
}

func TestHugeLogsAreCut(t *testing.T) {
	for _, unit := range []string{"a line of the log\n", "é"} {
		doc := document("classic", failedStep("get/default"))
		doc.Steps[0].Failure.LogTail = "first words" + strings.Repeat(unit, 1<<20) + "last words"
		doc.Steps[0].Detail = strings.Repeat(unit, 1<<20)
		doc.Steps[0].Failures = []result.Finding{{Result: result.Fail, Detail: doc.Steps[0].Detail, Failure: *doc.Steps[0].Failure}}
		for _, format := range []string{"text", "json", "junit", "markdown", "html"} {
			text := render(t, format, doc, Options{})
			if wantAll(t, text, "last words", "logs/7-get.log"); len(text) > 30_000 || strings.Contains(text, "first words") || strings.Contains(text, `\xa9`) {
				t.Errorf("%s has %d bytes, or is cut badly", format, len(text))
			}
		}
	}
}

func TestMarkdownFitsAJobSummary(t *testing.T) {
	doc := document("classic")
	for i := range 600 {
		for _, r := range []result.Result{result.Fail, result.Skip} {
			doc.Steps = append(doc.Steps, result.Step{Name: "a/b", Result: r, Detail: strings.Repeat("x", i) + strings.Repeat("y", 1300)})
		}
	}
	if text := render(t, "markdown", doc, Options{}); len(text) > 1<<20 || !strings.Contains(text, "too long for a job summary") {
		t.Errorf("the summary has %d bytes", len(text))
	}
}
