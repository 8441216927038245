package fabtrun

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"fabt/internal/result"
)

// format1 holds files as the first format wrote them. They must open, whole, in
// every later version, so never change them.
const format1 = "testdata/format1/"

func TestFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"run", "sweep"} {
		want := decode[result.Document](t, readPage(t, format1+name+".json"))
		for _, source := range []string{name, name + ".json"} {
			got := decode[result.Document](t, start(t, "report", format1+source, "--format", "json").exits(0))
			got.Dir = want.Dir
			if diff := cmp.Diff(want, got); diff != "" || len(got.Steps) < 3 {
				t.Errorf("%s: -saved +read:\n%s", source, diff)
			}
		}
	}
}

func TestFormat1GoesOn(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "run")
	if err := os.CopyFS(dir, os.DirFS(format1+"run")); err != nil {
		t.Fatal(err)
	}
	want := results(decode[result.Document](t, readPage(t, format1+"run.json")))
	start(t, "rerun", dir, "--from", "last/default", "--format", "json").reports(0, want)
	start(t, "--suite", format1+"suite.yaml", "--expect", format1+"expect.yaml", "--only", "known/*", "--only", "last/*", "--format", "json").
		reports(0, "finished xfail/timeout ok")
}
