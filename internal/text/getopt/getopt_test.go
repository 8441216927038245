package getopt

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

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
	var warnings strings.Builder
	app := &cli.App{ErrWriter: &warnings, Name: "p", Flags: flags(), Action: action, Writer: io.Discard}
	if withCommands {
		app.Commands = []*cli.Command{{Name: "server", Flags: flags(), Action: action}, {Name: "list", Action: action}}
	}
	if err := Run(app, append([]string{"p"}, args...)); err != nil {
		return err.Error()
	}
	return warnings.String() + seen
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
		{false, "-n1 -n 2", "p: warning: -n is given more than once, and only the last counts\np r=false w=false n=2 only=[] args=[]"},
		{false, "-rr -w -w=no", "p: warning: -w is given more than once, and only the last counts\np r=true w=false n=0 only=[] args=[]"},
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

func TestAUsageErrorKnowsTheOtherFlags(t *testing.T) {
	for args, want := range map[string]string{
		"--bad --json a": "a", "--json=a --json b --bad --worse": "b", "--json a --json": "a", "--bad -- --json a": "",
	} {
		app := &cli.App{Name: "p", Flags: []cli.Flag{&cli.StringFlag{Name: "json"}}}
		usage, ok := errors.AsType[*UsageError](Run(app, strings.Fields("p "+args)))
		if !ok || usage.Value("json") != want || strings.Contains(usage.Error(), "worse") {
			t.Errorf("%s: got %+v", args, usage)
		}
	}
}
