package fabtrun

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"fabt/internal/result"
)

// format1 holds files as the first format wrote them. They must open, whole, in
// every later version, so never change them.
const format1 = "testdata/format1/"

// format2 is the same for the journal's second format.
const format2 = "testdata/format2/"

// lacks names the first field of a saved JSON value that is not as it was. Later
// releases may add fields.
func lacks(path string, saved, read json.RawMessage) string {
	var savedFields, readFields map[string]json.RawMessage
	var savedItems, readItems []json.RawMessage
	var savedText, readText bytes.Buffer
	switch {
	case json.Unmarshal(saved, &savedFields) == nil && json.Unmarshal(read, &readFields) == nil:
		for name, value := range savedFields {
			if missing := lacks(path+"."+name, value, readFields[name]); missing != "" && path+name != "dir" {
				return missing
			}
		}
	case json.Unmarshal(saved, &savedItems) == nil && json.Unmarshal(read, &readItems) == nil && len(savedItems) == len(readItems):
		for i := range savedItems {
			if missing := lacks(fmt.Sprintf("%s[%d]", path, i), savedItems[i], readItems[i]); missing != "" {
				return missing
			}
		}
	case json.Compact(&savedText, saved) != nil || json.Compact(&readText, read) != nil || savedText.String() != readText.String():
		return fmt.Sprintf("%s was %s, and is %s", path, saved, read)
	}
	return ""
}

func TestReleasedRunsOpenWhole(t *testing.T) {
	t.Parallel()
	for name, status := range map[string]int{format1 + "run": 0, format1 + "sweep": 0, format1 + "unfinished": 1, format2 + "run": 0} {
		saved := readPage(t, name+".json")
		for _, source := range []string{name, name + ".json"} {
			read := start(t, "report", source, "--format", "json").exits(status)
			if missing := lacks("", []byte(saved), []byte(read)); missing != "" || len(decode[result.Document](t, read).Steps) < 3 {
				t.Errorf("%s: %s", source, missing)
			}
		}
	}
}

func copyRun(t *testing.T, from string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	if err := os.CopyFS(dir, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// The steps that the run had not reached have every key that format 1 spelled otherwise.
func TestAnUnfinishedRunOfFormat1Resumes(t *testing.T) {
	t.Parallel()
	dir, flags := copyRun(t, format1+"unfinished"), []string{"--suite", format1 + "unfinished.yaml", "--format", "json"}
	resumed := start(t, "resume", dir, "--format", "json").reports(0, "finished ok ok ok ok ok ok")
	fresh := start(t, flags...).reports(0, "finished ok ok ok ok ok ok")
	for i, step := range fresh.Steps {
		if got := resumed.Steps[i]; *got.Work != *step.Work || got.Scenario != step.Scenario || got.Side != step.Side {
			t.Errorf("%s is resumed as a %s of %+v, not a %s of %+v", step.Name, got.Scenario, got.Work, step.Scenario, step.Work)
		}
	}
	// A requeued job finds it by its id and settings.
	requeued := start(t, append(flags, "--dir", copyRun(t, format1+"unfinished"), "--run-id", "4711")...)
	requeued.await("continuing the unfinished run 4711")
	requeued.reports(0, "finished ok ok ok ok ok ok")
}

func TestFormat1GoesOn(t *testing.T) {
	t.Parallel()
	dir := copyRun(t, format1+"run")
	want := results(decode[result.Document](t, readPage(t, format1+"run.json")))
	start(t, "rerun", dir, "--from", "last/default", "--format", "json").reports(0, want)
	start(t, "--suite", format1+"suite.yaml", "--expect", format1+"expect.yaml", "--only", "known/*", "--only", "last/*", "--format", "json").
		reports(0, "finished xfail/timeout ok")
}
