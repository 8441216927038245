package report

import (
	"slices"
	"strconv"

	"al.essio.dev/pkg/shellescape"

	"fabt/internal/result"
)

func leftProgram(doc *result.Document, s *result.Step) bool {
	return s.Work != nil && s.Work.Case+s.Work.Program != "" && doc.Dir != "" && s.Cause != result.Setup
}

// reproduceCommand names the run, since its directory may get later ones.
func reproduceCommand(doc *result.Document, step string) string {
	words := []string{"fabtrun", "reproduce", doc.Dir, step}
	if doc.RunID != "" {
		words = append(words, "--run-id", doc.RunID)
	}
	return shellescape.QuoteCommand(words)
}

// reproduceStep prints a case as C. A number stands for a name that several variants share.
func reproduceStep(doc *result.Document, s *result.Step) string {
	switch {
	case !leftProgram(doc, s):
		return ""
	case len(doc.Variants) > 1:
		return reproduceCommand(doc, strconv.Itoa(s.ID))
	}
	return reproduceCommand(doc, s.Name)
}

// reproduceAny is the one command for steps that are only listed.
func (v *view) reproduceAny(steps []*result.Step) []item {
	if !slices.ContainsFunc(steps, func(s *result.Step) bool { return leftProgram(v.doc, s) }) {
		return nil
	}
	return []item{{"a case as C", reproduceCommand(v.doc, "STEP")}}
}
