package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work/catalog"
)

var standings = map[catalog.Standing]string{
	catalog.Required:   "required by the manual",
	catalog.Robustness: "robustness: the case makes a call that the manual forbids",
	catalog.Quality:    "quality: the manual does not clearly demand this",
}

// account tells what went wrong in a step, where, and how to see it again.
func (v *view) account(s *result.Step) entry {
	cause, detail, f := s.Cause, s.Detail, s.Failure
	if n := len(s.Earlier); n > 0 && cause == "" {
		last := s.Earlier[n-1]
		cause, detail, f = last.Cause, last.Detail, cmp.Or(f, last.Failure)
	}
	f = cmp.Or(f, &result.Failure{})
	where := text.Names(s.Nodes)
	if f.Node != "" {
		where = f.Node
		if len(s.Nodes) > 1 {
			where += " (the step ran on " + text.Names(s.Nodes) + ")"
		}
	}
	if f.Program != "" {
		where = f.Program + " on " + where
	}
	tail, cut := cutLog(f.LogTail)
	e := entry{Title: label(s), Tone: toneOf(s.Result), LogTail: tail, Repeat: f.Repeat, Items: []item{
		{"cause", result.Because(cause, detail)}, {"where", where}, {"using", using(s)}, {"modes", modes(s)}, {"manual", s.Reference},
		{"standing", standings[s.Standing]}, {"found", found(s)},
	}}
	for i, a := range s.Earlier {
		e.Items = append(e.Items, item{fmt.Sprintf("attempt %d", i+1), fmt.Sprintf("on %s: %s", text.Names(a.Nodes), cmp.Or(result.Because(a.Cause, a.Detail), string(a.Result)))})
	}
	e.Items = append(e.Items, v.otherFailures(s, cause, detail)...)
	e.Items = withText(append(e.Items, item{"log", v.logPointer(f, cut)}))
	e.Reproduce = reproduceStep(v.doc, s)
	return e
}

// otherFailures tells of the failures that neither decide the step nor are listed as an attempt.
func (v *view) otherFailures(s *result.Step, cause result.Cause, detail string) []item {
	told := map[string]int{result.Because(cause, detail): 1}
	for _, a := range s.Earlier {
		told[result.Because(a.Cause, a.Detail)]++
	}
	var firsts []result.Finding
	counts := map[string]int{}
	key := func(f result.Finding) string { return process(&f.Failure) + result.Because(f.Cause, f.Detail) }
	for _, f := range s.Failures {
		if why := result.Because(f.Cause, f.Detail); told[why] > 0 {
			told[why]--
			continue
		}
		if counts[key(f)] == 0 {
			firsts = append(firsts, f)
		}
		counts[key(f)]++
	}
	var items []item
	for _, f := range firsts[:min(len(firsts), mostEntries)] {
		times := ""
		if n := counts[key(f)]; n > 1 {
			times = fmt.Sprintf("%d times", n)
		}
		more := slices.DeleteFunc([]string{process(&f.Failure), times, v.logPointer(&f.Failure, false)}, func(s string) bool { return s == "" })
		items = append(items, item{"also", bracketed(result.Because(f.Cause, f.Detail), strings.Join(more, ", "))})
	}
	if more := len(firsts) - mostEntries; more > 0 {
		items = append(items, item{"also", text.Plural(more, "more failure") + " (--format json has them all)"})
	}
	return items
}

// process reads like "fabtget on n1".
func process(f *result.Failure) string {
	switch {
	case f == nil:
		return ""
	case f.Program == "" || f.Node == "":
		return f.Program + f.Node
	}
	return f.Program + " on " + f.Node
}

func (v *view) logPointer(f *result.Failure, cut bool) string {
	path := f.Log
	if path != "" && !filepath.IsAbs(path) {
		path = filepath.Join(v.doc.Dir, path)
	}
	if cut {
		return "cut here; the whole is in " + cmp.Or(path, "the run directory")
	}
	return path
}

func using(s *result.Step) string {
	return phrase([]item{{"provider", s.Provider}, {"device", s.Device}, {"libfabric", s.Libfabric}})
}

func modes(s *result.Step) string {
	if s.Work == nil || s.Work.Modes == 0 {
		return ""
	}
	names := strings.Join(s.Work.Modes.Names(), ", ")
	if s.Side != "" {
		names += " (the step tests " + s.Side.Command() + ")"
	}
	return names
}
