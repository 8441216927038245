package cli

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/transfer"
	"fabt/internal/engine/wire"
	"fabt/internal/work"
)

// Put is the command line of fabtput.
func Put() *cli.App {
	return newApp(work.Put, "send verified data over libfabric RDMA",
		"fabtput --size 1MiB --duration 5 \"$(cat addr)\"\n\nfabtput [options] ADDRESS",
		"fabtput sends to the ADDRESS that fabtget printed, or wrote to the file of its -a.\n"+
			"By default it moves the classic workload: 7,600,000 bytes in buffers of 23 to 37 bytes.\n"+
			"With -c and no --bytes it streams until a signal comes, for at most --duration or a minute.\n"+
			"The exit status is 0 for success and 1 for anything else.",
		[]cli.Flag{
			toggle("barrier", "load the provider, then wait for a line or the end of standard input before connecting"),
			&cli.StringFlag{Name: "program", Usage: "with --fuzz, run the saved program in `FILE`; with --case, in place of the case's own", TakesFile: true},
		}, put)
}

func put(c *cli.Context) error {
	r, out, args := begin(c, "ADDRESS")
	client := transfer.Client{Config: r.config(out)}
	saved := r.savedProgram()
	if r.err == nil && client.Spec.Case != "" {
		return putCase(client.Config, out, args[0], saved)
	}
	if r.err == nil && client.Spec.Fuzz {
		return putFuzz(client.Config, out, args[0], saved)
	}
	address, err := wire.ParseAddress(args[0])
	r.refuse(err)
	if r.err != nil {
		return out.finish(lifecycle.Outcome(r.err))
	}
	client.Address = address
	if c.Bool("barrier") {
		client.Barrier = func() { _, _ = readLine(os.Stdin) } // any end of the wait releases it
	}
	if client.Spec.Soak {
		fmt.Fprintf(out.stderr, "%s: soak with --seed %d\n", out.program, client.Spec.Seed)
	}
	if client.Spec.Service {
		return out.finish(putService(client))
	}
	return out.finish(client.Run())
}
