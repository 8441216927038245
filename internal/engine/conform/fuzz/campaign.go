package fuzz

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"fabt/internal/result"
	"fabt/internal/work/program"
)

// Care is how much a run may cost.
type Care int

// The degrees of care.
const (
	// Rough waits briefly for a completion, in processes in which other programs may have failed.
	Rough Care = iota
	// Hasty does so in processes in which none has, and Fresh in new ones.
	Hasty
	Fresh
	// Patient waits long, in new processes. Only that can show a hang.
	Patient
)

// Run runs one program.
type Run func([]program.Statement, Care) Trial

// Campaign draws programs, and shrinks and groups those that fail. It has no clock. Several steps may be under way at once.
type Campaign struct {
	Offer *Offer
	Seed  uint64
	// Avoid has the features of each known finding. No program with all of them runs.
	Avoid []Features
	// Overdue ends the shrinking.
	Overdue func() bool
	Log     io.Writer

	// mu is held except while a program runs.
	mu sync.Mutex
	result.Campaign
	groups []*group
	drawn  uint64
}

// group is a finding, with what a program needs to raise it.
type group struct {
	result.FuzzGroup
	symptom  string
	features Features
	// steers is false if the features are only those of a program that was not shrunk.
	steers bool
}

const (
	// revisit is how often a program may raise a finding of this campaign again, or what hides behind it.
	revisit = 32
	// mostSkipped programs in a row are steered round. So one runs even if all are known to fail.
	mostSkipped = 2000
	// looks is how often a program that failed is run before it is shrunk.
	looks = 3
	// repeats is how often a shrunk program is run, to say how reliable it is.
	repeats = 5
	// mostGroups and mostSaved keep an outcome within a line of events.
	mostGroups = 100
	mostSaved  = 512 << 10
)

// Step runs the next program. It fails if that could not be judged, through no fault of the provider.
func (c *Campaign) Step(run Run) (unable *result.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	plan, built := c.next()
	s := &step{Campaign: c, run: run, number: c.drawn}
	trial := s.Run(built.Statements, Hasty)
	c.Programs++
	c.Calls += int64(program.Calls(built.Statements))
	switch {
	case trial.accuses():
		c.Failed++
		s.investigate(plan, built, trial)
	case trial.Result == result.Skip:
		c.Skipped++
	case trial.Result == result.OK:
		c.Passed++
	default:
		fmt.Fprintf(c.Log, "program %d could not be judged: %s\n", s.number, result.Because(trial.Cause, trial.Detail))
		return &trial.Outcome
	}
	return s.cut
}

// step is the work on one drawn program.
type step struct {
	*Campaign
	run    Run
	number uint64
	// cut is the loss of the peer, or the cancellation, after which no run says anything of the provider.
	cut *result.Outcome
}

func (c *step) Run(statements []program.Statement, care Care) Trial {
	if c.cut != nil {
		return Trial{Outcome: *c.cut}
	}
	c.Runs++
	c.mu.Unlock()
	defer c.mu.Lock()
	trial := c.run(statements, care)
	if trial.Cause == result.PeerLost || trial.Cause == result.Cancelled {
		c.cut = &trial.Outcome
	}
	return trial
}

// next skips programs, and changes none, so a seed's program of some number is always the same.
func (c *Campaign) next() (plan Plan, built Program) {
	for range mostSkipped {
		c.drawn++
		plan = Draw(c.Offer, c.Seed, c.drawn)
		built = Build(&plan, c.Offer)
		known := slices.ContainsFunc(c.Avoid, func(f Features) bool { return f != 0 && built.Features.Has(f) })
		found := slices.ContainsFunc(c.groups, func(g *group) bool { return g.steers && g.features != 0 && built.Features.Has(g.features) })
		if !known && (!found || c.Programs%revisit == revisit-1) {
			break
		}
		c.Avoided++
	}
	return plan, built
}

// recognize counts a failure in the group that explains it, if there is one.
func (c *Campaign) recognize(symptom string, features Features) bool {
	at := slices.IndexFunc(c.groups, func(g *group) bool { return g.steers && g.symptom == symptom && features.Has(g.features) })
	if at >= 0 {
		c.groups[at].Count++
	}
	return at >= 0
}

func (c *step) investigate(plan Plan, built Program, first Trial) {
	if c.recognize(first.symptom(), built.Features) {
		return
	}
	first, seen := c.usual(built, first)
	symptom := first.symptom()
	if seen == 0 {
		c.unconfirmed(first, looks)
		return
	} else if c.recognize(symptom, built.Features) {
		return
	}
	tries := 1
	if seen < looks {
		tries = looks
	}
	fails := c.predicate(built, symptom, tries)
	planFails := func(p *Plan) bool { return fails(Build(p, c.Offer).Statements) }
	small := Shrink(plan, planFails)
	shrunk := Build(&small, c.Offer)
	// An untagged message stands for any, unless a tagged one passes. So it is with a write and a read.
	for _, kind := range [][2]Features{{Msg, Tagged}, {Write, Read}, {Read, Write}} {
		alone := shrunk.Features.Has(kind[0]) && !shrunk.Features.Has(kind[1]) && c.Offer.Features.Has(kind[1])
		if alone && planFails(small.exchanged(kind[0], kind[1])) || kind[0] == Msg && shrunk.Features.Has(MultiRecv) {
			shrunk.Features &^= kind[0]
		}
	}
	if c.recognize(symptom, shrunk.Features) {
		return
	}
	whole := !c.Overdue()
	shrunk.Statements = trim(shrunk.Statements, fails)
	// In processes that earlier failures have spoiled, shrinking can go astray.
	if !c.confirm(shrunk, first, whole) && !c.confirm(built, first, false) {
		c.unconfirmed(first, repeats)
	}
}

