package conform

import (
	"cmp"
	"fmt"
	"regexp"
	"syscall"

	"golang.org/x/sys/unix"

	"fabt/internal/result"
)

var (
	// limitLine is in the report of a crash that a resource limit explains. panicLine starts that of a bug in fabt.
	limitLine = regexp.MustCompile(`(?m)^(resource limit: |.*(pthread_create failed|failed to create new OS thread|runtime: out of memory)).*`)
	panicLine = regexp.MustCompile(`(?m)^panic: .*`)
)

// endOf tells why a child ended in a call, from its status and the end of what it printed.
func endOf(status syscall.WaitStatus, lastWords string) (cause result.Cause, observed string) {
	observed = fmt.Sprint("its process end with status ", status.ExitStatus())
	if status.Signaled() {
		observed = unix.SignalName(status.Signal())
	}
	switch sig := status.Signal(); {
	case sig == syscall.SIGINT || sig == syscall.SIGTERM || sig == syscall.SIGHUP:
		return result.Cancelled, observed
	case sig == syscall.SIGKILL || sig == syscall.SIGXCPU || sig == syscall.SIGXFSZ || limitLine.MatchString(lastWords):
		return result.Limit, cmp.Or(limitLine.FindString(lastWords), observed)
	case panicLine.MatchString(lastWords):
		return result.Setup, "a bug in fabt: " + panicLine.FindString(lastWords)
	}
	return result.Crash, observed
}
