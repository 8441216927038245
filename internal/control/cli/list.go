package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"fabt/internal/control/machine"
	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work/suite"
)

// listed is a step in `fabtrun list --format json`.
type listed struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	result.Under
}

func list(c *cli.Context) error {
	r := withoutArgs(c)
	format, steps, settings := r.format("text", "json", "yaml"), r.suite(), r.fabric()
	if r.err != nil {
		return r.err
	}
	if r.String("suite") == suite.Sweep {
		return errors.New("a sweep makes its steps from its nodes and its results, so there is no list")
	}
	settings.Steps = steps.Steps
	var rows []listed
	for _, step := range machine.Listing(&settings) {
		rows = append(rows, listed{step.ID, step.Name, step.Under})
	}
	err := buffered(os.Stdout, func(w io.Writer) error {
		switch format {
		case "yaml":
			return steps.WriteYAML(w)
		case "json":
			return json.NewEncoder(w).Encode(rows)
		}
		for _, row := range rows {
			words := slices.DeleteFunc([]string{row.Name, row.AskedProvider, row.Iface, row.Library}, func(s string) bool { return s == "" })
			fmt.Fprintf(w, "%2d  %s\n", row.ID, text.Line(strings.Join(words, "  ")))
		}
		return nil
	})
	// Scripts count the lines of stdout, and those that name a format want nothing else.
	if said := questions(r.suitesInQuestion()); said != "" && !r.given("format") {
		fmt.Fprint(os.Stderr, "\n", said)
	}
	return err
}

// suitesInQuestion are those that were named, or else all.
func (r *reader) suitesInQuestion() []string {
	if r.given("suite") {
		return suite.Split(r.String("suite"))
	}
	return suite.Names()
}

// questions says in a line what each built-in suite among the names answers.
func questions(names []string) string {
	var lines strings.Builder
	for _, name := range names {
		if suite.IsBuiltin(name) {
			fmt.Fprintf(&lines, "  %-11s  %s\n", name, suite.Question(name))
		}
	}
	if lines.Len() == 0 {
		return ""
	}
	return "What each --suite answers:\n\n" + lines.String()
}
