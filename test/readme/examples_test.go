package readme

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const root = "../.."

// example is a command of the README, with the answer that it must give.
type example struct {
	line string
	// short has the variables that shorten it, without FABTSUITE_.
	short string
	// want are patterns for its output, and then for the file, if it writes one.
	want       []string
	file, says string
	status     int
	// excuse is a pattern for a failure that noise or the provider may really cause.
	excuse string
}

const (
	oneSize      = "ONLY=bandwidth/write/64KiB DURATION=0.02 PROVIDER=tcp IFACE=lo"
	shortClassic = "BYTES=10k CANCEL_AFTER=0.1"
	noisy        = `(?m)^FAIL: 1 regression[.;]`
	allFifteen   = `(?m)^15 tests, 15 succeeded, 0 failed$`
)

// onLoopback run in this order, in one folder.
var onLoopback = []example{
	{line: "fabtrun doctor", want: []string{`provider +tcp.* on lo`, `1 node, 0 problems`}},
	{line: "fabtrun list", want: []string{` 1  get/default\n`, `sweep +Which .*\?`}},
	{line: "fabtrun --suite health", short: "PROVIDER=tcp", want: []string{`3 tests, 3 succeeded`}},
	{
		line:  "fabtrun --suite conformance --provider tcp --libfabric old --libfabric new --dir ab",
		short: "ONLY=completion/inject/msg", want: []string{`2 tests, 2 succeeded`},
	},
	{line: "fabtrun compare ab --strict --output ab.md", want: []string{`0 regressions: 1 unchanged`}, file: "ab.md", says: `^## PASS`},
	{
		line:  "fabtrun --suite service --provider all --expect known --output service.html",
		short: "ONLY=service/requests DURATION=0.05", want: []string{`step .*tcp.* shm`, `service/requests \(p99, us\) +\d`},
		file: "service.html", says: `PASS</span> fabt service`,
	},
}

// inCheckout build fabt, and install what inLab runs.
var inCheckout = []example{
	{line: "make run", short: shortClassic + " IFACE=lo", want: []string{`get parameter set +duration \(s\) +duration/default \(%\) +result`, allFifteen}},
	{line: "make install PREFIX=$HOME/.local"},
}

// inLab need a cluster, whose node n5 is slow, or take too long for every `make test`.
var inLab = []example{
	{line: "sbatch -N3 batch/fabtrun.slurm", short: shortClassic, want: []string{`hosts: +n\d, n\d, n\d\n`, allFifteen}},
	{
		line: "sbatch -N8 batch/fabtrun.slurm --suite sweep --output sweep.html", status: 1,
		want: []string{`suspect: node n5 is slow`}, file: "sweep.html", says: `8 nodes, every pair`,
	},
	{line: "sbatch -N8 batch/fabtrun.slurm --suite load", short: "ONLY=incast DURATION=1", want: []string{`incast +[\d.]+ +7 .* ok`}},
	{
		line:  "fabtrun --suite fuzz --provider tcp --libfabric new",
		short: "DURATION=1 SEED=1 IFACE=lo", want: []string{`campaign +[1-9]\d* +[1-9]\d* `}, excuse: `(?m)^  failed: fuzz/`,
	},
	{
		line:  "fabtrun --suite perf --op write,send --size 8..4MiB --hosts n1,n2",
		short: "ONLY=*/64KiB", want: []string{`size +write .* send `, `64KiB +\d`, `hosts: +n1, n2\n`},
	},
	{line: "fabtrun --suite perf --repeat 10 --output base.json", short: oneSize, want: []string{`write/64KiB .* 10  ok`}, file: "base.json", says: `"verdict": "pass"`},
	{line: "fabtrun --suite perf --repeat 10 --baseline base.json", short: oneSize, want: []string{`bandwidth/write/64KiB .* 10\+10 `}, excuse: noisy},
	{
		line:  "fabtrun --suite perf --provider tcp --libfabric old --libfabric new --repeat 10",
		short: oneSize, want: []string{`bandwidth/write/64KiB .* 10\+10 `}, excuse: noisy,
	},
}

