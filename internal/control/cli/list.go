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
	return buffered(os.Stdout, func(w io.Writer) error {
		switch format {
		case "yaml":
			return steps.WriteYAML(w)
		case "json":
			return json.NewEncoder(w).Encode(rows)
		}
		for _, row := range rows {
			fmt.Fprintf(w, "%2d  %s\n", row.ID, text.Line(strings.Join(slices.DeleteFunc([]string{row.Name, row.AskedProvider, row.Iface, row.Library}, func(s string) bool { return s == "" }), "  ")))
		}
		return nil
	})
}
