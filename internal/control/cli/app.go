// Package cli owns fabtrun's command line: it turns flags into a run's
// settings, calls the packages that do the work, and picks the exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/text/getopt"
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
	err := getopt.Run(App(), args)
	if usage, ok := errors.AsType[*getopt.UsageError](err); ok {
		reportMisuse(usage)
		if usage.Values("bisect") != nil {
			err = untestable(err)
		}
	}
	if err != nil && !errors.Is(err, errFailed) {
		say("%v", err)
	}
	return exitStatus(err)
}

func exitStatus(err error) int {
	if err == nil {
		return exitPass
	}
	bisecting, chosen := errors.AsType[bisectError](err)
	if chosen {
		return bisecting.status
	}
	if _, midRun := errors.AsType[midRunError](err); midRun || errors.Is(err, errFailed) {
		return exitFail
	}
	return exitUnable
}

func verdictError(doc *result.Document) error {
	if len(doc.Objections) > 0 {
		return errFailed
	}
	return nil
}

// say gives the operator one line.
func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "fabtrun: "+text.Line(fmt.Sprintf(format, args...)))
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
