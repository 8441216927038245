package cliutil

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v2"
)

// parse runs a small program and returns what its action saw, or its error.
func parse(withCommands bool, args ...string) string {
	seen := "help"
	flags := func() []cli.Flag {
		return []cli.Flag{
			&cli.BoolFlag{Name: "r"}, &cli.BoolFlag{Name: "w"}, &cli.IntFlag{Name: "n"},
			&cli.StringSliceFlag{Name: "only"},
		}
	}
	action := func(c *cli.Context) error {
		seen = fmt.Sprintf("%s r=%t w=%t n=%d only=%q args=%q",
			c.Command.Name, c.Bool("r"), c.Bool("w"), c.Int("n"), c.StringSlice("only"), c.Args().Slice())
		return nil
	}
	app := &cli.App{Name: "p", Flags: flags(), Action: action, Writer: io.Discard}
	if withCommands {
		app.Commands = []*cli.Command{{Name: "server", Flags: flags(), Action: action}, {Name: "list", Action: action}}
	}
	if err := Run(app, append([]string{"p"}, args...)); err != nil {
		return err.Error()
	}
	return seen
}

func TestRun(t *testing.T) {
	for _, c := range []struct {
		commands   bool
		args, want string
	}{
		{false, "-rw -n4 addr", `p r=true w=true n=4 only=[] args=["addr"]`},
		{false, "addr -rn 4", `p r=true w=false n=4 only=[] args=["addr"]`},
		{false, "--only a,b --only=-c -- -r", `p r=false w=false n=0 only=["a,b" "-c"] args=["-r"]`},
		{false, "help", `p r=false w=false n=0 only=[] args=["help"]`},
		{false, "addr -h", "help"},
		{false, "-n", "-n needs a value"},
		{false, "-rx", `unknown flag "-rx"`},
		{false, "--olny x", `unknown flag "--olny"; did you mean "--only"?`},
		{true, "-n 2 server x -w", `server r=false w=true n=2 only=[] args=["x"]`},
		{true, "--only server", `p r=false w=false n=0 only=["server"] args=[]`},
		{true, "sever", `unknown command "sever"; did you mean "server"?`},
		{true, "list -r", "p list does not take -r; it is for p itself, server"},
		{true, "help server", "help"},
		{true, "help sever", `unknown command "sever"; did you mean "server"?`},
		{true, "help server x", `unexpected argument "x" (see --help)`},
		{true, "perf", `unknown command "perf" (see --help)`},
		{false, "-r=yes -w=off", `p r=true w=false n=0 only=[] args=[]`},
		{false, "-r=maybe", `-r: "maybe" is neither yes nor no`},
	} {
		if got := parse(c.commands, strings.Fields(c.args)...); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.args, got, c.want)
		}
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{
		"4096": 4096, "64k": 65536, "64K": 65536, "1MiB": 1 << 20, "1 mib": 1 << 20, "1.5g": 3 << 29,
		"7.6MB": 7600000, "8B": 8, "0": 0, "5Gi": 5 << 30,
	} {
		got, err := ParseSize(text)
		if got != want || err != nil {
			t.Errorf("ParseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
		if back, _ := ParseSize(FormatSize(want)); back != want {
			t.Errorf("%d is written %s, which reads as %d", want, FormatSize(want), back)
		}
	}
	for _, text := range []string{"", "-1", "1.5", "1,000", "k", "1x", "1e3", "99999999999t"} {
		if got, err := ParseSize(text); err == nil {
			t.Errorf("ParseSize(%q) = %d, want an error", text, got)
		}
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"2": 2 * time.Second, ".5": time.Second / 2, "90s": 90 * time.Second, "10 m": 10 * time.Minute, "0": 0,
	} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("ParseDuration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-1", "-1s", "NaN", "1 2", "soon", "9999999999999"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("ParseDuration(%q) = %v, want an error", text, got)
		}
	}
}

func TestCPUs(t *testing.T) {
	for text, want := range map[string]string{"0 - 3": "0 3 true", "1-2": "1 2 true", "5": "5 5 true", "3-1": "0 0 false", "a": "0 0 false"} {
		first, last, err := ParseCPUs(text)
		if got := fmt.Sprint(first, last, err == nil); got != want {
			t.Errorf("ParseCPUs(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestGlob(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"*wait", "get/wait", true}, {"put/*", "put/a/b", true}, {"put/*", "get/wait", false},
		{"[gp]?t/wait", "put/wait", true}, {"a[", "a[", true}, {"wait", "get/wait", false},
	} {
		if got := Glob(c.pattern, c.name); got != c.want {
			t.Errorf("Glob(%q, %q) = %t", c.pattern, c.name, got)
		}
	}
}
