package agent

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/work"
)

func endingOf(t *testing.T, script string) string {
	t.Helper()
	impostor(t, "ulimit -c 0; "+script)
	o := new(Programs).Run(t.Context(), protocol.Params{Role: work.Role{Program: work.Get}}, Controls{}, nil).Outcome
	return result.Because(o.Cause, o.Detail)
}

func TestALimitIsNoCrash(t *testing.T) {
	for script, remedy := range map[string]string{
		"kill -XCPU $$": "ulimit -t",
		"kill -XFSZ $$": "ulimit -f",
		"echo 'fatal error: runtime: out of memory'; exit 2":                                                "ulimit -v",
		"echo 'fatal error: failed to reserve page summary memory'; exit 2":                                 "ulimit -v",
		"echo 'runtime/cgo: runtime/cgo: pthread_create failed: Resource temporarily'; kill -ABRT $$":       "ulimit -u",
		"echo 'runtime: epollcreate failed with 24'; echo 'fatal error: netpollinit'; exit 2":               "ulimit -n",
		"echo 'x: error while loading shared libraries: y: failed to map segment from shared'; exit 127":    "ulimit -v",
		"echo 'x: fatal signal SIGBUS in fi_send'; echo 'resource limit: /dev/shm is full'; kill -s BUS $$": "/dev/shm is full; that led to SIGBUS in fi_send",
	} {
		if got := endingOf(t, script); !strings.HasPrefix(got, "limit: ") || !strings.Contains(got, remedy) {
			t.Errorf("%s: got %s", script, got)
		}
	}
}

func TestALimitThatStopsTheStartIsNamed(t *testing.T) {
	for errno, want := range map[syscall.Errno]string{
		syscall.EMFILE: "limit.*ulimit -n", syscall.ENFILE: "limit.*file-max", syscall.EAGAIN: "limit.*ulimit -u",
		syscall.ENOMEM: "limit.*ulimit -v", syscall.EACCES: "setup.*denied",
	} {
		o := unable(&os.PathError{Op: "fork/exec", Path: "fabtget", Err: errno})
		if got := result.Because(o.Cause, o.Detail); !regexp.MustCompile("^" + want).MatchString(got) {
			t.Errorf("%v: got %s", errno, got)
		}
	}
}

func TestAProvidersWarningMakesNoCrashALimit(t *testing.T) {
	if got := endingOf(t, "echo 'libfabric:1:shm:warn: out of memory'; kill -SEGV $$"); got != "crash: fabtget was killed by SIGSEGV" {
		t.Errorf("got %s", got)
	}
}

// The file is a double of the cgroup's memory.events.
func TestAKillIsTheOOMKillersOnlyIfItsCountRose(t *testing.T) {
	events := filepath.Join(t.TempDir(), "memory.events")
	if err := os.WriteFile(events, []byte("oom 3\noom_kill 3\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	original := oomKills
	t.Cleanup(func() { oomKills = original })
	oomKills = newOOMCounter(events)
	if got := endingOf(t, "echo oom_kill 4 >"+events+"; kill -KILL $$"); !strings.HasPrefix(got, "limit: ") || !strings.Contains(got, "OOM killer") {
		t.Errorf("got %s", got)
	}
	if got := endingOf(t, "kill -KILL $$"); got != "crash: fabtget was killed by SIGKILL" {
		t.Errorf("a later kill gives %s", got)
	}
}

func TestAProbeThatPrintsNoJSONSaysSo(t *testing.T) {
	impostor(t, "echo a banner")
	get, err := findProgram(work.Get)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(get, filepath.Join(filepath.Dir(get), "fabtput")); err != nil {
		t.Fatal(err)
	}
	_, err = new(Programs).probe(t.Context(), work.Variant{})
	if err == nil || !strings.Contains(err.Error(), "its output is not JSON") {
		t.Errorf("got %v", err)
	}
}
