package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"fabt/internal/control/machine"
	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/text/getopt"
	"fabt/internal/work"
	"fabt/internal/work/program"
	"fabt/internal/work/program/csource"
)

func reproduceCommand() *cli.Command {
	return &cli.Command{
		Name: "reproduce", Usage: "print a conformance case or a fuzzer's finding as a C program",
		UsageText: "fabtrun reproduce /shared/run1 cancel/msg/once >bug.c\ncc bug.c -lfabric -lpthread && ./a.out",
		Description: "STEP is a name or a number. The program needs only libfabric. It exits 0 if the provider\n" +
			"behaves, 1 if it does not, and 2 if it cannot run. --format program gives what fabtput --program takes.",
		Flags:  []cli.Flag{formatFlag("c", "program"), whichRunFlag()},
		Action: reproduce,
	}
}

func reproduce(c *cli.Context) error {
	args, err := getopt.Args(c, "RUN, a run directory", "STEP")
	if err != nil {
		return err
	}
	r := &reader{Context: c}
	format := r.format("c", "program")
	if r.err != nil {
		return r.err
	}
	t, err := targetOf(args[0], c.String("run-id"))
	if err != nil {
		return err
	}
	doc, err := t.Document(t.dir.Path)
	if err != nil {
		return err
	}
	step, err := t.oneCase(doc.Masked(), args[1])
	if err != nil {
		return err
	}
	if step.Result == result.Skip && format == "c" {
		// Its program ends before its checks, so the C would say that the provider behaves.
		return fmt.Errorf("step %s was skipped, so its C would show nothing: %s", step.Name, text.Line(step.Detail))
	}
	statements, err := t.program(step)
	if err != nil {
		return fmt.Errorf("step %s left no program: %w", step.Name, err)
	}
	source := program.Text(statements)
	if format == "c" {
		source = csource.Print(statements, reportOf(doc, step))
	}
	_, err = io.WriteString(os.Stdout, source)
	return err
}

// targetOf also takes a saved document, whose run directory must still exist.
func targetOf(path, id string) (*target, error) {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return openTarget(path, id)
	}
	doc, err := result.Read(path)
	switch {
	case err != nil:
		return nil, err
	case id != "" && id != doc.RunID:
		return nil, fmt.Errorf("--run-id: %s is of run %q, not %q", path, doc.RunID, id)
	case doc.Dir == "":
		return nil, fmt.Errorf("the run of %s kept no directory, which has the programs; run it again with --dir", path)
	}
	return openTarget(doc.Dir, doc.RunID)
}

// oneCase finds a step. Of several with the name, it takes the only one that failed.
func (t *target) oneCase(doc *result.Document, name string) (*result.Step, error) {
	// The document has the fuzzer's findings too, which no plan has.
	steps := slices.DeleteFunc(slices.Clone(doc.Steps), func(s result.Step) bool { return s.Name != name && strconv.Itoa(s.ID) != name })
	if len(steps) == 0 {
		var names []string
		for _, s := range doc.Steps {
			names = append(names, s.Name)
		}
		return nil, fmt.Errorf("the run has no step %q%s", name, text.Suggest(name, names))
	}
	failed := slices.DeleteFunc(slices.Clone(steps), func(s result.Step) bool { return s.Failure == nil })
	if len(failed) > 0 {
		steps = failed
	}
	if len(steps) != 1 {
		var choices []string
		for _, s := range steps {
			choices = append(choices, fmt.Sprintf("%d (%s, libfabric %s)", s.ID, s.Provider, s.Libfabric))
		}
		return nil, fmt.Errorf("%s is several steps; give a number: %s", name, strings.Join(choices, ", "))
	}
	if steps[0].Work == nil || steps[0].Work.Case+steps[0].Work.Program == "" {
		return nil, fmt.Errorf("step %s is no conformance case, finding or saved program; only those leave a program", name)
	}
	return &steps[0], nil
}

// program reads what fabtput logged in the attempt that failed, or else in the last.
func (t *target) program(step *result.Step) ([]program.Statement, error) {
	if step.Group != nil {
		return program.Parse(step.Work.Program)
	}
	logs, err := t.Logs(step.ID)
	if err != nil {
		return nil, err
	}
	logs = slices.DeleteFunc(logs, func(path string) bool {
		if step.Failure != nil && step.Failure.Log != "" && machine.LogAttempt(path) != machine.LogAttempt(step.Failure.Log) {
			return true
		}
		return !strings.Contains(filepath.Base(path), "-"+work.Put.Command()+"-")
	})
	if len(logs) == 0 {
		return nil, fmt.Errorf("%s has no log of its fabtput", t.dir.Path)
	}
	path := logs[len(logs)-1]
	log, err := text.ReadFile(path, program.MaxBytes)
	if err != nil {
		return nil, err
	} else if !strings.Contains(string(log), "\n"+program.Mark) {
		return nil, fmt.Errorf("it did not get as far as a call, or an earlier release ran it; see %s", path)
	}
	return program.Load(string(log))
}

func reportOf(doc *result.Document, step *result.Step) csource.Report {
	r := csource.Report{
		Step: step.Name, Result: string(step.Result), Cause: string(step.Cause), Detail: step.Detail,
		Reference: step.Reference, Standing: string(step.Standing),
		Provider: step.Provider, Device: step.Device, Libfabric: step.Libfabric, Fabt: doc.Fabt, Env: map[string]string{},
	}
	if step.Cause == "" && len(step.Failures) > 0 {
		r.Cause, r.Detail = string(step.Failures[0].Cause), step.Failures[0].Detail
	}
	if step.Result == result.XFail {
		r.Result = string(result.Fail)
	}
	for _, node := range doc.Nodes {
		if slices.Contains(step.Nodes, node.Name) {
			r.Kernel = cmp.Or(r.Kernel, node.Kernel)
		}
	}
	// The file is meant to be published, so a secret stays out.
	unmasked := doc.Steps[slices.IndexFunc(doc.Steps, func(s result.Step) bool { return s.ID == step.ID })].Env
	for name, value := range step.Env {
		if work.IsFabricVariable(name) && unmasked[name] == value {
			r.Env[name] = value
		}
	}
	return r
}
