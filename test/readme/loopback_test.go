package readme

import (
	"os"
	"testing"

	// The test runs this code in other processes, which the test cache cannot see.
	_ "fabt/internal/control/cli"
	_ "fabt/internal/engine/cli"
	"fabt/test/transfer/rig"
)

func TestOnLoopback(t *testing.T) {
	dir := t.TempDir()
	bin, err := rig.BuildAll("all")
	if err != nil {
		t.Fatal(err)
	}
	run := func(e example) (int, string) {
		cmd := rig.Command(t, append(e.env(), "FABTSUITE_IFACE=lo", "GORACE=atexit_sleep_ms=0", "PATH="+bin+":"+os.Getenv("PATH"), "TMPDIR="+dir), "sh", "-c", "exec "+e.line)
		cmd.Dir = dir
		out, _ := cmd.CombinedOutput() // the status tells
		return cmd.ProcessState.ExitCode(), string(out)
	}
	_, doctor := run(example{line: "fabtrun doctor --provider tcp"})
	linkLibraries(t, dir, doctor)
	for _, e := range onLoopback {
		status, output := run(e)
		e.check(t, dir, status, output)
	}
}
