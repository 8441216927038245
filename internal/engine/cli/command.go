// Package cli owns the command lines of fabtget and fabtput: flags in, and
// the outcome out, to the terminal, --json and --events.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"fabt/internal/engine/conform"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/engine/transfer"
	"fabt/internal/fabric"
	"fabt/internal/text/getopt"
	"fabt/internal/text/version"
	"fabt/internal/work"
)

// Main runs Get or Put on a command line, and returns the exit status.
func Main(app *cli.App, args []string) int {
	defer lifecycle.ExplainPanic()
	signal.Ignore(syscall.SIGPIPE)
	if len(args) == 2 && args[1] == conform.WorkerFlag {
		return conform.Work()
	}
	more := false
	app.After = func(c *cli.Context) error {
		more = c.Bool("more") && !c.Bool("help") && !c.Bool("version")
		return nil
	}
	err := getopt.Run(app, args)
	for err == nil && more {
		args, err = nextArguments(app.Name)
		if args == nil {
			break
		}
		more = false
		err = getopt.Run(app, args)
	}
	if err != nil && !errors.Is(err, errReported) {
		out := &output{program: app.Name, stderr: os.Stderr}
		if usage, ok := errors.AsType[*getopt.UsageError](err); ok {
			_ = out.open(usage.Value("json"), usage.Value("events")) // the first error matters more
		}
		err = out.finish(lifecycle.Outcome(getopt.Redirect(err, Get(), Put())))
	}
	if err != nil {
		return 1
	}
	return 0
}

func newApp(program work.Program, usage, example, about string, flags []cli.Flag, action cli.ActionFunc) *cli.App {
	return &cli.App{
		Name: program.Command(), Usage: usage, UsageText: example, Description: about, Action: action,
		Flags:   slices.Concat(specFlags(program), flags, sharedFlags()),
		Version: fmt.Sprintf("%s, libfabric %s (%s)", version.String(), fabric.Version(), fabric.Library()),
	}
}

func textFlag(name, usage, byDefault string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, DefaultText: byDefault}
}

func toggle(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func specFlags(program work.Program) (flags []cli.Flag) {
	for _, f := range work.Fields {
		switch {
		case !f.TakenBy(program):
		case f.Bind(new(work.Spec)).IsSwitch:
			flags = append(flags, toggle(f.Flag, f.Usage))
		default:
			flags = append(flags, textFlag(f.Flag, f.Usage, f.Default))
		}
	}
	return flags
}

func sharedFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("n", "`N` sessions in total, across all fabtput processes", "1"),
		textFlag("p", "pin one worker to each of the processors `'I - J'`", ""),
		textFlag("provider", "libfabric provider `NAME`, such as tcp or 'verbs;ofi_rxm'", "the best one"),
		textFlag("iface", "network interface or libfabric domain `NAME`", ""),
		textFlag("join-timeout", "wait `DURATION` for all sessions to join", "10m"),
		textFlag("stall-timeout", "fail when no data moves for `DURATION`", "10s"),
		textFlag("json", "write the result to `FILE`; - is standard output", ""),
		textFlag("events", "write events as JSON lines to descriptor `FD`", ""),
		toggle("more", "after a pass, take the next arguments as a JSON list from a line of standard input"),
	}
}

// config reads the flags that both programs have, and the whole Spec.
func (r *reader) config(out *output) transfer.Config {
	// Catching signals must precede the first call into libfabric.
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, stopSignals...)
	c := transfer.Config{
		Options: lifecycle.Options{
			Provider: r.String("provider"), Iface: r.String("iface"),
			JoinTimeout: lifecycle.DefaultJoinTimeout, StallTimeout: lifecycle.DefaultStallTimeout,
		},
		Spec: work.Spec{Seed: rand.Uint64()}, Signals: signals, Notify: out.notify,
	}
	// Spec.Check cannot see a flag that is given its default value.
	r.exclude("case", specFlagsBut("case", "k")...)
	r.exclude("case", "p", "max-memory", "barrier", "together")
	r.exclude("together", "service", "cut-after")
	r.exclude("soak", specFlagsBut("soak", "duration", "seed", "r", "w")...)
	r.exclude("soak", "n", "barrier", "together", "more")
	r.exclude("fuzz", specFlagsBut("fuzz", "duration", "seed", "statements", "avoid", "k")...)
	r.exclude("fuzz", "n", "p", "max-memory", "barrier", "together", "more")
	for _, f := range work.Fields {
		r.read(f.Flag, f.Bind(&c.Spec))
	}
	r.read("n", work.Number(&c.Total, 1, work.MaxSessions))
	r.read("p", cpuRange(&c.CPUs))
	r.read("join-timeout", work.Span(&c.JoinTimeout))
	r.read("stall-timeout", work.Span(&c.StallTimeout))
	c.Total = cmp.Or(c.Total, c.Spec.Sessions, 1)
	c.Spec.Sessions = cmp.Or(c.Spec.Sessions, c.Total)
	r.refuse(c.Spec.Check())
	switch {
	case c.Spec.Sessions > c.Total:
		r.refuse(fmt.Errorf("-k %d is more than -n %d", c.Spec.Sessions, c.Total))
	case c.Spec.Case != "" && c.Total > 1:
		r.refuse(errors.New("a case has one session"))
	}
	return c
}

// specFlagsBut names the Spec's flags, except for some.
func specFlagsBut(except ...string) (names []string) {
	for _, f := range work.Fields {
		if f.Flag != "" && !slices.Contains(except, f.Flag) {
			names = append(names, f.Flag)
		}
	}
	return names
}

// begin readies the process, and opens the places that an action reports to.
func begin(c *cli.Context, arguments ...string) (*reader, *output, []string) {
	lifecycle.Start(c.IsSet("events"))
	if c.Bool("more") {
		lifecycle.ExpectMore()
	}
	out := &output{program: c.App.Name, stderr: os.Stderr}
	r := &reader{Context: c, err: out.open(c.String("json"), c.String("events"))}
	args, err := getopt.Args(c, arguments...)
	if err != nil {
		r.refuse(err)
		args = make([]string, len(arguments))
	}
	return r, out, args
}
