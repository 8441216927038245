//go:build slow

package conformance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fabt/internal/result"
	"fabt/internal/work/catalog"
	"fabt/test/transfer/rig"
)

// release is an installed libfabric. The system's has no folder.
type release struct {
	result.Probe
	folder string
}

func releases(t *testing.T) []release {
	t.Helper()
	var all []release
	for _, folder := range slices.Compact(append([]string{""}, filepath.SplitList(os.Getenv("FABT_LIBFABRICS"))...)) {
		r := release{folder: folder}
		out, err := rig.Command(t, r.env(), filepath.Join(rig.PeerDir(t, "FABT_BIN"), "fabtget"), "--probe", "--iface", "lo").Output()
		if err != nil || json.Unmarshal(out, &r.Probe) != nil {
			t.Fatalf("probing %q: %v\n%s", folder, err, out)
		}
		all = append(all, r)
	}
	return all
}

func (r release) env() []string {
	if r.folder == "" {
		return []string{"IPATH_NO_BACKTRACE=1"}
	}
	return []string{"LD_LIBRARY_PATH=" + r.folder}
}

func (r release) suite(t *testing.T, provider string, flags ...string) result.Document {
	t.Helper()
	flags = append(flags, "--suite", "conformance", "--provider", provider, "--iface", "lo", "--format", "json", "--dir", t.TempDir())
	if r.folder != "" {
		flags = append(flags, "--libfabric", r.folder)
	}
	out, err := rig.Command(t, nil, filepath.Join(rig.PeerDir(t, "FABT_BIN"), "fabtrun"), flags...).Output()
	var doc result.Document
	if json.Unmarshal(out, &doc) != nil || len(doc.Steps) == 0 {
		t.Fatalf("%v\n%s", err, out)
	}
	return doc
}

// shows runs a C program, and reports whether it found the provider at fault.
func (r release) shows(t *testing.T, program ...string) bool {
	t.Helper()
	return r.verdict(t, program...) != ""
}

var (
	crashWords = regexp.MustCompile(`a process crashed`)
	hangWords  = regexp.MustCompile(`waited in vain|does not return|nothing for|-FI_EAGAIN to end|an attempt to succeed`)
)

// verdict runs a C program, and gives the cause of its failure: a crash, a hang, or else a violation.
func (r release) verdict(t *testing.T, program ...string) result.Cause {
	t.Helper()
	const cannotRun = 2
	cmd := rig.Command(t, r.env(), program[0], program[1:]...)
	out, err := cmd.CombinedOutput()
	t.Logf("on %s: %s", r.Libfabric, out)
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == cannotRun {
		t.Fatalf("%v: %v", program, err)
	}
	switch {
	case err == nil:
		return ""
	case !cmd.ProcessState.Exited() || crashWords.Match(out):
		return result.Crash
	case hangWords.Match(out):
		return result.Hang
	}
	return result.Violation
}

// confirm checks that a failed step's C fails in the same way. That of a race has several tries.
func (r release) confirm(t *testing.T, doc result.Document, step result.Step) {
	t.Helper()
	want, tries := step.Cause, 1
	if want != result.Crash && want != result.Hang {
		want = result.Violation
	}
	if strings.HasPrefix(step.Name, "threads/") {
		tries = 10
	}
	program, got := reproduce(t, doc, step.Name), result.Cause("")
	for ; tries > 0 && got != want; tries-- {
		got = r.verdict(t, program)
	}
	if got != want {
		t.Errorf("%s fails as %s, but its C as %q", step.Name, step.Cause, got)
	}
}

