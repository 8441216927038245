package report

import (
	"bufio"
	_ "embed" // for the page's template and style
	"fmt"
	"html/template"
	"strings"

	"fabt/internal/text"
)

// htmlParts puts the worst news first, with the grid that sums it up.
var htmlParts = []part{
	warnings, ifRegressed(true, withFigures(comparison, changeFigures)), variantGrid, libraryChanges, failures, notRun,
	ifRegressed(false, withFigures(comparison, changeFigures)), oldFailures, earlierFailures, uncheckedSteps, flaky, unexpectedPasses,
	sizeCharts, results, transferRates, limits, flows, movedCounters, trend, knownFailures, skipped, unusable, unverifiedSteps, notes, whatRan, adapters, exercised, key,
}

// figure is a drawing. Make its body with draw, which escapes the data.
type figure struct {
	Caption string
	Body    template.HTML
	// Wide figures take the page's whole width. The others share rows.
	Wide bool
}

func withFigures(p part, figures func(*view) []figure) part {
	return func(v *view) section {
		s := p(v)
		s.Figures = figures(v)
		return s
	}
}

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string

	page = newTemplate(pageSource)
)

// newTemplate parses a piece of the page. Text from outside goes through its function plain.
func newTemplate(source string) *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"plain":   plain,
		"log":     func(s string) string { return strings.Join(text.Lines(s), "\n") },
		"percent": func(fraction float64) string { return fmt.Sprintf("%.1f%%", fraction*100) },
		"px":      func(x float64) string { return fmt.Sprintf("%.1f", x) },
	}).Parse(source))
}

// draw fills a template in. A drawing that fails leaves its error on the page.
func draw[T any](t *template.Template, data T) template.HTML {
	var out strings.Builder
	if err := t.Execute(&out, data); err != nil {
		return template.HTML(template.HTMLEscapeString(err.Error()))
	}
	return template.HTML(out.String())
}

func writeHTML(w *bufio.Writer, v *view) error {
	parts := v.orSweep(htmlParts, heatMaps)
	if v.comparing {
		parts = []part{withFigures(comparison, changeFigures), unverifiedSteps, whatRan}
	}
	style := pageStyle
	if v.doc.Sweep != nil {
		style += heatStyle
	}
	return page.Execute(w, struct {
		headline
		Style    template.CSS
		Sections []section
	}{v.headline(), template.CSS(style), v.sections(parts)})
}
