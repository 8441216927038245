// Package catalog owns the list of conformance cases: their names, and the
// manual page that makes each right. It needs no cgo, so fabtrun builds the
// suite from the same list that package conform implements.
package catalog

import (
	"slices"
	"strings"
	"sync"
)

// Case is one conformance case.
type Case struct {
	// Name is a group, a slash and the rest.
	Name string
	// Reference cites the manual.
	Reference string
	// Family is Name with a star for each of Words. One script runs a family,
	// and the words choose rows of its tables.
	Family string
	Words  []string
	// Setting switches the provider to other protocols. It starts Name, and is no part of Family.
	Setting string
}

// Cases lists every case, in the order of the suite.
func Cases() []Case { return slices.Clone(cases()) }

var cases = sync.OnceValue(func() (all []Case) {
	for _, r := range rows {
		all = append(all, r.expand()...)
	}
	return append(all, underSettings(all)...)
})

// Find returns the case with the given name.
func Find(name string) (Case, bool) {
	all := cases()
	i := slices.IndexFunc(all, func(c Case) bool { return c.Name == name })
	if i < 0 {
		return Case{}, false
	}
	return all[i], true
}

// row stands for every name that a shell would expand its pattern to.
type row struct{ pattern, reference string }

func (r row) expand() []Case {
	cases := []Case{{Reference: r.reference}}
	separator := ""
	for part := range strings.SplitSeq(r.pattern, "/") {
		var longer []Case
		for _, c := range cases {
			longer = append(longer, c.extend(separator, part)...)
		}
		cases, separator = longer, "/"
	}
	return cases
}

// extend adds one part of a pattern: a fixed word, or a choice in braces.
func (c Case) extend(separator, part string) []Case {
	choices, isChoice := strings.CutPrefix(part, "{")
	if !isChoice {
		c.Name += separator + part
		c.Family += separator + part
		return []Case{c}
	}
	var cases []Case
	for word := range strings.SplitSeq(strings.TrimSuffix(choices, "}"), ",") {
		cases = append(cases, Case{
			Name:      c.Name + separator + word,
			Reference: c.Reference,
			Family:    c.Family + separator + "*",
			Words:     append(slices.Clone(c.Words), word),
		})
	}
	return cases
}
