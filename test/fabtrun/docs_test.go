package fabtrun

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fabt/test/transfer/rig"
)

const root = "../.."

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// blocks returns the text of a page's code blocks in one language.
func blocks(t *testing.T, page, language string) []string {
	t.Helper()
	var found []string
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readPage(t, filepath.Join(root, page)), -1) {
		found = append(found, m[1])
	}
	if len(found) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return found
}

// ranElsewhere maps the README's commands that need root or a whole build to the
// file that runs them, and what that must say.
var ranElsewhere = map[string][2]string{
	"make run":     {".ci/run", "check run"},
	"make test":    {".ci/run", "check test\n"},
	"make install": {"test/dist/run.sh", "install PREFIX="},
	"sbatch":       {"test/cluster/slurm_test.go", "fabtrun.slurm"},
}

// TestTheREADME runs the commands as they stand, on a short workload.
func TestTheREADME(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	env := append([]string{"PATH=" + bin + ":" + os.Getenv("PATH"), "FABTSUITE_ONLY=*write/64KiB"}, quick...)
commands:
	for line := range strings.Lines(strings.Join(blocks(t, "README.md", "sh"), "")) {
		for prefix, where := range ranElsewhere {
			if strings.HasPrefix(line, prefix) && strings.Contains(readPage(t, filepath.Join(root, where[0])), where[1]) {
				continue commands
			}
		}
		if !strings.HasPrefix(line, "fabtrun") {
			t.Fatalf("nothing runs %q", line)
		}
		if !strings.Contains(line, "--suite perf") {
			line = "FABTSUITE_ONLY=get/default FABTSUITE_BYTES=1k " + line
		}
		cmd := rig.Command(t, env, "sh", "-c", line)
		cmd.Dir = dir
		// Noise may really slow a step, so only the comparison itself must work.
		if out, err := cmd.CombinedOutput(); err != nil && !strings.Contains(string(out), "1 regression") {
			t.Errorf("%s%v\n%s", line, err, out)
		}
	}
}

func TestTheManualsSuiteFileReads(t *testing.T) {
	t.Parallel()
	listed := start(t, "list", "--suite", writeSuite(t, blocks(t, "docs/suites.md", "yaml")[0])).exits(0)
	if !strings.HasSuffix(listed, " 9  modes/wait,reregister/4\n") {
		t.Errorf("it lists:\n%s", listed)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob(root + "/docs/*.md")
	readme := readPage(t, root+"/README.md")
	for _, page := range append(pages, root+"/README.md") {
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(readme, "(docs/"+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, m := range regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`).FindAllStringSubmatch(readPage(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), m[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
