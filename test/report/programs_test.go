//go:build slow

package report

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"fabt/internal/result"
	"fabt/test/lab"
)

func bin() string { return cmp.Or(os.Getenv("FABT_BIN"), filepath.Join(lab.Root(), "bin")) }

// desk is a directory in which commands run.
type desk struct {
	t   *testing.T
	dir string
}

func newDesk(t *testing.T) *desk { return &desk{t: t, dir: t.TempDir()} }

// run runs a command that must end with the status, and returns its two streams.
func (d *desk) run(status int, args ...string) (stdout, stderr string) {
	d.t.Helper()
	if args[0] == "fabtrun" {
		args[0] = filepath.Join(bin(), "fabtrun")
	}
	ctx, cancel := context.WithTimeout(d.t.Context(), 5*time.Minute)
	defer cancel()
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = d.dir, &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		d.t.Fatalf("%q: want status %d, got %v:\n%s%s", args, status, err, &out, &errs)
	}
	return out.String(), errs.String()
}

// suite makes a small run on loopback.
func (d *desk) suite(status int, flags ...string) (stdout, stderr string) {
	d.t.Helper()
	return d.run(status, append([]string{"fabtrun", "--provider", "tcp", "--iface", "lo", "--bytes", "64k"}, flags...)...)
}

func (d *desk) write(name, text string) {
	d.t.Helper()
	if err := os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

// document reads a JSON report, which must meet the schema.
func (d *desk) document(name string) *result.Document {
	d.t.Helper()
	text, _ := d.run(0, "cat", name)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err == nil {
		err = jsonschema.NewCompiler().MustCompile(filepath.Join(lab.Root(), "docs/result.schema.json")).Validate(value)
	}
	doc, readErr := result.Read(filepath.Join(d.dir, name))
	err = cmp.Or(err, readErr)
	if err != nil {
		d.t.Fatal(err)
	}
	return doc
}

func (d *desk) want(text string, wanted ...string) {
	d.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			d.t.Errorf("missing %q in:\n%s", want, text)
		}
	}
}

func needs(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("there is no %s on PATH; make test-report installs it", program)
	}
}

func TestBenchstatComparesTwoRuns(t *testing.T) {
	needs(t, "benchstat")
	d := newDesk(t)
	for _, name := range []string{"old.bench", "new.bench"} {
		d.suite(0, "--suite", "perf", "--only", "*/write/4KiB", "--repeat", "2", "--output", name)
	}
	table, complaints := d.run(0, "benchstat", "old.bench", "new.bench")
	if d.want(table, "vs base", "Fabt/bandwidth/write/4KiB", "B/s", "p50-sec", "n=2"); complaints != "" {
		t.Error(complaints)
	}
}

// The second step's name is hostile, and no program starts within its time limit.
const failingSuite = `format: 1
steps:
  - name: good/default
  - name: "bad/<script>]]>|&"
    timeout: 1ms
`

func TestJUnitParserAgreesWithTheVerdict(t *testing.T) {
	needs(t, "junitparser")
	d := newDesk(t)
	d.write("suite.yaml", failingSuite)
	d.suite(1, "--suite", "suite.yaml", "--output", "fail.xml", "--output", "fail.json")
	d.run(1, "junitparser", "verify", "fail.xml")
	merged, _ := d.run(0, "junitparser", "merge", "fail.xml", "-")
	d.want(merged, `tests="2" failures="1"`, `name="bad/&lt;script&gt;]]&gt;|&amp;"`)

	d.write("known.yaml", "failures:\n  - {step: 'bad/*', provider: 'tcp*', libfabric: '>=1.0', reason: too slow}\n")
	d.run(0, "fabtrun", "report", "fail.json", "--expect", "known.yaml", "--output", "known.xml")
	d.run(0, "junitparser", "verify", "known.xml")
}

