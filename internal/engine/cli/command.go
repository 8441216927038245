// Package cli owns the command lines of fabtget and fabtput: flags in, and
// the outcome out, to the terminal, --json and --events.
package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"fabt/internal/engine/transfer"
	"fabt/internal/engine/wire"
	"fabt/internal/fabric"
	"fabt/internal/text/getopt"
	"fabt/internal/text/version"
)

// Main runs Get or Put on a command line, and returns the exit status.
func Main(app *cli.App, args []string) int {
	signal.Ignore(syscall.SIGPIPE)
	err := getopt.Run(app, args)
	if err != nil && !errors.Is(err, errReported) {
		// The flags could not be read, so the places to report to are looked up by hand.
		out := &output{program: app.Name, stderr: os.Stderr}
		_ = out.open(rawFlag(args, "json"), rawFlag(args, "events")) // the first error matters more
		err = out.finish(transfer.Judge(getopt.Redirect(err, Get(), Put())))
	}
	if err != nil {
		return 1
	}
	return 0
}

func newApp(name, usage, example, about string, flags []cli.Flag, action cli.ActionFunc) *cli.App {
	return &cli.App{
		Name: name, Usage: usage, UsageText: example, Description: about, Flags: append(flags, sharedFlags()...), Action: action,
		Version: fmt.Sprintf("%s, libfabric %s (%s)", version.String(), fabric.Version(), fabric.Library()),
	}
}

func textFlag(name, usage, byDefault string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, DefaultText: byDefault}
}

func toggle(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func sharedFlags() []cli.Flag {
	return []cli.Flag{
		toggle("c", "expect a signal: exit 0 if it cancels the transfer cleanly, 1 if none comes"),
		textFlag("n", "`N` sessions in total, across all fabtput processes", "1"),
		textFlag("p", "pin one worker to each of the processors `'I - J'`", ""),
		toggle("r", "register each payload buffer before every use, and deregister it after"),
		toggle("w", "sleep in epoll instead of spinning"),
		textFlag("provider", "libfabric provider `NAME`, such as tcp or 'verbs;ofi_rxm'", "the best one"),
		textFlag("iface", "network interface or libfabric domain `NAME`", ""),
		textFlag("join-timeout", "wait `DURATION` for all sessions to join", "10m"),
		textFlag("stall-timeout", "fail when no data moves for `DURATION`", "10s"),
		textFlag("json", "write the result to `FILE`; - is standard output", ""),
		textFlag("events", "write events as JSON lines to descriptor `FD`", ""),
		textFlag("case", "run the conformance case `NAME` instead of a transfer", ""),
		toggle("soak", "run sessions of random workloads that come and go, and watch for leaks"),
	}
}

func (r *reader) config(out *output) transfer.Config {
	r.exclude("soak", "n", "c")
	// Catching signals must precede the first call into libfabric.
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	return transfer.Config{
		Provider: r.String("provider"), Iface: r.String("iface"),
		Sessions: r.count("n", 1, wire.MaxSessions), CPUs: value(r, "p", nil, parseCPUs),
		ExpectCancel: r.Bool("c"), Reregister: r.Bool("r"), Wait: r.Bool("w"), Soak: r.Bool("soak"),
		JoinTimeout:  r.duration("join-timeout", transfer.DefaultJoinTimeout),
		StallTimeout: r.duration("stall-timeout", transfer.DefaultStallTimeout),
		Signals:      signals, Notify: out.notify,
	}
}

// begin opens the places that an action reports to.
func begin(c *cli.Context, arguments ...string) (*reader, *output, []string) {
	out := &output{program: c.App.Name, stderr: os.Stderr}
	r := &reader{Context: c, err: out.open(c.String("json"), c.String("events"))}
	args, err := getopt.Args(c, arguments...)
	if err != nil {
		r.refuse("%w", err)
		args = make([]string, len(arguments))
	}
	return r, out, args
}
