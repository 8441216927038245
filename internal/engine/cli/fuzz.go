package cli

import (
	"context"
	"strings"

	"fabt/internal/engine/conform"
	"fabt/internal/engine/transfer"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

func getFuzz(flags transfer.Config, out *output) error {
	return runCase(flags, out, func(ctx context.Context, config conform.Config) result.Outcome {
		out.caseName = "fuzz"
		return conform.ServeFuzz(ctx, config, func(address string) error { return out.notify(result.Event{Address: address}) })
	})
}

func putFuzz(flags transfer.Config, out *output, address string, saved []program.Statement) error {
	spec := flags.Spec.WithDefaults()
	return runCase(flags, out, func(ctx context.Context, config conform.Config) result.Outcome {
		config.Program = saved
		if spec.Program != "" {
			config.Program, _ = program.Parse(spec.Program) // reading the flag has checked it
		}
		o := conform.Fuzz(ctx, conform.FuzzConfig{
			Config: config, Seed: spec.Seed, Duration: spec.Duration, Avoid: strings.Split(spec.Avoid, ","),
			Tell: func(t result.Tally) { out.emit(result.Event{Tally: &t}) },
		}, address)
		out.caseName = "the program"
		if o.Fuzz == nil {
			return o
		}
		out.caseName = o.Fuzz.String()
		return o
	})
}