func TestKnownFailuresInARun(t *testing.T) {
	d := newDesk(t)
	d.write("suite.yaml", failingSuite+"  - name: mended/default\n")
	d.write("known.yaml", "failures:\n  - {step: ['bad/*', 'mended/*'], reason: an old fault}\n")
	text, _ := d.suite(0, "--suite", "suite.yaml", "--expect", "known.yaml", "--output", "run.json")
	d.want(text, "an old fault", "3 tests, 1 succeeded, 0 failed, 1 xfail, 1 xpass")
	d.document("run.json")
	d.run(1, "fabtrun", "report", "run.json", "--strict")
}

func TestBaselines(t *testing.T) {
	d := newDesk(t)
	base, _ := d.suite(0, "--only", "put/default", "--format", "json", "--output", "base.json")
	text, _ := d.suite(0, "--only", "put/default", "--baseline", "base.json")
	d.want(text, "Too few samples", "--repeat 4", "PASS: the comparison is undecided")
	d.run(1, "fabtrun", "compare", "base.json", "base.json", "--strict")

	d.write("broken.json", strings.Replace(base, `"result": "ok"`, `"result": "fail"`, 1))
	text, _ = d.run(1, "fabtrun", "compare", "base.json", "broken.json")
	d.want(text, "1 regression: 1 newly failing")
	text, _ = d.run(0, "fabtrun", "compare", "broken.json", "base.json")
	d.want(text, "0 regressions: 1 fixed")

	d.write("cut.json", base[:len(base)/2])
	d.write("foreign.json", `{"name": "a package"}`)
	d.write("perf.json", strings.Replace(base, `"classic"`, `"perf"`, 1))
	d.write("unfinished.json", strings.Replace(base, `"finished"`, `"running"`, 1))
	for name, why := range map[string]string{
		"absent.json": "no such file", "cut.json": "truncated", "foreign.json": "not a fabt result document",
		"perf.json": `of suite "perf"`, "unfinished.json": "incomplete",
	} {
		_, complaint := d.run(2, "fabtrun", "compare", name, "base.json")
		d.want(complaint, why)
		_, complaint = d.run(2, "fabtrun", "report", "base.json", "--baseline", name)
		d.want(complaint, why)
		_, complaint = d.suite(2, "--only", "put/default", "--baseline", name)
		d.want(complaint, why)
	}
}

func TestTwoLibrariesInOneCommand(t *testing.T) {
	libraries := filepath.SplitList(os.Getenv("FABT_AB_LIBRARIES"))
	if len(libraries) != 2 {
		t.Skip("FABT_AB_LIBRARIES is not OLD:NEW; make test-report sets it where there is micromamba")
	}
	d := newDesk(t)
	d.suite(0, "--libfabric", libraries[0], "--libfabric", libraries[1], "--only", "put/default", "--repeat", "2", "--output", "ab.json")
	c := d.document("ab.json").Comparison
	if c.Base != libraries[0] || c.Steps[0].Base.Samples != 2 || c.Steps[0].New.Samples != 2 || c.Environment[0].Name != "libfabric" {
		t.Errorf("got %+v", c)
	}
}

func TestAKeyStaysOutOfEveryReport(t *testing.T) {
	const key = "00112233445566778899aabbccddeeff"
	t.Setenv("FI_OPX_UUID", key)
	d := newDesk(t)
	d.write("suite.yaml", failingSuite)
	files := []string{"r.txt", "r.json", "r.xml", "r.md", "r.html", "r.bench"}
	flags := []string{"--suite", "suite.yaml"}
	for _, file := range files {
		flags = append(flags, "--output", file)
	}
	d.suite(1, flags...)
	d.run(1, append([]string{"grep", key}, files...)...)
	text, _ := d.suite(1, "--suite", "suite.yaml", "--baseline", "r.json")
	d.want(text, "The two environments are the same", `FI_OPX_UUID="${FI_OPX_UUID:?}"`)
}
