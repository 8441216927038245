package cli

import (
	"context"
	"errors"
	"fmt"

	"fabt/internal/engine/conform"
	"fabt/internal/engine/conform/cases"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/transfer"
	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work/catalog"
	"fabt/internal/work/program"
)

// lastCase is the one before, in a process that was given --more.
var lastCase catalog.Case

// runCase plays one side of the conformance case that --case names.
func runCase(flags transfer.Config, out *output, play func(context.Context, conform.Config) result.Outcome) error {
	config := conform.Config{Options: flags.Options, Log: out.stderr}
	config.Case, _ = catalog.Find(flags.Spec.Case) // reading the flag has checked the name
	if lastCase.Name != "" && lastCase.Variables() != config.Case.Variables() {
		return out.finish(lifecycle.Outcome(fmt.Errorf("--more: %s sets other variables than %s, and libfabric reads them only once", config.Case.Name, lastCase.Name)))
	}
	lastCase = config.Case
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	go func() {
		select {
		case signal := <-flags.Signals:
			cancel(fmt.Errorf("stopped by a signal: %v", signal))
		case <-ctx.Done():
		}
	}()
	out.caseName = config.Case.Name
	return out.finish(play(ctx, config))
}

func getCase(flags transfer.Config, out *output) error {
	return runCase(flags, out, func(ctx context.Context, config conform.Config) result.Outcome {
		return conform.Serve(ctx, config, func(address string) error { return out.notify(result.Event{Address: address}) })
	})
}

func putCase(flags transfer.Config, out *output, address string, saved []program.Statement) error {
	return runCase(flags, out, func(ctx context.Context, config conform.Config) result.Outcome {
		config.Program = saved
		config.Advanced = func(count int64) { out.emit(result.Event{Advances: count}) }
		return conform.Direct(ctx, config, address)
	})
}

// savedProgram reads the file of --program, if there is one.
func (r *reader) savedProgram() (saved []program.Statement) {
	if !r.IsSet("program") {
		return nil
	} else if !r.IsSet("case") && !r.Bool("fuzz") {
		r.refuse(errors.New("--program needs --case, which gives it its settings and its page of the manual, or --fuzz"))
	}
	r.exclude("program", "statements", "duration")
	source, err := text.ReadFile(r.String("program"), program.MaxBytes)
	if err == nil {
		saved, err = program.Load(string(source))
	}
	if err == nil {
		err = cases.CheckRoutines(saved)
	}
	if err != nil {
		r.refuse(fmt.Errorf("--program: %w", err))
	}
	return saved
}
