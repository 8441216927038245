package transfer

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

// calling is the two programs' flags, and the call that moves their payload.
type calling struct{ get, put, call string }

// breakable is the work whose call a test double can replace. In a service, fabtget makes that call.
var breakable = map[string]calling{
	"write":   {"-w", "", "fi_writemsg"},
	"send":    {"-w", "--op send --size 5000", "fi_sendmsg"},
	"tagged":  {"-w", "--op tagged --size 5000", "fi_tsendmsg"},
	"service": {"--service", "--service --op write --size 5000 --duration 1m", "fi_writemsg"},

	"injected send":   {"-w", "--op send --latency --duration 1m", "fi_inject"},
	"injected tagged": {"-w", "--op tagged -g --size 8 --duration 1m", "fi_tinject"},
	"service read":    {"--service", "--service --op read --size 5000 --duration 1m", "fi_readmsg"},
}

// breakDown starts that work, and returns the program in which the fault is planted.
func breakDown(t *testing.T, work, plant string) *rig.Process {
	t.Helper()
	flags, planted := breakable[work], faulty.With("FABT_PLANT="+plant).Under("-c 0")
	if flags.get == "--service" {
		get, address := planted.Get(t, flags.get)
		programs.Put(t, flags.put, address)
		return get
	}
	_, address := programs.Get(t, flags.get)
	return planted.Put(t, flags.put, address)
}

func TestACrashShowsTheLastCallsAndTheCFrames(t *testing.T) {
	const (
		calls    = `newest first:\n  CALL has not returned( \(the last of \d+\))?\n  fi_\w+ = .*\nbacktrace:\n.*`
		inCall   = ` in CALL\n.*` + calls + `planted_crash.* planted_post `
		onThread = ` on a background thread\n.*` + calls + `planted_crash.*libc\.so`
	)
	type crash struct {
		work, plant string
		signal      syscall.Signal
		report      string
	}
	crashes := map[string]crash{}
	for work := range breakable {
		for _, c := range []crash{
			{work, "SIGSEGV", syscall.SIGSEGV, inCall}, {work, "SIGBUS", syscall.SIGBUS, inCall}, {work, "SIGABRT", syscall.SIGABRT, inCall},
			{work, "SIGFPE", syscall.SIGFPE, inCall}, {work, "SIGILL", syscall.SIGILL, inCall},
			{work, "thread-SIGSEGV", syscall.SIGSEGV, onThread}, {work, "thread-SIGABRT", syscall.SIGABRT, onThread},
			{work, "null-call", syscall.SIGSEGV, ` in CALL\n.*` + calls + `fabt_post`},
		} {
			crashes[work+" "+c.plant] = c
		}
	}
	each(t, crashes, func(t *testing.T, _ string, c crash) {
		broken := breakDown(t, c.work, c.plant)
		log := broken.Wait().Stderr
		status, _ := broken.ProcessState.Sys().(syscall.WaitStatus)
		want := regexp.MustCompile(`(?s)^fabt...: fatal signal SIG[A-Z]+` + strings.ReplaceAll(c.report, "CALL", breakable[c.work].call))
		if status.Signal() != c.signal || !want.MatchString(log) || strings.Contains(log, "goroutine") {
			t.Errorf("%v:\n%s", broken.ProcessState, log)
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
	each(t, breakable, func(t *testing.T, work string, _ calling) {
		r := breakDown(t, work, "panic").Wait()
		if r.Status != 2 || !strings.Contains(r.Stderr, "a bug in fabt") || strings.Contains(r.Stderr, "fatal signal") {
			t.Errorf("status %d:\n%s", r.Status, r.Stderr)
		}
	})
}

func TestAMissingCallIsAViolation(t *testing.T) {
	each(t, breakable, func(t *testing.T, work string, c calling) {
		breakDown(t, work, "enosys").Wait().MustFail(t, result.Violation, "advertises: "+c.call)
	})
}

func TestADomainThatIsNotThereFailsTheSetup(t *testing.T) {
	t.Parallel()
	_, address := programs.Get(t, "-w")
	faulty.With("FABT_PLANT=no-domain").Put(t, "-w", address).Wait().MustFail(t, result.Setup, "fi_domain: Function not implemented")
}
