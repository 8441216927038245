package cli

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"fabt/internal/engine/transfer"
	"fabt/internal/engine/wire"
)

const soakDuration = time.Minute

// Put is the command line of fabtput.
func Put() *cli.App {
	return newApp("fabtput", "send verified data over libfabric RDMA",
		"fabtput --size 1MiB --duration 5 \"$(cat addr)\"\n\nfabtput [options] ADDRESS",
		"fabtput sends to the ADDRESS that fabtget printed, or wrote to the file of its -a.\n"+
			"By default it moves the classic workload: 7,600,000 bytes in buffers of 23 to 37 bytes.\n"+
			"With -c and no --bytes it streams until a signal comes, for at most --duration or a minute.\n"+
			"The exit status is 0 for success and 1 for anything else.",
		[]cli.Flag{
			toggle("g", "use one local and one remote segment per operation"),
			textFlag("k", "open `K` of the sessions in this process; without -n, K is also the total", "all"),
			textFlag("bytes", "move `SIZE` bytes in each session", ""),
			textFlag("duration", "move data for `DURATION`", "1s with --size or --latency"),
			textFlag("size", "move `SIZE` bytes per operation, from 1 to 1GiB", "the classic buffers"),
			textFlag("depth", "keep up to `N` operations in flight", "by size"),
			textFlag("op", "the operation, `write|read`; with read, fabtget pulls the data", "write"),
			textFlag("verify", "check every byte of the payload, or none: `full|none`", "full"),
			toggle("latency", "time round trips of one contiguous operation at a time"),
			textFlag("seed", "the `NUMBER` that the payload, and a soak's choices, depend on", "random"),
		}, put)
}

func put(c *cli.Context) error {
	r, out, args := begin(c, "ADDRESS")
	if c.IsSet("case") {
		return putCase(r, out, args[0])
	}
	client := transfer.Client{Config: r.config(out), Workload: r.workload()}
	client.Open = r.count("k", client.Sessions, wire.MaxSessions)
	if !c.IsSet("n") {
		client.Sessions = client.Open
	} else if client.Open > client.Sessions {
		r.refuse("-k %d is more than -n %d", client.Open, client.Sessions)
	}
	var err error
	if client.Address, err = wire.ParseAddress(args[0]); err != nil {
		r.refuse("%w", err)
	}
	if r.err != nil {
		return out.finish(transfer.Judge(r.err))
	}
	if client.Soak {
		fmt.Fprintf(out.stderr, "%s: soak with --seed %d\n", out.program, client.Workload.Seed)
	}
	return out.finish(client.Run())
}

func (r *reader) workload() wire.Workload {
	r.exclude("bytes", "duration")
	r.exclude("soak", "k", "g", "bytes", "size", "depth", "op", "verify", "latency")
	w := wire.Workload{
		Bytes: r.size("bytes", 0, anySize), Duration: r.duration("duration", 0),
		Size: int(r.size("size", 0, wire.MaxSize)), Depth: r.count("depth", 0, wire.MaxDepth),
		Read: r.second("op", "write", "read"), Unverified: r.second("verify", "full", "none"),
		Latency: r.Bool("latency"), Contiguous: r.Bool("g"), Seed: value(r, "seed", rand.Uint64(), parseSeed),
	}
	if w.Latency && w.Depth > 1 {
		r.refuse("--latency times one operation at a time, so --depth cannot be %d", w.Depth)
	}
	if r.Bool("soak") && w.Duration == 0 {
		w.Duration = soakDuration
	}
	return w
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number from 0 to %d", text, uint64(math.MaxUint64))
	}
	return seed, nil
}
