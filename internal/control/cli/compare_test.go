package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"fabt/internal/result"
	"fabt/internal/text/getopt"
)

func TestCompareGatesOneRunOfTwoLibraries(t *testing.T) {
	for _, tc := range []struct {
		name       string
		base, next result.Result
		change     func(*result.Document)
		flags      []string
		want       int
	}{
		{name: "an old bug", base: result.Fail, next: result.Fail, want: exitPass},
		{name: "a new bug", base: result.OK, next: result.Fail, want: exitFail},
		{name: "a new skip", base: result.OK, next: result.Skip, want: exitPass},
		{name: "a new skip, strictly", base: result.OK, next: result.Skip, flags: []string{"--strict"}, want: exitFail},
		{name: "cancelled", base: result.OK, next: result.OK, change: func(d *result.Document) { d.State = result.RunCancelled }, want: exitUnable},
		{name: "never ran", base: result.NotRun, next: result.NotRun, want: exitUnable},
		{name: "one library", base: result.OK, next: result.OK, change: func(d *result.Document) { d.Libraries = d.Libraries[:1] }, want: exitUnable},
	} {
		doc := &result.Document{
			Format: result.Format, Suite: "mine", State: result.RunFinished, Verdict: result.VerdictFail, Libraries: []string{"/old", "/new"},
			Steps: []result.Step{
				{ID: 1, Name: "a/b", Result: tc.base, Under: result.Under{Library: "/old"}},
				{ID: 2, Name: "a/b", Result: tc.next, Under: result.Under{Library: "/new"}},
			},
		}
		if tc.change != nil {
			tc.change(doc)
		}
		path := filepath.Join(t.TempDir(), "both.json")
		saved, err := json.Marshal(doc)
		if err == nil {
			err = os.WriteFile(path, saved, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		err = getopt.Run(App(), append([]string{"fabtrun", "compare", path}, tc.flags...))
		if got := exitStatus(err); got != tc.want {
			t.Errorf("%s: exit status %d (%v), want %d", tc.name, got, err, tc.want)
		}
	}
}
