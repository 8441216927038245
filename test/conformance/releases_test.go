//go:build slow

package conformance

import (
	"encoding/json"
	"os"
	"path/filepath"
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

func (r release) suite(t *testing.T, provider string, flags ...string) []result.Step {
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
	return doc.Steps
}

// buildReproducers returns a function that reports whether a bug shows without fabt.
func buildReproducers(t *testing.T) func(t *testing.T, r release, provider, name string) bool {
	t.Helper()
	program := filepath.Join(t.TempDir(), "reproduce")
	const build = `${CC:-cc} -Wall -o "$0" ../reproducers/*.c $(pkg-config --cflags --libs libfabric) -lpthread`
	if out, err := rig.Command(t, nil, "sh", "-c", build, program).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return func(t *testing.T, r release, provider, name string) bool {
		t.Helper()
		const cannotRun = 2
		cmd := rig.Command(t, r.env(), program, provider, name)
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == cannotRun {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
		return err != nil
	}
}

// mended lists bugs that upstream has fixed, with the releases on both sides of each fix.
var mended = []struct{ provider, step, reproducer, bad, good string }{
	{"shm", "option/set/min-multi-recv/before-enable", "setopt_before_enable", "1.17 1.22", "2.0 2.6"},
	{"tcp", "cancel/multi-recv/flag-multi-recv", "release_when_cancelled", "1.22 2.0", "2.1 2.6"},
	{"shm", "completion/write-data/target/flag-remote-write", "write_data_flag_remote_write", "2.0 2.1 2.3", "1.17 2.4 2.6"},
	{"udp;ofi_rxd", "exhaust/transmit/msg", "sends_without_progress", "1.15 1.17 1.22 2.0 2.1", "2.3 2.6"},
	{"tcp;ofi_rxm", "recover/truncation/msg/small/posted", "after_small_truncation", "1.15 1.17", "1.22 2.6"},
}

func TestMendedBugsShowOnlyWhereTheyAre(t *testing.T) {
	shows := buildReproducers(t)
	total := 0
	for _, r := range releases(t) {
		before := total
		for _, bug := range mended {
			bad := slices.Contains(strings.Fields(bug.bad), r.Libfabric)
			if !bad && !slices.Contains(strings.Fields(bug.good), r.Libfabric) {
				continue
			}
			total++
			t.Run(r.Libfabric+"/"+bug.reproducer, func(t *testing.T) {
				step := r.suite(t, bug.provider, "--only", bug.step, "--expect", "known")[0]
				t.Log(step.Result, step.Cause, step.Detail)
				if bad && step.Result != result.XFail || !bad && step.Result != result.OK {
					t.Errorf("the case says %s, and the release has the bug: %t", step.Result, bad)
				}
				if shows(t, r, bug.provider, bug.reproducer) != bad {
					t.Errorf("the reproducer disagrees; the release has the bug: %t", bad)
				}
			})
		}
		if total == before && r.folder != "" {
			t.Errorf("no bug is followed on %s, in %s", r.Libfabric, r.folder)
		}
	}
	if total == 0 {
		t.Error("no bug is followed on any release that is installed")
	}
}

// TestNothingElseFails runs the whole suite against the known bugs, on 2.6 or else on
// the system's release. FABT_PROVIDERS and FABT_RELEASES widen it.
func TestNothingElseFails(t *testing.T) {
	shows, installed := buildReproducers(t), releases(t)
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
				steps := installed[at].suite(t, provider, "--expect", "known")
				n := result.Count(steps)
				t.Logf("%+v", n)
				if n.Tests != len(catalog.Cases()) || n.OK <= n.Tests/2 {
					t.Errorf("%d of %d cases are ok", n.OK, len(catalog.Cases()))
				}
				confirmed := map[string]bool{}
				for _, step := range steps {
					m := reproducerName.FindStringSubmatch(step.Expected)
					switch {
					case step.Result == result.OK || step.Result == result.Skip:
					case step.Result != result.XFail || m == nil:
						t.Errorf("%s: %s %s %s", step.Name, step.Result, step.Cause, step.Detail)
					case !confirmed[m[1]]:
						confirmed[m[1]] = true
						if !shows(t, installed[at], step.Provider, m[1]) {
							t.Errorf("%s fails, but reproducer %s does not", step.Name, m[1])
						}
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
