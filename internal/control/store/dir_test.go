package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"fabt/internal/control/machine"
	"fabt/internal/result"
	"fabt/internal/work/suite"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func begin(t *testing.T, path, id string) *Epoch {
	t.Helper()
	epoch := must(must(Create(path)).Claim(id, nil))
	plan := &machine.Plan{RunID: id, Settings: machine.Settings{Steps: []suite.Step{{Name: "a"}, {Name: "b"}}}}
	record(t, epoch, machine.Record{Plan: plan}, machine.Record{Options: &machine.Options{}})
	return epoch
}

func record(t *testing.T, epoch *Epoch, records ...machine.Record) {
	t.Helper()
	if err := epoch.Write(nil, records); err != nil {
		t.Fatal(err)
	}
}

func attempt(step int, ending result.Result) []machine.Record {
	end := &machine.End{Number: step, Attempt: result.Attempt{Compact: &result.Digest{}}}
	if ending != result.OK {
		end.Findings = []result.Finding{{Result: ending}}
	}
	return []machine.Record{{Start: &machine.Start{Attempt: step, Step: step}}, {End: end}}
}

func end(t *testing.T, epochs ...*Epoch) {
	t.Helper()
	for _, epoch := range epochs {
		if err := epoch.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestAThawedCoordinatorHarmsNothing(t *testing.T) {
	path := t.TempDir()
	frozen := begin(t, path, "r")
	record(t, frozen, attempt(1, result.OK)...)

	dir := must(Open(path))
	successor := must(dir.Claim("r", must(dir.Load(""))))
	record(t, successor, append([]machine.Record{{Options: &machine.Options{}}}, attempt(2, result.OK)...)...)
	record(t, frozen, attempt(2, result.Fail)...)
	<-frozen.Replaced()
	end(t, frozen, successor)

	if recorded := must(must(Open(path)).Load("")); !recorded.StepDone(1) || !recorded.StepDone(2) || len(recorded.Failed()) > 0 {
		t.Errorf("the run is %+v", recorded.Status(result.Exited, 0))
	}
}

func TestOneOfManyClaimsWins(t *testing.T) {
	path := t.TempDir()
	var group sync.WaitGroup
	winners := make(chan *Epoch, 8)
	var dirs []*Dir
	for range cap(winners) {
		dirs = append(dirs, must(Create(path)))
	}
	for _, dir := range dirs {
		group.Go(func() {
			if epoch, err := dir.Claim("r", nil); err == nil {
				winners <- epoch
			} else if !strings.Contains(err.Error(), "is live in") {
				t.Error(err)
			}
		})
	}
	if group.Wait(); len(winners) != 1 {
		t.Fatalf("%d claims won", len(winners))
	}
	end(t, <-winners)
}

func TestEarlierRunsStayReachable(t *testing.T) {
	path := t.TempDir()
	end(t, begin(t, path, "first"))
	end(t, begin(t, path, "second"))
	end(t, must(must(Open(path)).Claim("never began", nil)))
	earlier := must(Open(filepath.Join(path, "epoch-0001")))
	end(t, must(earlier.Claim("first", must(earlier.Load("")))))
	for got, want := range map[*Run]string{
		must(must(Open(path)).Load("")):      "second",
		must(must(Open(path)).Load("first")): "first",
		must(earlier.Load("")):               "first",
	} {
		if got.Plan.RunID != want {
			t.Errorf("got run %s, want %s", got.Plan.RunID, want)
		}
	}
	if _, err := must(Open(path)).Load("third"); !errors.Is(err, ErrNoRun) {
		t.Errorf("an unknown id gives %v", err)
	}
}

func TestLogsComeInTheOrderOfTheirAttempts(t *testing.T) {
	path := t.TempDir()
	end(t, begin(t, path, "r"))
	var want []string
	for _, name := range []string{"step08-9.0-fabtget-n1.log", "step08-9.1-fabtput-n1.log", "step08-10.1-fabtput-n1.log"} {
		want = append(want, filepath.Join(path, "epoch-0001", logsName, name))
		if err := os.WriteFile(want[len(want)-1], nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := must(must(must(Open(path)).Load("")).Logs(8)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLivenessAndRequests(t *testing.T) {
	path := t.TempDir()
	epoch := begin(t, path, "r")
	dir := must(Open(path))
	watched := must(dir.Watch())
	if watched.Liveness != result.Alive {
		t.Fatalf("the coordinator is %s", watched.Liveness)
	}
	answered := make(chan error)
	go func() { answered <- dir.Ask(watched, Pause) }()
	request := <-epoch.Requests()
	if err := errors.Join(request.Done(), <-answered); err != nil || request.Verb != Pause {
		t.Errorf("the request was %s: %v", request.Verb, err)
	}
	end(t, epoch)
	if err := dir.Ask(watched, Cancel); !errors.Is(err, ErrEnded) || must(dir.Watch()).Liveness != result.Exited {
		t.Errorf("asking an ended coordinator gives %v", err)
	}
}

func TestOnlyOurOwnDirectoryIsMadePrivate(t *testing.T) {
	for other, want := range map[string]os.FileMode{"": 0o700, "thesis.tex": 0o755} {
		path := t.TempDir()
		if err := errors.Join(os.Chmod(path, 0o755), os.MkdirAll(filepath.Join(path, other), 0o755)); err != nil {
			t.Fatal(err)
		}
		end(t, begin(t, path, "r"))
		if got := must(os.Stat(path)).Mode().Perm(); got != want {
			t.Errorf("beside %q the mode is %o, want %o", other, got, want)
		}
		if got := must(os.Stat(filepath.Join(path, "epoch-0001"))).Mode().Perm(); got != 0o700 {
			t.Errorf("the epoch's mode is %o", got)
		}
	}
}
