package cli

import (
	"context"
	"fmt"

	"fabt/internal/engine/conform"
	"fabt/internal/engine/transfer"
	"fabt/internal/result"
	"fabt/internal/work/catalog"
)

// runCase plays one side of the conformance case that --case names.
func runCase(flags transfer.Config, out *output, play func(context.Context, conform.Config) result.Outcome) error {
	config := conform.Config{Options: flags.Options, Log: out.stderr}
	config.Case, _ = catalog.Find(flags.Spec.Case) // reading the flag has checked the name
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	go func() { cancel(fmt.Errorf("stopped by a signal: %v", <-flags.Signals)) }()
	out.caseName = config.Case.Name
	return out.finish(play(ctx, config))
}

func getCase(flags transfer.Config, out *output) error {
	return runCase(flags, out, func(ctx context.Context, config conform.Config) result.Outcome {
		return conform.Serve(ctx, config, func(address string) error { return out.notify(result.Event{Address: address}) })
	})
}

func putCase(flags transfer.Config, out *output, address string) error {
	return runCase(flags, out, func(ctx context.Context, config conform.Config) result.Outcome {
		return conform.Direct(ctx, config, address)
	})
}
