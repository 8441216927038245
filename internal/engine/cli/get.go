package cli

import (
	"cmp"
	"encoding/json"
	"math"
	"os"

	"github.com/urfave/cli/v2"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/transfer"
	"fabt/internal/work"
)

// Get is the command line of fabtget.
func Get() *cli.App {
	return newApp(work.Get, "receive and verify data over libfabric RDMA",
		"rm -f addr; fabtget -a addr &\nuntil [ -e addr ]; do sleep 0.1; done\nfabtput \"$(cat addr)\"\n\nfabtget [options]",
		"fabtget prints its address, then receives from fabtput and checks every byte.\n"+
			"fabtput chooses the workload. The exit status is 0 for success and 1 for anything else.",
		[]cli.Flag{
			textFlag("a", "publish the address in `FILE` instead of printing it", ""),
			textFlag("max-memory", "refuse sessions whose buffers would together exceed `SIZE`", "4GiB"),
			toggle("together", "start no stream until all sessions have connected"),
			toggle("probe", "print the providers and devices on offer as JSON, and exit"),
		}, get)
}

func get(c *cli.Context) error {
	r, out, _ := begin(c)
	if c.Bool("probe") {
		return probe(r, out)
	}
	out.addressFile = c.String("a")
	server := transfer.Server{Config: r.config(out), MaxMemory: transfer.DefaultMaxMemory, Together: c.Bool("together")}
	r.read("max-memory", work.Size(&server.MaxMemory, math.MaxInt64))
	switch {
	case r.err != nil:
		return out.finish(lifecycle.Outcome(r.err))
	case server.Spec.Case != "":
		return getCase(server.Config, out)
	case server.Spec.Fuzz:
		return getFuzz(server.Config, out)
	case server.Spec.Service:
		return out.finish(getService(server))
	}
	return out.finish(server.Run())
}

func probe(r *reader, out *output) error {
	r.exclude("probe", append(specFlagsBut(), "a", "max-memory", "together", "n", "p", "join-timeout", "stall-timeout", "more")...)
	if r.err != nil {
		return out.finish(lifecycle.Outcome(r.err))
	}
	encoder := json.NewEncoder(cmp.Or(out.result, os.Stdout))
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(transfer.Probe(r.String("provider"), r.String("iface"))); err != nil {
		return out.finish(lifecycle.Outcome(err))
	}
	return nil
}
