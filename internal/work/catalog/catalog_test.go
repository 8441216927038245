package catalog

import (
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRowExpandsLikeAShell(t *testing.T) {
	got := row{"a/{b,c}/d/{e}", "ref"}.expand()
	want := []Case{
		{Name: "a/b/d/e", Reference: "ref", Family: "a/*/d/*", Words: []string{"b", "e"}},
		{Name: "a/c/d/e", Reference: "ref", Family: "a/*/d/*", Words: []string{"c", "e"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCasesAreNamedOnceAndCiteTheManual(t *testing.T) {
	name := regexp.MustCompile(`^[a-z-]+(/[a-z]+(-[a-z]+)*)+$`)
	page := regexp.MustCompile(`^fi_[a-z]+\(3\).*, ".+"$`)
	seen := map[string]bool{}
	for _, c := range Cases() {
		if !name.MatchString(c.Name) || !page.MatchString(c.Reference) || seen[c.Name] {
			t.Errorf("malformed or repeated: %+v", c)
		}
		seen[c.Name] = true
	}
}

func TestASettingRepeatsACaseAsItIs(t *testing.T) {
	plain, _ := Find("completion/peek/discard")
	again, _ := Find("other-protocol/completion/peek/discard")
	plain.Name, plain.Setting = "other-protocol/"+plain.Name, "other-protocol"
	if diff := cmp.Diff(plain, again); diff != "" {
		t.Error(diff)
	}
	for _, s := range settings {
		for _, pattern := range s.patterns {
			if !slices.ContainsFunc(Cases(), func(c Case) bool { return c.matches(pattern) }) {
				t.Errorf("%s of %s names no case", pattern, s.name)
			}
		}
	}
}

func TestFind(t *testing.T) {
	if c, ok := Find("cancel/multi-recv/flag-multi-recv"); !ok || c.Reference != cqFlags {
		t.Errorf("got %+v, %v", c, ok)
	}
	if c, ok := Find("cancel"); ok {
		t.Errorf("a group is not a case, but got %+v", c)
	}
}

func TestStandingsAndCachelessCasesAreAsDocumented(t *testing.T) {
	counts, cacheless := map[Standing]int{}, 0
	for _, c := range Cases() {
		counts[c.Standing()]++
		if c.Cacheless() {
			cacheless++
		}
	}
	diff := cmp.Diff(map[Standing]int{Required: 446, Robustness: 8, Quality: 40}, counts)
	if diff != "" || cacheless != 12 {
		t.Errorf("%d cases are cacheless; standings: %s", cacheless, diff)
	}
}
