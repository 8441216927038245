package conform

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/engine/conform/runner"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

func TestTheThirdProcessFailsForItsOwnCause(t *testing.T) {
	for _, c := range []struct {
		script string
		cause  result.Cause
		text   string
	}{
		{"ulimit -c 0; kill -SEGV $$", result.Crash, "in the third process; observed SIGSEGV"},
		{`echo '{"result": "fail", "cause": "hang", "detail": "it spins"}'; exit 1`, result.Hang, "it spins"},
		{"exec sleep 60", result.Hang, "stopped answering"},
	} {
		ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			t.Fatal(err)
		}
		theirs, double := os.NewFile(uintptr(ends[1]), "side channel"), &third{cmd: exec.CommandContext(t.Context(), "sh", "-c", c.script)}
		double.cmd.Stdout, double.cmd.ExtraFiles = &double.outcome, []*os.File{theirs}
		double.channel, err = channelOn(ends[0], time.Second)
		if err := errors.Join(err, double.cmd.Start(), theirs.Close()); err != nil {
			t.Fatal(err)
		}
		r := runner.New(runner.Config{Third: double.serve, Log: io.Discard})
		wantCause(t, r.Run(func() { r.Do(program.Open{EP: 1, Side: program.Third}) }), c.cause, c.text)
	}
}
