// Package command owns the command lines of fabtget and fabtput: flags in, and
// the outcome out, to the terminal, --json and --events.
package command

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"

	"fabt/internal/cliutil"
	"fabt/internal/transfer"
	"fabt/internal/version"
)

// Main runs Get or Put on a command line, and returns the exit status.
func Main(app *cli.App, args []string) int {
	signal.Ignore(syscall.SIGPIPE)
	err := cliutil.Run(app, args)
	if err != nil && !errors.Is(err, errReported) {
		// The flags could not be read, so the places to report to are looked up by hand.
		out := &output{program: app.Name, stderr: os.Stderr}
		_ = out.open(rawFlag(args, "json"), rawFlag(args, "events")) // the first error matters more
		err = out.finish(transfer.Judge(err))
	}
	if err != nil {
		return 1
	}
	return 0
}

func newApp(name, usage, example, about string, flags []cli.Flag, action cli.ActionFunc) *cli.App {
	return &cli.App{
		Name: name, Usage: usage, UsageText: example, Description: about, Version: version.String(),
		HideHelpCommand: true, Flags: append(flags, sharedFlags()...), Action: action,
	}
}

func text(name, usage, byDefault string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, DefaultText: byDefault}
}

func toggle(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func sharedFlags() []cli.Flag {
	return []cli.Flag{
		toggle("c", "expect a signal: exit 0 if it cancels the transfer cleanly, 1 if none comes"),
		text("n", "`N` sessions in total, across all fabtput processes", "1"),
		text("p", "pin one worker to each of the processors `'I - J'`", ""),
		toggle("r", "register each payload buffer before every use, and deregister it after"),
		toggle("w", "sleep in epoll instead of spinning"),
		text("provider", "libfabric provider `NAME`, such as tcp or 'verbs;ofi_rxm'", "the best one"),
		text("iface", "network interface or libfabric domain `NAME`", ""),
		text("join-timeout", "wait `DURATION` for all sessions to join", "10m"),
		text("stall-timeout", "fail when no data moves for `DURATION`", "10s"),
		text("json", "write the result to `FILE`; - is standard output", ""),
		text("events", "write events as JSON lines to descriptor `FD`", ""),
		text("case", "run the conformance case `NAME` instead of a transfer", ""),
		toggle("soak", "run sessions of random workloads that come and go, and watch for leaks"),
	}
}

// reader reads flags' values, and keeps the first error.
type reader struct {
	*cli.Context
	err error
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func (r *reader) refuse(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// value parses a flag, if it was given.
func value[T any](r *reader, name string, byDefault T, parse func(string) (T, error)) T {
	if !r.IsSet(name) {
		return byDefault
	}
	v, err := parse(r.String(name))
	if err != nil {
		r.refuse("%s: %w", dashed(name), err)
	}
	return v
}

func (r *reader) count(name string, byDefault, most int) int {
	return value(r, name, byDefault, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > most {
			return 0, fmt.Errorf("%q is not a number from 1 to the limit of %d", text, most)
		}
		return n, nil
	})
}

func (r *reader) size(name string, byDefault, most int64) int64 {
	return value(r, name, byDefault, func(text string) (int64, error) {
		n, err := cliutil.ParseSize(text)
		if err == nil && n < 1 {
			err = errors.New("must be at least one byte")
		} else if err == nil && n > most {
			err = fmt.Errorf("%s is above the limit of %s", text, cliutil.FormatSize(most))
		}
		return n, err
	})
}

const anySize = math.MaxInt64

func (r *reader) duration(name string, byDefault time.Duration) time.Duration {
	return value(r, name, byDefault, func(text string) (time.Duration, error) {
		d, err := cliutil.ParseDuration(text)
		if err == nil && d == 0 {
			err = errors.New("must be more than zero")
		}
		return d, err
	})
}

// second reports whether a flag of two choices names the second.
func (r *reader) second(name, first, second string) bool {
	return value(r, name, false, func(text string) (bool, error) {
		if text != first && text != second {
			return false, fmt.Errorf("%q is neither %s nor %s%s", text, first, second, cliutil.Suggest(text, []string{first, second}))
		}
		return text == second, nil
	})
}

// exclude refuses each of the others together with the named flag.
func (r *reader) exclude(name string, others ...string) {
	for _, other := range others {
		if r.IsSet(name) && r.IsSet(other) {
			r.refuse("%s cannot be combined with %s", dashed(name), dashed(other))
		}
	}
}

// parseCPUs keeps the processors of a range that the process may use.
func parseCPUs(text string) ([]int, error) {
	first, last, err := cliutil.ParseCPUs(text)
	if err != nil {
		return nil, err
	}
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return nil, err
	}
	var cpus []int
	for cpu := first; cpu <= min(last, len(allowed)*64); cpu++ {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	if cpus == nil {
		return nil, fmt.Errorf("none of the processors %d to %d is in this process's affinity mask", first, last)
	}
	return cpus, nil
}

func (r *reader) config(out *output) transfer.Config {
	r.exclude("soak", "n", "c")
	// Catching signals must precede the first call into libfabric.
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	return transfer.Config{
		Provider: r.String("provider"), Iface: r.String("iface"),
		Sessions: r.count("n", 1, transfer.MaxSessions), CPUs: value(r, "p", nil, parseCPUs),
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
	args, err := cliutil.Args(c, arguments...)
	if err != nil {
		r.refuse("%w", err)
		args = make([]string, len(arguments))
	}
	return r, out, args
}