// usual runs a program that has failed again, and gives its commonest failure. A spoiled heap shows in several ways.
func (c *step) usual(built Program, first Trial) (commonest Trial, seen int) {
	commonest, counts := first, map[string]int{}
	for range looks {
		trial := c.Run(built.Statements, Hasty)
		if trial.accuses() {
			counts[trial.symptom()]++
		}
		if counts[trial.symptom()] > counts[commonest.symptom()] {
			commonest = trial
		}
	}
	return commonest, counts[commonest.symptom()]
}

// predicate says whether a program has the symptom in one of so many runs. It runs no program twice.
func (c *step) predicate(failing Program, symptom string, tries int) func([]program.Statement) bool {
	verdicts := map[string]bool{program.Text(failing.Statements): true}
	return func(statements []program.Statement) bool {
		text := program.Text(statements)
		fails, tried := verdicts[text]
		for i := 0; i < tries && !tried && !fails && !c.Overdue(); i++ {
			trial := c.Run(statements, Rough)
			fails = trial.symptom() == symptom
		}
		verdicts[text] = fails
		return fails
	}
}

// confirm makes a group of a shrunk program, if it fails in new processes and with all patience.
func (c *step) confirm(shrunk Program, first Trial, whole bool) (confirmed bool) {
	symptom := first.symptom()
	var shown Trial
	seen, runs, needed := 0, 0, 1
	if first.Cause == result.Hang { // one long wait may be a busy machine's
		needed = 2
	}
	for ; runs < repeats && seen < needed; runs++ {
		trial := c.Run(shrunk.Statements, Patient)
		if trial.symptom() == symptom {
			seen, shown = seen+1, trial
		}
	}
	if seen < needed {
		return false
	}
	for ; runs < repeats; runs++ {
		trial := c.Run(shrunk.Statements, Fresh)
		seen += int(program.Truth(trial.symptom() == symptom))
	}
	g := &group{symptom: symptom, features: shrunk.Features, steers: whole}
	name := shrunk.Features.String()
	if !whole {
		name = "unshrunk"
	}
	c.add(g, name, shown, seen, repeats)
	return true
}

// unconfirmed keeps only a crash or corruption that did not come again. A wait may have
// been too short, and a stray entry may be the last program's.
func (c *step) unconfirmed(first Trial, runs int) {
	if c.cut != nil {
		return
	} else if first.Cause == result.Crash || first.Cause == result.Corrupt {
		c.add(&group{symptom: first.symptom()}, "unrepeated", first, 0, runs)
		return
	}
	c.Unconfirmed++
	fmt.Fprintf(c.Log, "program %d failed, but not again: %s\n", c.number, result.Because(first.Cause, first.Detail))
}

func (c *step) add(g *group, features string, shown Trial, repeated, runs int) {
	if g.steers && c.recognize(g.symptom, g.features) { // another step has got there first
		return
	}
	g.FuzzGroup = result.FuzzGroup{
		Name: "fuzz/" + g.symptom + "/" + features, Cause: shown.Cause, Detail: shown.Detail, Reference: shown.reference(),
		Frequency: result.Frequency{Count: 1, First: c.number, Repeated: repeated, Runs: runs}, Program: shown.Saved(), LogTail: tail(shown.Log),
	}
	saved := len(g.Program)
	for _, other := range c.groups {
		if other.Name == g.Name {
			other.Count++
			return
		}
		saved += len(other.Program) + len(other.LogTail)
	}
	// One that needs less stands for those that need more.
	c.groups = slices.DeleteFunc(c.groups, func(other *group) bool {
		covered := g.steers && other.steers && other.symptom == g.symptom && other.features.Has(g.features)
		if covered {
			g.Count += other.Count
		}
		return covered
	})
	if len(c.groups) >= mostGroups || saved > mostSaved {
		c.Unlisted++
		return
	}
	c.groups = append(c.groups, g)
	fmt.Fprintf(c.Log, "program %d: %s: %s\n", c.number, g.Name, g.Detail)
}

// tail keeps the last lines of a log.
func tail(log string) string {
	const most = 2048
	if len(log) > most {
		_, log, _ = strings.Cut(log[len(log)-most:], "\n")
	}
	return strings.ToValidUTF8(log, "\uFFFD")
}

// Summary is what the campaign has come to so far.
func (c *Campaign) Summary() *result.Fuzz {
	c.mu.Lock()
	defer c.mu.Unlock()
	summary := result.Fuzz{Campaign: c.Campaign}
	summary.Findings = len(c.groups)
	for _, g := range c.groups {
		summary.Groups = append(summary.Groups, g.FuzzGroup)
	}
	slices.SortFunc(summary.Groups, func(a, b result.FuzzGroup) int { return strings.Compare(a.Name, b.Name) })
	return &summary
}
