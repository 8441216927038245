//go:build slow

package fuzz

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"fabt/internal/result"
	"fabt/test/transfer/rig"
)

const shipped = "../../expect/findings/suite.yaml"

func library(t testing.TB) string { return rig.PeerDir(t, "FABT_FUZZ_LIBFABRIC") }

func fabtrun(t testing.TB, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), filepath.Join(rig.PeerDir(t, "FABT_BIN"), "fabtrun"), args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	return cmd
}

func command(t testing.TB, flags ...string) *exec.Cmd {
	return fabtrun(t, append(flags, "--iface", "lo", "--libfabric", library(t), "--format", "json", "--dir", t.TempDir())...)
}

func document(t testing.TB, out []byte, err error) (doc result.Document) {
	t.Helper()
	if json.Unmarshal(out, &doc) != nil || len(doc.Steps) == 0 {
		t.Fatalf("%v\n%s", err, out)
	}
	return doc
}

func run(t *testing.T, flags ...string) result.Document {
	t.Helper()
	out, err := command(t, flags...).Output()
	return document(t, out, err)
}

// failsAsC builds a step's C without a warning, and reports whether that finds the provider at fault.
func failsAsC(t *testing.T, doc result.Document, step string) bool {
	t.Helper()
	source, err := fabtrun(t, "reproduce", doc.Dir, step).Output()
	program := filepath.Join(t.TempDir(), "finding")
	if err != nil || os.WriteFile(program+".c", source, 0o600) != nil {
		t.Fatalf("%s: %v", step, err)
	}
	const build = `${CC:-cc} -Wall -Werror -o "$0" "$0.c" $(pkg-config --cflags --libs libfabric) -lpthread`
	out, err := rig.Command(t, nil, "sh", "-c", build, program).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", step, err, out)
	}
	cmd := rig.Command(t, []string{"LD_LIBRARY_PATH=" + library(t)}, program)
	out, _ = cmd.CombinedOutput() // the status tells
	t.Logf("%s: %s", step, out)
	return cmd.ProcessState.ExitCode() == 1
}

func TestACampaignFindsWhatFailsAsCToo(t *testing.T) {
	doc := run(t, "--provider", "shm", "--suite", "fuzz", "--duration", "60", "--seed", "1")
	findings := slices.DeleteFunc(slices.Clone(doc.Steps), func(s result.Step) bool { return s.Group == nil })
	shown := 0
	for _, s := range findings {
		if failsAsC(t, doc, s.Name) {
			shown++
		}
	}
	if doc.Steps[0].Result != result.OK || len(findings) < 3 || 5*shown < 4*len(findings) {
		t.Errorf("the campaign is %s, and %d of its %d findings fail as C", doc.Steps[0].Result, shown, len(findings))
	}
}

func TestTheShippedProgramsFailAsKnown(t *testing.T) {
	doc := run(t, "--suite", shipped, "--expect", "known")
	for _, s := range doc.Steps {
		const afterTheRelease = "findings/discard-segments/rxm"
		if s.Name == afterTheRelease && s.Result == result.OK {
			continue
		}
		if s.Result != result.XFail || !failsAsC(t, doc, s.Name) {
			t.Errorf("%s is %s, or passes as C: %s", s.Name, s.Result, s.Detail)
		}
	}
}
