package compare

import (
	"slices"

	"fabt/internal/result"
	"fabt/internal/text"
)

// environment lists the facts on which two runs differ.
func environment(base, next *result.Document) []result.Setting {
	var settings []result.Setting
	for _, fact := range base.Environment() {
		settings = append(settings, result.Setting{Name: fact.Name, Base: fact.Value})
	}
	for _, fact := range next.Environment() {
		if at := slices.IndexFunc(settings, func(s result.Setting) bool { return s.Name == fact.Name }); at >= 0 {
			settings[at].New = fact.Value
		} else {
			settings = append(settings, result.Setting{Name: fact.Name, New: fact.Value})
		}
	}
	// The fact names only the first few hosts.
	if gone, come := hostsOnlyIn(base, next), hostsOnlyIn(next, base); gone != come && text.Names(base.Hosts()) == text.Names(next.Hosts()) {
		settings = append(settings, result.Setting{Name: "hosts that differ", Base: gone, New: come})
	}
	return slices.DeleteFunc(settings, func(s result.Setting) bool { return s.Base == s.New })
}

func hostsOnlyIn(doc, other *result.Document) string {
	others := other.Hosts()
	return text.Names(slices.DeleteFunc(doc.Hosts(), func(host string) bool { return slices.Contains(others, host) }))
}