// compile builds the files, which the shell expands, without a warning.
func compile(t *testing.T, files string) (program string) {
	t.Helper()
	program = filepath.Join(t.TempDir(), "reproduce")
	const build = `${CC:-cc} -Wall -Werror -o "$0" $1 $(pkg-config --cflags --libs libfabric) -lpthread`
	if out, err := rig.Command(t, nil, "sh", "-c", build, program, files).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

// reproduce builds the C that fabtrun prints for a step.
func reproduce(t *testing.T, doc result.Document, step string) (program string) {
	t.Helper()
	source, err := rig.Command(t, nil, filepath.Join(rig.PeerDir(t, "FABT_BIN"), "fabtrun"), "reproduce", doc.Dir, step).Output()
	path := filepath.Join(t.TempDir(), "case.c")
	if err != nil || os.WriteFile(path, source, 0o600) != nil {
		t.Fatalf("%s: %v", step, err)
	}
	return compile(t, path)
}

// mended lists bugs that upstream has fixed, with the releases on both sides of each fix.
var mended = []struct{ provider, step, bad, good string }{
	{"shm", "option/set/min-multi-recv/before-enable", "1.17 1.22", "2.0 2.6"},
	{"tcp", "cancel/multi-recv/flag-multi-recv", "1.22 2.0", "2.1 2.6"},
	{"shm", "completion/write-data/target/flag-remote-write", "2.0 2.1 2.3", "1.17 2.4 2.6"},
	{"udp;ofi_rxd", "exhaust/transmit/msg", "1.15 1.17 1.22 2.0 2.1", "2.3 2.6"},
	{"tcp;ofi_rxm", "recover/truncation/msg/small/posted", "1.15 1.17", "1.22 2.6"},
}

// The C of each bug comes from the first release that has it, and is tried on all.
func TestMendedBugsShowOnlyWhereTheyAre(t *testing.T) {
	t.Parallel()
	installed := releases(t)
	var followed []string
	for _, bug := range mended {
		followed = append(followed, strings.Fields(bug.bad+" "+bug.good)...)
		t.Run(bug.step, func(t *testing.T) {
			t.Parallel()
			program, has := "", map[*release]bool{}
			for i, r := range installed {
				bad := slices.Contains(strings.Fields(bug.bad), r.Libfabric)
				if !bad && !slices.Contains(strings.Fields(bug.good), r.Libfabric) {
					continue
				}
				has[&installed[i]] = bad
				doc := r.suite(t, bug.provider, "--only", bug.step, "--expect", "known")
				step := doc.Steps[0]
				if bad && step.Result != result.XFail || !bad && step.Result != result.OK {
					t.Errorf("on %s the case says %s %s, and the release has the bug: %t", r.Libfabric, step.Result, step.Detail, bad)
				}
				if bad && program == "" {
					program = reproduce(t, doc, bug.step)
				}
			}
			for r, bad := range has {
				if program != "" && r.shows(t, program) != bad {
					t.Errorf("on %s the C disagrees; the release has the bug: %t", r.Libfabric, bad)
				}
			}
		})
	}
	for _, r := range installed {
		if !slices.Contains(followed, r.Libfabric) && (r.folder != "" || len(installed) == 1) {
			t.Errorf("no bug is followed on %s, in %q", r.Libfabric, r.folder)
		}
	}
}

// Between them these cases make every kind of statement.
func TestTheCOfAPassingCasePasses(t *testing.T) {
	t.Parallel()
	r := releases(t)[0]
	cases := []string{
		"option/get/others/after-enable", "option/default-flags/before-enable", "address/name/short-buffer", "endpoint/reopen/target/rich",
		"completion/format/msg", "completion/source/known", "completion/multi-recv/payload", "completion/peek/claim", "completion/inject/write",
		"cancel/msg/shared-context", "exhaust/cq/write-data", "wait/wake/tagged/target", "wait/sread/completion", "register/remap/read",
		"atomic/compare/real", "counter/each/write", "peer/leaves/exits/removed", "connect/rejected",
		"context/shared/receive-connected", "av/lookup", "endpoint/close/enabled",
	}
	var flags []string
	for _, name := range cases {
		flags = append(flags, "--only", name)
	}
	doc := r.suite(t, "tcp;ofi_rxm", flags...)
	for _, step := range doc.Steps {
		t.Run(step.Name, func(t *testing.T) {
			t.Parallel()
			if step.Result != result.OK || r.shows(t, reproduce(t, doc, step.Name)) {
				t.Errorf("%s %s, or its C fails", step.Result, step.Detail)
			}
		})
	}
}

// TestNothingElseFails runs the whole suite against the known bugs, on 2.6 or else on
// the system's release. FABT_PROVIDERS and FABT_RELEASES widen it. It runs the C of one case
// for each bug, or with FABT_EVERY_C of all.
func TestNothingElseFails(t *testing.T) {
	installed := releases(t)
	find := func(version string) int {
		return slices.IndexFunc(installed, func(r release) bool { return r.Libfabric == version })
	}
	for _, version := range words("FABT_RELEASES", installed[max(find("2.6"), 0)].Libfabric) {
		at := find(version)
		if at < 0 {
			t.Errorf("libfabric %s is not installed", version)
			continue
		}
		for _, provider := range words("FABT_PROVIDERS", "tcp") {
			t.Run(version+"/"+provider, func(t *testing.T) {
				doc := installed[at].suite(t, provider, "--expect", "known")
				n := result.Count(doc.Steps)
				t.Logf("%+v", n)
				if n.Tests != len(catalog.Cases()) || n.OK <= n.Tests/2 {
					t.Errorf("%d of %d cases are ok", n.OK, len(catalog.Cases()))
				}
				confirmed := map[string]bool{}
				for _, step := range doc.Steps {
					switch {
					case step.Result == result.OK || step.Result == result.Skip:
					case step.Result != result.XFail:
						t.Errorf("%s: %s %s %s", step.Name, step.Result, step.Cause, step.Detail)
					case !confirmed[step.Expected] || os.Getenv("FABT_EVERY_C") != "":
						confirmed[step.Expected] = true
						installed[at].confirm(t, doc, step)
					}
				}
			})
		}
	}
}

func words(variable, byDefault string) []string {
	if list := strings.Fields(os.Getenv(variable)); len(list) > 0 {
		return list
	}
	return []string{byDefault}
}
