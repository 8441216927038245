package catalog

import "slices"

// settings names the cases that run again under each setting of fabric/protocols.go.
var settings = []struct {
	name     string
	patterns []string
}{
	{"other-protocol", []string{
		"completion/peek/claim*", "completion/peek/discard", "completion/release/unexpected", "vector/*/large", "straddle/*", "halfway/*/*",
		"match/*/minimal", "cancel/*/matched", "exhaust/unexpected/tagged/large", "endpoint/discard/sends/rich", "counter/each/tagged",
		"overtake/*", "register/local/*/tagged", "register/local/*/whole-region",
	}},
	{"low-limits", []string{"completion/peek/claim*", "completion/peek/discard", "vector/*/medium", "straddle/*", "halfway/tagged/receive", "match/one-tag/minimal"}},
	{"short-queues", []string{"exhaust/short/tagged", "exhaust/mixed/fetch", "match/behind"}},
}

// underSettings repeats cases, each with a setting before its name.
func underSettings(cases []Case) (again []Case) {
	for _, s := range settings {
		for _, c := range cases {
			if slices.ContainsFunc(s.patterns, c.matches) {
				c.Name, c.Setting = s.name+"/"+c.Name, s.name
				again = append(again, c)
			}
		}
	}
	return again
}
