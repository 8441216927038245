// Package command owns fabtrun's command line: it turns flags into a run's
// settings, calls the packages that do the work, and picks the exit status.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"

	"fabt/internal/cliutil"
	"fabt/internal/result"
	"fabt/internal/safetext"
	"fabt/internal/version"
)

// The exit statuses.
const (
	exitPass = 0
	exitFail = 1
	// exitUnable means that a run could not start, or input could not be read.
	exitUnable = 2
)

// errFailed is a verdict that the report has already explained.
var errFailed = errors.New("the run failed")

// midRunError is trouble after a run has started, which makes it a failed run.
type midRunError struct{ error }

// Main runs fabtrun and returns its exit status.
func Main(args []string) int {
	// Or a closed pipe would end the process before it has dismissed its agents.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	app := App()
	spellOutSwitches(app)
	err := cliutil.Run(app, args)
	if err != nil && !errors.Is(err, errFailed) {
		say("%v", err)
	}
	return exitStatus(err)
}

func exitStatus(err error) int {
	if err == nil {
		return exitPass
	}
	if _, midRun := errors.AsType[midRunError](err); midRun || errors.Is(err, errFailed) {
		return exitFail
	}
	return exitUnable
}

func verdictError(doc *result.Document) error {
	if doc.Verdict != result.Pass {
		return errFailed
	}
	return nil
}

// say gives the operator one line.
func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "fabtrun: "+safetext.Line(fmt.Sprintf(format, args...)))
}

// onSignal turns the first signal into a reason to cancel. A second Ctrl-C ends
// the context; a second TERM does not, since schedulers send two.
func onSignal(ctx context.Context) (context.Context, <-chan string) {
	signals, reasons := make(chan os.Signal, 2), make(chan string, 1)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if sig != syscall.SIGHUP || !signal.Ignored(sig) { // respect nohup
			signal.Notify(signals, sig)
		}
	}
	ctx, abandon := context.WithCancelCause(ctx)
	go func() {
		first, _ := (<-signals).(syscall.Signal)
		reasons <- "cancelled by " + unix.SignalName(first)
		for sig := range signals {
			if sig == syscall.SIGINT {
				abandon(errors.New("interrupted again"))
			}
		}
	}()
	return ctx, reasons
}

// App defines fabtrun. Help, man pages and completions all come from it.
func App() *cli.App {
	cli.VersionFlag = &cli.BoolFlag{Name: "version", Usage: "print the version", DisableDefaultText: true}
	cli.VersionPrinter = func(c *cli.Context) { fmt.Fprintln(c.App.Writer, "fabtrun", c.App.Version) }
	return &cli.App{
		Name: "fabtrun", Version: version.String(),
		Usage: "test libfabric RDMA on this node or across a job",
		UsageText: `fabtrun                                  # the classic suite on this node
fabtrun --suite perf --provider tcp      # another suite, on one provider
fabtrun --launcher auto                  # across the nodes of a Slurm or PBS job
fabtrun COMMAND --help`,
		Description: "The report goes to stdout and progress to stderr. The exit status is 0 for a pass,\n" +
			"1 for a failure, and 2 when the run could not start or its input could not be read.",
		Flags:    slices.Concat(runFlags(), launchFlags(), listenFlags()),
		Action:   func(c *cli.Context) error { return start(c, false) },
		Commands: slices.Concat(runCommands(), steeringCommands(), readingCommands()),
	}
}

func runCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "server", Usage: "coordinate a run and serve its clients",
		UsageText: `fabtrun server --dir /shared/run1        # with: fabtrun client --dir /shared/run1
fabtrun server --listen :7300 --secret-file ~/.fabt-secret`,
		Flags:  slices.Concat(runFlags(), listenFlags(), []cli.Flag{stepFlag(), nameFlag()}),
		Action: func(c *cli.Context) error { return start(c, true) },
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
		Flags: slices.Concat(fabricFlags(), launchFlags(), listenFlags(),
			[]cli.Flag{dirFlag(), joinTimeoutFlag(), formatFlag("text or json")}),
		Action: doctorCommand,
	}}
}

func steeringCommands() []*cli.Command {
	revival := func(own ...cli.Flag) []cli.Flag {
		return slices.Concat(own, []cli.Flag{runIDFlag(), clientsFlag(), nameFlag()}, termFlags(), outputFlags(), launchFlags(), listenFlags())
	}
	return []*cli.Command{{
		Name: "status", Usage: "show where a run stands",
		UsageText: "fabtrun status /shared/run1 --watch\nfabtrun status /shared/run1 --logs put/wait",
		Flags: []cli.Flag{
			switchFlag("", "watch", "keep showing it until the coordinator ends"),
			textFlag("", "logs", "print the logs of the `STEP` with this name or number"),
			formatFlag("text or json"), runIDFlag(),
		},
		Action: status,
	}, {
		Name: "pause", Usage: "let a run's steps end, and start no more",
		UsageText: "fabtrun pause /shared/run1", Flags: []cli.Flag{runIDFlag()}, Action: pause,
	}, {
		Name: "resume", Usage: "go on with a paused run, or revive one that was cut short",
		UsageText: "fabtrun resume /shared/run1\nfabtrun resume /shared/run1 --launcher ssh --hosts 'n[5-8]'",
		Description: "Only unfinished steps run, and suspended nodes get another chance. A revived run finds its\n" +
			"nodes as it did before, unless these flags say otherwise.",
		Flags: revival(), Action: resume,
	}, {
		Name: "cancel", Usage: "stop a run",
		UsageText: "fabtrun cancel /shared/run1", Flags: []cli.Flag{runIDFlag()}, Action: cancel,
	}, {
		Name: "rerun", Usage: "repeat steps of a run, keeping the earlier attempts on record",
		UsageText: "fabtrun rerun /shared/run1 --failed\nfabtrun rerun /shared/run1 --from put/default",
		Flags: revival(
			switchFlag("", "failed", "repeat only the failed steps and those that need them"),
			textFlag("", "from", "repeat the `STEP` with this name or number, and all after it")),
		Action: rerun,
	}}
}

func readingCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "list", Usage: "number the steps of a suite",
		UsageText: "fabtrun list\nfabtrun list --suite perf --format yaml >mine.yaml",
		Flags:     slices.Concat(suiteFlags(), fabricFlags(), []cli.Flag{formatFlag("text, json or yaml")}),
		Action:    list,
	}, {
		Name: "report", Usage: "print the report of a run directory or a saved JSON document",
		UsageText: "fabtrun report /shared/run1\nfabtrun report run.json --format html >run.html",
		Flags: slices.Concat(outputFlags(), judgingFlags(), []cli.Flag{
			listFlag(reporting, "history", "show an earlier `RUN` in the HTML trend; repeat it, oldest first"), runIDFlag(),
		}),
		Action: reportCommand,
	}, {
		Name: "compare", Usage: "list what broke or slowed between two runs",
		UsageText: "fabtrun compare BASE NEW\nfabtrun compare last-week.json /shared/run1 --format markdown",
		Flags:     append(outputFlags(), thresholdFlag(), switchFlag(judging, "strict", "also fail on a newly skipped or missing step")),
		Action:    compareCommand,
	}}
}
