package journal

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fabt/internal/control/machine"
	"fabt/internal/result"
	"fabt/internal/work/suite"
)

// passingRun is the records of a run whose steps all passed.
func passingRun(steps int) []machine.Record {
	plan := &machine.Plan{RunID: "r"}
	records := []machine.Record{{Plan: plan}, {Options: &machine.Options{}}}
	for i := 1; i <= steps; i++ {
		plan.Settings.Steps = append(plan.Settings.Steps, suite.Step{Name: fmt.Sprint("step/", i)})
		records = append(records,
			machine.Record{Start: &machine.Start{Attempt: i, Step: i, Nodes: []string{"n1"}}},
			machine.Record{End: &machine.End{Number: i, Attempt: result.Attempt{Tasks: []result.Task{{Seconds: 1.5}}}}})
	}
	return records
}

func write(t *testing.T, records []machine.Record) (path string, text []byte) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "journal.jsonl")
	w, err := NewWriter(path, Header{RunID: "r"})
	if err == nil {
		err = w.Append(records)
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	if text, err = os.ReadFile(path); err != nil || int64(len(text)) != w.Synced() {
		t.Fatalf("%d bytes of %d are there: %v", len(text), w.Synced(), err)
	}
	return path, text
}

// replay returns the number of steps that text has results for.
func replay(t *testing.T, path string, text []byte, limit int64) (int, error) {
	t.Helper()
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	var state machine.State
	if _, err := Replay(path, limit, &state); err != nil {
		return 0, err
	}
	return state.Status(result.Exited, 0).Done, nil
}

func TestALongJournalKeepsItsOrder(t *testing.T) {
	path, text := write(t, passingRun(5000))
	if done, err := replay(t, path, text, 0); done != 5000 || err != nil {
		t.Errorf("%d steps are done: %v", done, err)
	}
}

func TestATornLastLineIsPassedOver(t *testing.T) {
	path, text := write(t, passingRun(3))
	for end := bytes.LastIndexByte(text[:len(text)-1], '\n') + 1; end < len(text); end++ {
		if done, err := replay(t, path, text[:end], 0); done != 2 || err != nil {
			t.Fatalf("cut at %d: %d steps are done: %v", end, done, err)
		}
	}
}

func TestEveryChangedByteIsNamed(t *testing.T) {
	path, text := write(t, passingRun(2))
	for i := range len(text) - 1 {
		changed := slices.Clone(text)
		changed[i] ^= 0x01
		want := fmt.Sprintf("damaged at line %d:", 1+bytes.Count(text[:i], []byte("\n")))
		if _, err := replay(t, path, changed, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("byte %d (%q): got %v, want %q", i, text[i], err, want)
		}
	}
}

func TestOtherDamageIsNamed(t *testing.T) {
	path, text := write(t, passingRun(3))
	lines := bytes.SplitAfter(text, []byte("\n"))
	_, unfounded := write(t, append(passingRun(1), machine.Record{End: &machine.End{Number: 1}}))
	for want, c := range map[string]struct {
		text  []byte
		limit int64
	}{
		"line 4: its checksum is wrong":                     {text: bytes.Join(slices.Delete(slices.Clone(lines), 3, 5), nil)},
		"line 1: it has no header":                          {},
		"line 2: the run's plan is missing":                 {text: lines[0]},
		"line 6: attempt 1 ends although it is not running": {text: unfounded},
		"where the next coordinator found":                  {text: text[:len(text)-1], limit: int64(len(text))},
		"has format 3, and this fabt reads up to format 2;": {text: bytes.Replace(text, []byte(`"format":2`), []byte(`"format":3`), 1)},
	} {
		if _, err := replay(t, path, c.text, c.limit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
