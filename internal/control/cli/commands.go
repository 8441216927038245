package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"fabt/internal/text/version"
	"fabt/internal/work/suite"
)

// App defines fabtrun. Help, man pages and completions all come from it.
func App() *cli.App {
	cli.VersionFlag = &cli.BoolFlag{Name: "version", Usage: "print the version", DisableDefaultText: true}
	return &cli.App{
		Name: "fabtrun", Version: version.String(),
		Usage: "test libfabric RDMA on this node or across a job",
		UsageText: `fabtrun                                  # the classic suite on this node
fabtrun --suite perf --provider tcp      # another suite, on one provider
fabtrun --launcher auto                  # across the nodes of a Slurm or PBS job
fabtrun COMMAND --help`,
		Description: "The report goes to stdout and progress to stderr. The exit status is 0 for a pass,\n" +
			"1 for a failure, and 2 when the run could not start or its input could not be read.\n\n" +
			strings.TrimSuffix(questions(suite.Names()), "\n"),
		Flags:    slices.Concat(runFlags(), launchFlags(), listenFlags(), []cli.Flag{bisectFlag()}),
		Action:   bisecting(reportingRefusal(func(c *cli.Context) error { return start(c, false) })),
		Commands: slices.Concat(runCommands(), steeringCommands(), readingCommands()),
	}
}

func runCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "server", Usage: "coordinate a run and serve its clients",
		UsageText: `fabtrun server --dir /shared/run1        # with: fabtrun client --dir /shared/run1
fabtrun server --listen :7300 --secret-file ~/.fabt-secret`,
		Flags:  slices.Concat(runFlags(), listenFlags(), []cli.Flag{stepFlag(), nameFlag()}),
		Action: reportingRefusal(func(c *cli.Context) error { return start(c, true) }),
	}, {
		Name: "client", Usage: "join a server's run",
		UsageText: `fabtrun client --dir /shared/run1
fabtrun client --connect n1:7300 --secret-file ~/.fabt-secret`,
		Description: "The server decides what runs. A client takes the same flags, so that one script can start\n" +
			"both, and applies --iface, --libfabric and --cpus to its own node.",
		Flags:  slices.Concat(runFlags(), []cli.Flag{connectFlag(), secretFlag(), stepFlag(), nameFlag()}),
		Action: client,
	}, {
		Name: "agent", Usage: "work for the coordinator that launched this process", Hidden: true,
		Flags: agentFlags(), Action: launchedAgent,
	}, {
		Name: "doctor", Usage: "show what each node can run, and what is in the way",
		UsageText: "fabtrun doctor\nfabtrun doctor --launcher slurm",
		Flags: slices.Concat(fabricFlags(), launchFlags(), listenFlags(), []cli.Flag{
			textFlag(reporting, "dir", "meet the other nodes under `DIR` (default: the current directory)"),
			joinTimeoutFlag(), formatFlag("text", "json"),
		}),
		Action: doctorCommand,
	}}
}

func steeringCommands() []*cli.Command {
	revival := func(own ...cli.Flag) []cli.Flag {
		return slices.Concat(own, []cli.Flag{whichRunFlag(), clientsFlag(), nameFlag()}, limitFlags(), outputFlags(), launchFlags(), listenFlags())
	}
	return []*cli.Command{{
		Name: "status", Usage: "show where a run stands",
		UsageText: "fabtrun status /shared/run1 --watch\nfabtrun status /shared/run1 --logs put/wait",
		Flags: []cli.Flag{
			switchFlag("", "watch", "keep showing it until the coordinator ends"),
			textFlag("", "logs", "print the logs of the `STEP` with this name or number"),
			formatFlag("text", "json"), whichRunFlag(),
		},
		Action: status,
	}, {
		Name: "pause", Usage: "let a run's steps end, and start no more",
		UsageText: "fabtrun pause /shared/run1", Flags: []cli.Flag{whichRunFlag()}, Action: pause,
	}, {
		Name: "resume", Usage: "go on with a paused run, or revive one that was cut short",
		UsageText: "fabtrun resume /shared/run1\nfabtrun resume /shared/run1 --launcher ssh --hosts 'n[5-8]'",
		Description: "Only unfinished steps run, and suspended nodes get another chance. A revived run finds its\n" +
			"nodes as it did before, unless these flags say otherwise.",
		Flags: revival(), Action: reportingRefusal(resume),
	}, {
		Name: "cancel", Usage: "stop a run",
		UsageText: "fabtrun cancel /shared/run1", Flags: []cli.Flag{whichRunFlag()}, Action: cancel,
	}, {
		Name: "rerun", Usage: "repeat steps of a run, keeping the earlier attempts on record",
		UsageText: "fabtrun rerun /shared/run1 --failed\nfabtrun rerun /shared/run1 --from put/default",
		Flags: revival(
			switchFlag("", "failed", "repeat only the failed steps and those that need them"),
			textFlag("", "from", "repeat the `STEP` with this name or number, and all after it")),
		Action: reportingRefusal(rerun),
	}}
}

func readingCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "list", Usage: "number the steps of a suite, and say what each suite answers",
		UsageText: "fabtrun list\nfabtrun list --suite perf --format yaml >mine.yaml",
		Flags:     slices.Concat(suiteFlags(), fabricFlags(), []cli.Flag{formatFlag("text", "json", "yaml")}),
		Action:    list,
	}, {
		Name: "report", Usage: "print the report of a run directory or a saved JSON document",
		UsageText: "fabtrun report /shared/run1\nfabtrun report run.json --format html >run.html",
		Flags: slices.Concat(outputFlags(), judgingFlags(), []cli.Flag{
			listFlag(reporting, "history", "show an earlier `RUN` in the HTML trend; repeat it, oldest first"), whichRunFlag(),
		}),
		Action: reportingRefusal(reportCommand),
	}, {
		Name: "compare", Usage: "list what broke or slowed between two runs or libraries",
		UsageText: `fabtrun compare base.json new.json
fabtrun compare last-week.json /shared/run1 --format markdown
fabtrun compare both.json                # one run with two --libfabric`,
		Description: "The first run or library is the base. The exit status is 1 for a regression, and otherwise 0.",
		Flags:       append(outputFlags(), thresholdFlag(), switchFlag(judging, "strict", "also fail on a newly skipped or missing step, and on an undecided comparison")),
		Action:      reportingRefusal(compareCommand),
	}, reproduceCommand()}
}
