package transfer

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"fabt/internal/result"
)

// A test double takes the place of the provider's fi_writemsg.
func TestACrashShowsTheLastCallsAndTheCFrames(t *testing.T) {
	const (
		calls    = `newest first:\n  fi_writemsg has not returned\n  fi_\w+ = .*\nbacktrace:\n.*`
		inCall   = ` in fi_writemsg\n.*` + calls + `planted_crash.* planted_writemsg `
		onThread = ` on a background thread\n.*` + calls + `planted_crash.*libc\.so`
	)
	type crash struct {
		signal syscall.Signal
		report string
	}
	each(t, map[string]crash{
		"SIGSEGV": {syscall.SIGSEGV, inCall}, "SIGBUS": {syscall.SIGBUS, inCall}, "SIGABRT": {syscall.SIGABRT, inCall},
		"SIGFPE": {syscall.SIGFPE, inCall}, "SIGILL": {syscall.SIGILL, inCall},
		"thread-SIGSEGV": {syscall.SIGSEGV, onThread}, "thread-SIGABRT": {syscall.SIGABRT, onThread},
		"null-call": {syscall.SIGSEGV, ` in fi_writemsg\n.*` + calls + `fabt_post`},
	}, func(t *testing.T, plant string, c crash) {
		_, address := programs.Get(t, "-w")
		put := faulty.With("FABT_PLANT="+plant).Under("-c 0").Put(t, "", address)
		log := put.Wait().Stderr
		status, _ := put.ProcessState.Sys().(syscall.WaitStatus)
		if status.Signal() != c.signal || !regexp.MustCompile(`(?s)^fabtput: fatal signal SIG[A-Z]+`+c.report).MatchString(log) || strings.Contains(log, "goroutine") {
			t.Errorf("%v:\n%s", put.ProcessState, log)
		}
	})
}

func TestASignalFromOutsideBlamesNoCall(t *testing.T) {
	t.Parallel()
	get, _ := programs.Under("-c 0").Get(t, "-w")
	get.Signal(syscall.SIGSEGV)
	if log := get.Wait().Stderr; !strings.HasPrefix(log, "fabtget: fatal signal SIGSEGV from another process\n") {
		t.Error(log)
	}
}

func TestAPanicOwnsUp(t *testing.T) {
	t.Parallel()
	_, address := programs.Get(t, "-w")
	r := faulty.With("FABT_PLANT=panic").Put(t, "", address).Wait()
	if r.Status != 2 || !strings.Contains(r.Stderr, "a bug in fabt") || strings.Contains(r.Stderr, "fatal signal") {
		t.Errorf("status %d:\n%s", r.Status, r.Stderr)
	}
}

func TestADoubleThatLacksWhatItAdvertisesFails(t *testing.T) {
	t.Parallel()
	_, address := programs.Get(t, "-w")
	faulty.With("FABT_PLANT=no-domain").Put(t, "-w", address).Wait().MustFail(t, result.Setup, "fi_domain: Function not implemented")
	faulty.With("FABT_PLANT=enosys").Put(t, "", address).Wait().MustFail(t, result.Violation, "advertises: fi_writemsg")
}
