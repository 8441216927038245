package cli

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v2"

	"fabt/internal/control/machine"
)

func TestEveryCommandHasAnExampleAndEveryFlagAVariable(t *testing.T) {
	app := App()
	flags := app.Flags
	for _, c := range app.VisibleCommands() {
		if !strings.HasPrefix(c.UsageText, "fabtrun "+c.Name) {
			t.Errorf("the help of %s opens with %q", c.Name, c.UsageText)
		}
		flags = append(flags, c.Flags...)
	}
	for _, flag := range flags {
		if name := flag.Names()[0]; !slices.Contains(flag.(cli.DocGenerationFlag).GetEnvVars(), variable(name)) {
			t.Errorf("--%s has no variable", name)
		}
	}
}

// An agent inherits its coordinator's variables, and must not take that one's name or role.
func TestALaunchedAgentReadsNoVariables(t *testing.T) {
	for _, flag := range App().Command("agent").Flags {
		if names := flag.(cli.DocGenerationFlag).GetEnvVars(); len(names) > 0 {
			t.Errorf("it reads %v", names)
		}
	}
}

func TestTheStepsNameComesBeforeTheFigures(t *testing.T) {
	p := machine.Progress{Total: 15, Step: "put/contiguous,reregister,cacheless", Rate: 4e9, Left: 80 * time.Second}
	for columns, want := range map[int]string{
		100: p.Step + "  4.0 GB/s  1m20s left", 80: p.Step + "  4.0 GB/s", 64: p.Step, 43: "put/contiguous", 10: "",
	} {
		if got := caption(p, columns); got != want {
			t.Errorf("in %d columns: %q, want %q", columns, got, want)
		}
	}
}
