package result

import (
	"slices"

	"fabt/internal/outcome"
)

// StepKey identifies a step from one run to the next.
type StepKey struct {
	name, iface string
	// library counts, since the folders of two A/B runs may differ.
	library int
}

// Key returns the key of one of the document's steps.
func (d *Document) Key(s *Step) StepKey {
	return StepKey{s.Name, s.Iface, slices.Index(d.Libraries, s.Library)}
}

// Because joins a cause and its detail, either of which may be empty.
func Because(cause outcome.Cause, detail string) string {
	if cause == "" || detail == "" {
		return string(cause) + detail
	}
	return string(cause) + ": " + detail
}
