package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v2"

	"fabt/internal/control/machine"
	"fabt/internal/result"
	"fabt/internal/work/suite"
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

func TestTheHelpSaysWhatEachSuiteAnswers(t *testing.T) {
	for _, name := range suite.Names() {
		if !regexp.MustCompile(`(?m)^  ` + name + ` +[A-Z].{20,64}\?$`).MatchString(App().Description) {
			t.Errorf("%s has no line in:\n%s", name, App().Description)
		}
	}
}

func TestTheHintCountsOnlyKnownBugsAndExcusesNothing(t *testing.T) {
	step := result.Step{Name: "service/return", Provider: "shm", Libfabric: "2.6", Result: result.Fail, Cause: result.Hang}
	other := step
	other.Cause = result.Corrupt
	doc := &result.Document{State: result.RunFinished, Steps: []result.Step{step, other}}
	if got := knownHint(doc); !strings.Contains(got, "explain 1 of 2 failures") || doc.Steps[0].Result != result.Fail {
		t.Errorf("got %q, and the step is %s", got, doc.Steps[0].Result)
	}
	doc.Steps = doc.Steps[1:]
	if got := knownHint(doc); got != "" {
		t.Errorf("of an unknown failure: %q", got)
	}
}
