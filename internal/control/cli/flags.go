package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"fabt/internal/control/launch"
	"fabt/internal/report"
	"fabt/internal/work/suite"
)

// The headings of the help.
const (
	choosing  = "Choosing the steps"
	fabric    = "Fabric"
	judging   = "Judging"
	placing   = "Nodes"
	reporting = "Report and run directory"
	sweeping  = "Sweep and health"
	timing    = "Time limits"
)

func variable(flag string) string {
	return "FABTSUITE_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// Values are taken as text and read by a reader, which words the errors.
func textFlag(category, name, usage string) *cli.StringFlag {
	return &cli.StringFlag{Category: category, Name: name, Usage: usage, EnvVars: []string{variable(name)}}
}

func listFlag(category, name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Category: category, Name: name, Usage: usage, EnvVars: []string{variable(name)}, KeepSpace: true}
}

func switchFlag(category, name, usage string) cli.Flag {
	return &cli.BoolFlag{Category: category, Name: name, Usage: usage, EnvVars: []string{variable(name)}, DisableDefaultText: true}
}

func runFlags() []cli.Flag {
	cancelAfter := textFlag(timing, "cancel-after", "signal a cancel step `D` after its data starts to flow (default 2s)")
	cancelAfter.EnvVars = append(cancelAfter.EnvVars, "FABTSUITE_CANCEL_TIMEOUT")
	return slices.Concat(suiteFlags(), fabricFlags(), judgingFlags(), limitFlags(), outputFlags(), []cli.Flag{
		textFlag(choosing, "repeat", "run the steps `N` times, in turns, and keep every sample"),
		textFlag(choosing, "seed", "derive payloads, samples and soaks from `N` (default: random)"),
		textFlag(judging, "retries", "try a failed step up to `N` more times; a pass is then flaky"),
		textFlag(fabric, "cpus", "pin the workers to the processors `'I - J'`"),
		cancelAfter,
		textFlag(timing, "step-timeout", "fail a step that takes longer than `D` (default: only when it stalls)"),
		textFlag(timing, "stall-timeout", "fail a transfer that stands still for `D` (default 10s)"),
		textFlag(sweeping, "rounds", "test only `K` rounds, a sample that touches every node; auto runs what clears every node and uplink"),
		textFlag(sweeping, "topology", "take the switches from Slurm's topology.conf or topology.yaml `FILE`"),
		textFlag(sweeping, "max-taper", "suspect an uplink that is oversubscribed by more than `X` to 1"),
		textFlag(sweeping, "min-bandwidth", "suspect any link below `SIZE` a second"),
		textFlag(sweeping, "max-latency", "suspect any round trip above `D`"),
		textFlag(reporting, "dir", "keep the journal and logs in `DIR`, where the nodes also meet"),
		textFlag(reporting, "run-id", "name the run `ID`; with the same settings, an unfinished one goes on (default: the job's id)"),
		clientsFlag(),
	})
}

func suiteFlags() []cli.Flag {
	return append([]cli.Flag{
		textFlag(choosing, "suite", "run a suite file, the suite `NAME`, or a list of them: "+strings.Join(suite.Names(), ", ")+" (default classic)"),
		listFlag(choosing, "only", "run only the steps that match `GLOB`, such as 'put/*'; may be repeated"),
		listFlag(choosing, "var", "set a suite file's variable, as `NAME=VALUE`; may be repeated"),
		textFlag(choosing, "bytes", "move `SIZE` in each session, such as 4096, 64k or 1GiB"),
		textFlag(choosing, "duration", "move data for `D` in each step, such as 0.5, 90s or 10m"),
	}, shapeFlags()...)
}

func fabricFlags() []cli.Flag {
	return []cli.Flag{
		textFlag(fabric, "provider", "use the provider `NAME`, such as verbs or 'tcp;ofi_rxm'; with a list or all, steps repeat for each (default: the best that the nodes share)"),
		listFlag(fabric, "iface", "use the interface or domain `NAME`; with a list, HOST=NAME or all, steps repeat for each device"),
		listFlag(fabric, "libfabric", "load libfabric from `LIBDIR`; repeat it to compare libraries, oldest first"),
	}
}

