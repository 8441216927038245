// Package layers holds the tree to what docs/architecture.md says of it.
package layers

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const internal = "fabt/internal/"

// list gives the fields of a line for each package.
func list(t *testing.T, format string, args ...string) [][]string {
	t.Helper()
	out, err := exec.Command("go", append([]string{"list", "-f", format}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	var packages [][]string
	for line := range strings.Lines(string(out)) {
		packages = append(packages, strings.Fields(line))
	}
	return packages
}

func TestImportsPointDown(t *testing.T) {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]int{}
	for _, m := range regexp.MustCompile("(?m)^\\| (\\d+) \\| `([a-z/]+)` \\|").FindAllStringSubmatch(string(page), -1) {
		rows[internal+m[2]], _ = strconv.Atoi(m[1])
	}
	packages := list(t, `{{.ImportPath}} {{join .Imports " "}}`, internal+"...")
	if len(packages) != len(rows) {
		t.Errorf("there are %d packages, and the table has %d", len(packages), len(rows))
	}
	for _, p := range packages {
		if rows[p[0]] == 0 {
			t.Errorf("%s is not in the table", p[0])
		}
		for _, imported := range p[1:] {
			if strings.HasPrefix(imported, "fabt/") && rows[imported] <= rows[p[0]] {
				t.Errorf("%s (row %d) imports %s (row %d)", p[0], rows[p[0]], imported, rows[imported])
			}
			if imported == "C" && p[0] != internal+"fabric" {
				t.Errorf("%s uses cgo", p[0])
			}
		}
	}
}

func TestEachPackageSaysWhatItOwns(t *testing.T) {
	for _, p := range list(t, "{{.ImportPath}} {{.Doc}}", internal+"...") {
		if len(p) < 4 || p[3] != "owns" {
			t.Errorf("the comment of %s reads %q", p[0], strings.Join(p[1:], " "))
		}
	}
}

func TestFabtrunLinksNoLibfabric(t *testing.T) {
	for _, p := range list(t, "{{.ImportPath}}", "-deps", "fabt/fabtrun") {
		if p[0] == internal+"fabric" {
			t.Error("fabtrun depends on package fabric")
		}
	}
}
