package report

import (
	"fmt"
	"math"
	"slices"

	"fabt/internal/result"
)

// The chart of changes is 1000 wide: names, then bars, then words.
const (
	changesLeft, changesRight = 330.0, 800.0
	changeRowHeight           = 21.0
	mostNameRunes             = 42
)

var changesTemplate = newTemplate(`<svg class="chart" viewBox="0 0 1000 {{px .Height}}" role="img" aria-label="Change in each step's figure">
<rect class="band" x="{{px .BandLeft}}" y="20" width="{{px .BandWidth}}" height="{{px .Depth}}"/>
{{- range .Ticks}}<path class="grid" d="M{{px .At}} 16v4"/><text x="{{px .At}}" y="12" text-anchor="middle">{{.Text}}</text>{{end -}}
<path class="axis" d="M{{px .Zero}} 16v4v{{px .Depth}}"/>
{{- range .Rows}}<g transform="translate(0 {{px .Y}})"><text class="name" x="310" y="4" text-anchor="end">{{plain .Name}}</text>
<rect class="series {{.Tone}}" x="{{px .Left}}" y="-4" width="{{px .Width}}" height="8"{{if not .Tone}} fill-opacity="0"{{end}}/>
<text class="name" x="875" y="4" text-anchor="end">{{.Amount}}</text><text class="name" x="885" y="4">{{plain .Words}}</text></g>{{end -}}
</svg>`)

type changeRow struct {
	Name, Amount, Words string
	Tone                tone
	Y, Left, Width      float64
}

// changeFigures draws how each step's own figure differs from the baseline's.
func changeFigures(v *view) []figure {
	c := v.doc.Comparison
	if c == nil {
		return nil
	}
	timed := gravestFirst(c, func(d *result.Difference) bool { return d.Base.Samples > 0 && d.New.Samples > 0 })
	timed = timed[:min(len(timed), mostFigures)]
	if len(timed) == 0 {
		return nil
	}
	x, ticks := changeScale(timed, c.Threshold)
	var rows []changeRow
	for i, d := range timed {
		name := []rune(plain(timedLabel(d)))
		if len(name) > mostNameRunes {
			// The end tells the variant.
			name = slices.Replace(name, mostNameRunes/2, len(name)-mostNameRunes/2+1, '…')
		}
		end := min(x.of(ownChange(d)), changesRight)
		rows = append(rows, changeRow{
			Name: string(name), Amount: percentChange(d), Words: words(d.Change), Tone: changeCell(d).Tone,
			Y: 20 + (float64(i)+0.5)*changeRowHeight, Left: min(end, x.of(0)), Width: math.Abs(end - x.of(0)),
		})
	}
	depth, band := float64(len(rows))*changeRowHeight, x.of(1/(1+c.Threshold)-1)
	return []figure{{Wide: true, Caption: "Each step's rate or time, against the baseline. The band is the threshold; hollow bars are not counted as changes.",
		Body: draw(changesTemplate, struct {
			Height, Depth, Zero, BandLeft, BandWidth float64
			Ticks                                    []tick
			Rows                                     []changeRow
		}{depth + 24, depth, x.of(0), band, min(x.of(c.Threshold), changesRight) - band, ticks, rows})}}
}

// changeScale has room for the band and for every bar up to ten times the figure.
func changeScale(timed []*result.Difference, threshold float64) (scale, []tick) {
	low, high := -max(2*threshold, 0.05), max(2*threshold, 0.05)
	for _, d := range timed {
		low, high = min(low, ownChange(d)), max(high, ownChange(d))
	}
	low, high = max(low, -1), min(high, 9)
	x, step := scale{low, high, changesLeft, changesRight}, roundUp((high-low)/8)
	var ticks []tick
	for n := int(math.Ceil(low / step)); float64(n)*step <= high; n++ {
		text := fmt.Sprintf("%+.0f%%", float64(n)*step*100)
		if n == 0 {
			text = "same"
		}
		ticks = append(ticks, tick{x.of(float64(n) * step), text})
	}
	return x, ticks
}