func judgingFlags() []cli.Flag {
	return []cli.Flag{
		switchFlag(judging, "strict", "also fail on skip, xpass, flaky, a check that did not happen and an undecided comparison"),
		textFlag(judging, "expect", "take the failures listed in `FILE` as known; the name known stands for the shipped list of provider bugs"),
		textFlag(judging, "baseline", "compare with `RUN`, and fail on a regression"),
		thresholdFlag(),
	}
}

func thresholdFlag() cli.Flag {
	return textFlag(judging, "threshold", "count a significant slowdown above `PERCENT` as a regression (default 10%)")
}

func limitFlags() []cli.Flag {
	return []cli.Flag{
		textFlag(timing, "timeout", "stop the run after `D`; 0 for never (default 600s for one pass of classic, else never)"),
		joinTimeoutFlag(),
		textFlag(timing, "node-timeout", "give up a node or coordinator that is silent for `D` (default 10s)"),
		textFlag(timing, "parallel", "run `N` conformance cases side by side on a node (default: 1 on hardware, else 2 for each processor, up to 8)"),
	}
}

func joinTimeoutFlag() cli.Flag {
	return textFlag(timing, "join-timeout", "wait `D` for the other nodes (default 10m; 1m with --launcher)")
}

func outputFlags() []cli.Flag {
	return []cli.Flag{
		formatFlag(report.Formats...),
		listFlag(reporting, "output", "also write the report to `FILE`, in the format of its ending, or to FORMAT=FILE; may be repeated"),
	}
}

// formatFlag takes the choices as reader.format does, with the default first.
func formatFlag(choices ...string) cli.Flag {
	return textFlag(reporting, "format", "print in `FORMAT`: "+strings.Join(choices, ", ")+" (default "+choices[0]+")")
}

func launchFlags() []cli.Flag {
	return []cli.Flag{
		textFlag(placing, "launcher", "start an agent on each node with `NAME`: "+strings.Join(launch.Names, ", ")),
		textFlag(placing, "hosts", "use the nodes in `LIST`, such as 'n[01-04],gpu1'; the first serves (default: the job's)"),
		textFlag(placing, "hostfile", "use the nodes in `FILE`"),
		listFlag(placing, "launcher-arg", "pass `ARG` to srun, mpiexec, pbs_tmrsh or ssh; may be repeated"),
	}
}

func listenFlags() []cli.Flag {
	return []cli.Flag{
		textFlag(placing, "listen", "meet the other nodes on the TCP address `[HOST]:PORT`, not in the run directory"),
		textFlag(placing, "advertise", "tell the other nodes to connect to `HOST`"),
		secretFlag(),
	}
}

func secretFlag() cli.Flag {
	return textFlag(placing, "secret-file", "read the TCP secret from `FILE` (default: FABTSUITE_SECRET, else one made in the run directory)")
}

func connectFlag() cli.Flag { return textFlag(placing, "connect", "meet the server at `HOST:PORT`") }

func clientsFlag() cli.Flag {
	return textFlag(placing, "clients", "run `N` clients at once in every step (default 1)")
}

func nameFlag() cli.Flag {
	return textFlag(placing, "name", "call this node `NAME` (default: its host name)")
}

func stepFlag() cli.Flag {
	return textFlag(choosing, "step", "run step `N` of fabtrun list alone; the number after the last prints the report")
}

func whichRunFlag() cli.Flag {
	return textFlag(reporting, "run-id", "take the directory's run `ID` (default: its latest)")
}

// agentFlags have no variables: a launched agent inherits those meant for its coordinator.
func agentFlags() []cli.Flag {
	var flags []cli.Flag
	for _, name := range []string{"launch", "dir", "connect", "secret-file", "name", "join-timeout"} {
		flags = append(flags, &cli.StringFlag{Name: name})
	}
	return flags
}
