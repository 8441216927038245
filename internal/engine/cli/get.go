package cli

import (
	"cmp"
	"encoding/json"
	"os"

	"github.com/urfave/cli/v2"

	"fabt/internal/engine/transfer"
)

// Get is the command line of fabtget.
func Get() *cli.App {
	return newApp("fabtget", "receive and verify data over libfabric RDMA",
		"rm -f addr; fabtget -a addr &\nuntil [ -e addr ]; do sleep 0.1; done\nfabtput \"$(cat addr)\"\n\nfabtget [options]",
		"fabtget prints its address, then receives from fabtput and checks every byte.\n"+
			"fabtput chooses the workload. The exit status is 0 for success and 1 for anything else.",
		[]cli.Flag{
			textFlag("a", "publish the address in `FILE` instead of printing it", ""),
			textFlag("max-memory", "refuse sessions whose buffers would together exceed `SIZE`", "4GiB"),
			toggle("probe", "print the providers and devices on offer as JSON, and exit"),
		}, get)
}

func get(c *cli.Context) error {
	r, out, _ := begin(c)
	if c.Bool("probe") {
		return probe(r, out)
	}
	out.addressFile = c.String("a")
	if c.IsSet("case") {
		return getCase(r, out)
	}
	server := transfer.Server{Config: r.config(out), MaxMemory: r.size("max-memory", transfer.DefaultMaxMemory, anySize)}
	if r.err != nil {
		return out.finish(transfer.Judge(r.err))
	}
	return out.finish(server.Run())
}

func probe(r *reader, out *output) error {
	r.exclude("probe", "a", "max-memory", "c", "n", "p", "r", "w", "join-timeout", "stall-timeout", "case", "soak")
	if r.err != nil {
		return out.finish(transfer.Judge(r.err))
	}
	encoder := json.NewEncoder(cmp.Or(out.result, os.Stdout))
	encoder.SetIndent("", "  ")
	return encoder.Encode(transfer.Probe(r.String("provider"), r.String("iface")))
}
