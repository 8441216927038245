package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
)

// Build builds both programs with the given flags of go build. Test packages share the
// folder of each name, where go build links a program again only if it has changed.
func Build(name string, flags ...string) (Rig, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return Rig{}, fmt.Errorf("go env: %w", err)
	}
	dir := filepath.Join(filepath.Dir(string(module)), ".cache/programs", name+strings.ReplaceAll(Race(), "=", "-"))
	r := Rig{Dir: dir, Provider: "tcp", Env: []string{"GORACE=atexit_sleep_ms=0"}}
	return r, r.build(slices.Concat(flags, []string{"fabt/fabtget", "fabt/fabtput"})...)
}

// BuildAll builds the three programs, and returns their folder. Only fabtrun gets the race detector.
func BuildAll(name string, flags ...string) (string, error) {
	r, err := Build(name, flags...)
	if err != nil {
		return "", err
	}
	return r.Dir, r.build(Race(), "fabt/fabtrun")
}

// build leaves out DWARF, which is much of the linker's work.
func (r Rig) build(args ...string) error {
	if err := os.MkdirAll(r.Dir, 0o755); err != nil {
		return err
	}
	lock, err := os.Open(r.Dir)
	if err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // only read
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	out, err := exec.Command("go", append([]string{"build", "-buildvcs=false", "-ldflags=-w", "-o", r.Dir + "/"}, args...)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}

// Race returns the flag of go build that gives a program the race detector, if the test has it.
func Race() string {
	info, _ := debug.ReadBuildInfo() // a test always has it
	return fmt.Sprint("-race=", slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
}
