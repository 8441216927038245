package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"fabt/internal/report"
	"fabt/internal/result"
	"fabt/internal/text"
)

const watchEvery = time.Second

func status(c *cli.Context) error {
	r := &reader{Context: c}
	format := r.format("text", "json")
	if r.err != nil {
		return r.err
	}
	for {
		t, err := findTarget(c)
		if err != nil {
			return err
		}
		if r.given("logs") {
			return buffered(os.Stdout, func(w io.Writer) error { return t.writeLogs(w, r.String("logs")) })
		}
		now := t.Status(t.own.Liveness, t.own.Clock)
		err = buffered(os.Stdout, func(w io.Writer) error { return writeStatus(w, format, now, c.Bool("watch")) })
		if err != nil || !c.Bool("watch") || !t.live() {
			return err
		}
		time.Sleep(watchEvery)
	}
}

func writeStatus(w io.Writer, format string, now *result.Status, watching bool) error {
	const clearScreen = "\x1b[H\x1b[2J"
	switch {
	case format == "json":
		return json.NewEncoder(w).Encode(now.Masked())
	case watching && decorated(os.Stdout):
		fmt.Fprint(w, clearScreen)
	case watching:
		defer fmt.Fprintln(w)
	}
	return report.WriteStatus(w, now)
}

func (t *target) writeLogs(w io.Writer, step string) error {
	ids, err := t.Named(step)
	if err != nil {
		return err
	}
	var paths []string
	for _, id := range ids {
		more, err := t.Logs(id)
		if err != nil {
			return err
		}
		paths = append(paths, more...)
	}
	if len(paths) == 0 {
		say("step %s has no logs; they come when an attempt ends", step)
	}
	var secrets result.Secrets
	for _, node := range t.Status(t.own.Liveness, t.own.Clock).Nodes {
		secrets.Add(node.Env)
	}
	for _, path := range paths {
		s, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "==> %s <==\n", text.Line(path))
		for _, line := range text.Lines(secrets.Mask(string(s))) {
			fmt.Fprintln(w, line)
		}
	}
	return nil
}