// byCI is the command that runs this test, and so cannot be run by it.
const byCI = "make test"

func (e example) env() []string {
	var env []string
	for setting := range strings.FieldsSeq(e.short) {
		env = append(env, "FABTSUITE_"+setting)
	}
	return env
}

// check judges how the command ended. dir is where it ran.
func (e example) check(t *testing.T, dir string, status int, output string) {
	t.Helper()
	excused := status == 1 && e.excuse != "" && regexp.MustCompile(e.excuse).MatchString(output)
	if status != e.status && !excused {
		t.Fatalf("%s: exit status %d, want %d\n%s", e.line, status, e.status, output)
	}
	for _, want := range e.want {
		if !regexp.MustCompile(want).MatchString(output) {
			t.Errorf("%s: no %s in\n%s", e.line, want, output)
		}
	}
	if e.file != "" && !regexp.MustCompile(e.says).MatchString(read(t, dir, e.file)) {
		t.Errorf("%s: no %s in %s", e.line, e.says, e.file)
	}
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var (
	fenced = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	span   = regexp.MustCompile("`([^`]+)`")
	// A span is a command when it has arguments and is not itself a flag.
	command = regexp.MustCompile(`^[^-\s]\S*\s`)
	// A block that names no language is output, but for a line like these.
	invocation = regexp.MustCompile(`^(\$ |(\S*/)?(fabt(run|get|put)|make|sbatch|srun|qsub)( |$))`)
)

// commandsIn lists those of a page's code blocks, and then those within its text.
func commandsIn(page string) []string {
	var found []string
	for _, block := range fenced.FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[2]) {
			line, _, _ = strings.Cut(line, "#")
			line = strings.TrimSpace(line)
			if line != "" && (block[1] != "" || invocation.MatchString(line)) {
				found = append(found, line)
			}
		}
	}
	for _, code := range span.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		if command.MatchString(code[1]) {
			found = append(found, strings.Join(strings.Fields(code[1]), " "))
		}
	}
	return found
}

func TestEveryCommandHasATest(t *testing.T) {
	tested := []string{byCI}
	for _, e := range slices.Concat(onLoopback, inCheckout, inLab) {
		tested = append(tested, e.line)
	}
	slices.Sort(tested)
	shown := slices.Compact(slices.Sorted(slices.Values(commandsIn(read(t, root, "README.md")))))
	if diff := cmp.Diff(tested, shown); diff != "" {
		t.Errorf("- is tested but not shown, and + is shown but nothing runs it:\n%s", diff)
	}
	if !regexp.MustCompile(`(?m)^\s*check test$`).MatchString(read(t, root, ".ci/run")) {
		t.Errorf(".ci/run does not run %s", byCI)
	}
}

func TestCommandsAreFoundWhereverTheyStand(t *testing.T) {
	page := "```sh\nmake run  # why\n\ncc a.c\n```\n```\nget parameter set\nfabtrun list\n```\n| `fabtrun`, `--expect known` | `qsub\n  job` |"
	if diff := cmp.Diff([]string{"make run", "cc a.c", "fabtrun list", "qsub job"}, commandsIn(page)); diff != "" {
		t.Error(diff)
	}
}

// linkLibraries makes the builds old and new, which are both the one that doctor names.
func linkLibraries(t *testing.T, dir, doctor string) {
	t.Helper()
	loaded := regexp.MustCompile(`loaded from (/.*)`).FindStringSubmatch(doctor)
	if loaded == nil {
		t.Fatalf("doctor names no library:\n%s", doctor)
	}
	for _, name := range []string{"old", "new"} {
		err := os.Mkdir(filepath.Join(dir, name), 0o755)
		if err == nil {
			err = os.Symlink(filepath.Dir(loaded[1]), filepath.Join(dir, name, "lib"))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
