package command

import (
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"fabt/internal/run"
	"fabt/internal/safetext"
	"fabt/internal/suite"
)

const redrawEvery = 200 * time.Millisecond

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
	return &display{wantsBar: decorated(os.Stderr) && plan.Settings.Suite != suite.Classic && s.terms.Step == 0}
}

// The bar's errors are those of writing to a terminal, with nowhere to report them.

func (d *display) Notice(notice run.Notice) {
	switch {
	case !notice.Routine:
		d.close()
		say("%s", notice.Text)
	case !d.wantsBar:
		fmt.Fprintln(os.Stderr, safetext.Line(notice.Text))
	}
}

func (d *display) Progress(progress func() run.Progress) {
	if !d.wantsBar || time.Since(d.drawn) < redrawEvery {
		return
	}
	p := progress()
	if d.drawn = time.Now(); p.Step == "" {
		return
	}
	if d.bar == nil {
		d.bar = progressbar.NewOptions(p.Total,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(16), progressbar.OptionShowCount(),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	}
	if p.Rate > 0 {
		d.rate = p.Rate
	}
	rate, left := "", ""
	if d.rate > 0 {
		rate = humanize.Bytes(uint64(d.rate)) + "/s"
	}
	if p.Left > 0 {
		left = p.Left.Round(time.Second).String() + " left"
	}
	d.bar.ChangeMax(max(p.Total, p.Done+1))
	d.bar.Describe(fmt.Sprintf("%-26.26s %9s %11s", safetext.Line(p.Step), rate, left))
	_ = d.bar.Set(p.Done)
}

func (d *display) close() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}

// silence is the display of a run that has no steps to show.
type silence struct{}

func (silence) Notice(run.Notice)            {}
func (silence) Progress(func() run.Progress) {}
