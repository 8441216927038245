package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
)

// heading is a variant with the short names that a grid has room for.
type heading struct {
	result.Under
	title, libraryTitle string
}

// headings lists the run's variants in order. Older documents have them only in their steps.
func headings(doc *result.Document) []heading {
	var all []heading
	seen, versions := map[result.Under]bool{}, map[string]string{}
	add := func(u result.Under) {
		if !seen[u] {
			seen[u], all = true, append(all, heading{Under: u})
		}
	}
	for _, v := range doc.Variants {
		add(result.Under{AskedProvider: v.Provider, Iface: v.Device, Library: v.Library})
	}
	for i := range doc.Steps {
		s := &doc.Steps[i]
		add(s.Under)
		versions[s.Library] = cmp.Or(versions[s.Library], s.Libfabric)
	}
	libraries := distinct(all, func(h heading) string { return h.Library })
	byVersion := len(distinct(libraries, func(folder string) string { return versions[folder] })) == len(libraries)
	providers := distinct(all, func(h heading) string { return h.AskedProvider })
	shorten := func(provider string) string { return strings.ReplaceAll(provider, ";ofi_", ";") }
	for i := range all {
		h := &all[i]
		switch {
		case h.Library == "":
		case byVersion:
			h.libraryTitle = versions[h.Library]
		default:
			h.libraryTitle = fmt.Sprint("lib", slices.Index(libraries, h.Library)+1)
		}
		provider := h.AskedProvider
		if len(distinct(providers, shorten)) == len(providers) {
			provider = shorten(provider)
		}
		h.title = cmp.Or(strings.Join(strings.Fields(provider+" "+h.Iface+" "+h.libraryTitle), " "), "default")
	}
	return all
}

// distinct lists the names that are not empty, each once, in order of first mention.
func distinct[T any](list []T, name func(T) string) []string {
	var names []string
	seen := map[string]bool{"": true}
	for _, x := range list {
		if n := name(x); !seen[n] {
			seen[n], names = true, append(names, n)
		}
	}
	return names
}

// gridLeads reports whether the grid replaces each variant's tables. It does so
// only in runs that the first release could not make, since scripts read those tables.
func (v *view) gridLeads() bool {
	return len(distinct(v.variants, func(h heading) string { return h.AskedProvider })) > 1 ||
		len(distinct(v.variants, func(h heading) string { return h.Library })) > 2
}

// names lists steps. Of several providers or libraries it names each step once, with the
// grid's columns that have it: "get/wait, put/wait [shm, udp;rxd]".
func (v *view) names(steps []*result.Step) string {
	switch {
	case v.gridLeads():
	case len(v.doc.Libraries) < 2:
		return text.Names(distinct(steps, label))
	case v.comparing: // it has no grid to explain the columns
		return text.Names(distinct(steps, labelWithoutLibrary))
	}
	var lists []string
	titles := map[string][]string{}
	for _, h := range v.variants {
		own := slices.DeleteFunc(slices.Clone(steps), func(s *result.Step) bool { return s.Under != h.Under })
		// The whole list is the key, since two that differ may begin alike.
		list := strings.Join(distinct(own, func(s *result.Step) string { return plain(s.Name) }), "\n")
		if list != "" && titles[list] == nil {
			lists = append(lists, list)
		}
		titles[list] = append(titles[list], h.title)
	}
	for i, list := range lists {
		lists[i] = bracketed(text.Names(strings.Split(list, "\n")), strings.Join(titles[list], ", "))
	}
	return strings.Join(lists, "; ")
}

// libraryChanges says at which library, in the order given, each step's result changed.
func libraryChanges(v *view) section {
	if len(distinct(v.variants, func(h heading) string { return h.Library })) < 2 {
		return section{}
	}
	var names []string
	histories := map[string][]*result.Step{}
	titles := map[string]string{}
	for _, h := range v.variants {
		titles[h.Library] = h.libraryTitle
		for i := range v.doc.Steps {
			if s := &v.doc.Steps[i]; s.Under == h.Under {
				name := labelWithoutLibrary(s)
				if histories[name] == nil {
					names = append(names, name)
				}
				histories[name] = append(histories[name], s)
			}
		}
	}
	t := table{Prose: true, Columns: []column{{Title: "step"}, {Title: "change"}}}
	for _, name := range names {
		if c := changesOver(histories[name], titles); c.Text != "" {
			t.Rows = append(t.Rows, []cell{{Text: name}, c})
		}
	}
	s := section{Title: "Changes between libraries"}
	if len(t.Rows) == 0 {
		s.Paragraphs = []string{"No step that ran under several libraries changed its result."}
	} else {
		s.Tables = []table{t.bounded()}
	}
	return s
}

// changesOver reads like "broke in 2.4, fixed in 2.6", in the tone of the last change.
func changesOver(history []*result.Step, titles map[string]string) cell {
	var c cell
	var last result.Result
	when := " in "
	for _, s := range history {
		now, word := unexcused(s.Result), ""
		switch {
		case now == result.NotRun:
			when = " by " // the library that did not run may be the one
			continue
		case last == "" || now == last:
		case now == result.Fail && last != result.Skip:
			word = "broke" + when
		case now == result.OK && last != result.Skip:
			word = "fixed" + when
		default:
			word = string(now) + " from "
		}
		if word != "" {
			c = cell{Text: strings.TrimPrefix(c.Text+", ", ", ") + word + titles[s.Library], Tone: toneOf(now)}
		}
		last, when = now, " in "
	}
	return c
}

// unexcused is a result as it would read without --expect.
func unexcused(r result.Result) result.Result {
	switch r {
	case result.XPass:
		return result.OK
	case result.OK, result.Flaky, result.Skip, result.NotRun:
		return r
	}
	return result.Fail
}
