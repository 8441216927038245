package cli

import (
	"context"
	"fmt"

	"fabt/internal/engine/conform"
	"fabt/internal/engine/transfer"
	"fabt/internal/engine/wire"
	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work/catalog"
)

// runCase plays one side of the conformance case that --case names.
func runCase(r *reader, out *output, play func(context.Context, conform.Config) result.Outcome) error {
	r.exclude("case", "soak", "c", "p", "r", "w", "g", "bytes", "duration", "size", "depth", "op", "verify", "latency", "seed", "max-memory")
	flags := r.config(out)
	if flags.Sessions > 1 || r.count("k", 1, wire.MaxSessions) > 1 {
		r.refuse("a case has one session")
	}
	config := conform.Config{
		Case: value(r, "case", catalog.Case{}, parseCase), Provider: flags.Provider, Iface: flags.Iface,
		StallTimeout: flags.StallTimeout, JoinTimeout: flags.JoinTimeout, Log: out.stderr,
	}
	if r.err != nil {
		return out.finish(transfer.Judge(r.err))
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	go func() { cancel(fmt.Errorf("stopped by a signal: %v", <-flags.Signals)) }()
	out.caseName = config.Case.Name
	return out.finish(play(ctx, config))
}

func parseCase(name string) (catalog.Case, error) {
	c, ok := catalog.Find(name)
	if ok {
		return c, nil
	}
	var names []string
	for _, c := range catalog.Cases() {
		names = append(names, c.Name)
	}
	return c, fmt.Errorf("there is no case %q (`fabtrun list --suite conformance` names them)%s", name, text.Suggest(name, names))
}

func getCase(r *reader, out *output) error {
	return runCase(r, out, func(ctx context.Context, config conform.Config) result.Outcome {
		return conform.Serve(ctx, config, func(address string) error { return out.notify(result.Event{Address: address}) })
	})
}

func putCase(r *reader, out *output, address string) error {
	return runCase(r, out, func(ctx context.Context, config conform.Config) result.Outcome {
		return conform.Direct(ctx, config, address)
	})
}
