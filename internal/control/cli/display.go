package cli

import (
	"cmp"
	"fmt"
	"os"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"fabt/internal/control/machine"
	"fabt/internal/text"
	"fabt/internal/work/suite"
)

const (
	redrawEvery = 200 * time.Millisecond
	barWidth    = 10
)

// display shows progress on stderr: a bar on a terminal, and plain lines elsewhere.
// The classic suite always gets the lines, as fabtsuite's users know them.
type display struct {
	wantsBar bool
	bar      *progressbar.ProgressBar
	drawn    time.Time
	// rate is the last that was seen, since a short step may end without one.
	rate float64
}

func newDisplay(s *session) *display {
	plan := s.plan
	if s.continues != nil {
		plan = s.continues.Plan
	}
	return &display{wantsBar: decorated(os.Stderr) && plan.Settings.Suite != suite.Classic && s.options.Step == 0}
}

// The bar's errors are those of writing to a terminal, with nowhere to report them.

func (d *display) Notice(notice machine.Notice) {
	switch {
	case !notice.Routine:
		d.close()
		say("%s", notice.Text)
	case !d.wantsBar:
		fmt.Fprintln(os.Stderr, text.Line(notice.Text))
	}
}

func (d *display) Progress(progress func() machine.Progress) {
	if !d.wantsBar || time.Since(d.drawn) < redrawEvery {
		return
	}
	p := progress()
	d.drawn = time.Now()
	if p.Step == "" {
		return
	}
	if d.bar == nil {
		d.bar = progressbar.NewOptions(p.Total,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(barWidth), progressbar.OptionShowCount(),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	}
	if p.Rate > 0 {
		d.rate = p.Rate
	}
	p.Rate, p.Total = d.rate, max(p.Total, p.Done+1)
	columns, _, _ := term.GetSize(int(os.Stderr.Fd()))
	d.bar.ChangeMax(p.Total)
	d.bar.Describe(caption(p, cmp.Or(columns, 80)))
	_ = d.bar.Set(p.Done)
}

// caption fills the line after the bar, which must not wrap. The step's name comes
// first, and then the figures that there is room for.
func caption(p machine.Progress, columns int) string {
	room := max(columns-barWidth-len(fmt.Sprintf("100%% || (%d/%[1]d)    ", p.Total)), 0)
	s := fmt.Sprintf("%.*s", room, text.Line(p.Step))
	add := func(figure string) {
		if longer := s + "  " + figure; utf8.RuneCountInString(longer) <= room {
			s = longer
		}
	}
	if p.Tally.Runs > 0 {
		add(p.Tally.String())
	} else if p.Rate > 0 {
		add(humanize.Bytes(uint64(p.Rate)) + "/s")
	}
	if p.Left > 0 {
		add(p.Left.Round(time.Second).String() + " left")
	}
	return s
}

func (d *display) close() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}

// silence is the display of a run that has no steps to show.
type silence struct{}

func (silence) Notice(machine.Notice)            {}
func (silence) Progress(func() machine.Progress) {}
