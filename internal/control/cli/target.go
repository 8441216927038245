package cli

import (
	"os"

	"github.com/urfave/cli/v2"

	"fabt/internal/control/store"
	"fabt/internal/judge"
	"fabt/internal/result"
	"fabt/internal/text/getopt"
)

// target is a recorded run, with the standing of its coordinator.
type target struct {
	*store.Run
	dir *store.Dir
	// own is the run's coordinator, and latest the directory's, which may serve another run.
	own, latest store.Watched
}

func findTarget(c *cli.Context) (*target, error) {
	args, err := getopt.Args(c, "RUN, a run directory")
	if err != nil {
		return nil, err
	}
	return openTarget(args[0], c.String("run-id"))
}

func openTarget(path, id string) (*target, error) {
	dir, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	t := &target{dir: dir}
	if t.latest, err = dir.Watch(); err != nil {
		return nil, err
	}
	if t.Run, err = dir.Load(id); err != nil {
		return nil, err
	}
	t.own = t.latest.For(t.Run)
	return t, nil
}

func (t *target) live() bool { return t.own.Liveness == result.Alive }

// loadDocument reads a saved document, or judges the run in a directory.
func loadDocument(path, id string) (*result.Document, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		doc, err := result.Read(path)
		if err == nil {
			judge.Saved(doc)
		}
		return doc, err
	}
	t, err := openTarget(path, id)
	if err != nil {
		return nil, err
	}
	doc, err := t.Document(t.dir.Path)
	if err == nil && t.own.Liveness == result.Dead && t.Unfinished() {
		doc.Reason = "its coordinator died; fabtrun resume goes on from here"
	}
	return doc, err
}
