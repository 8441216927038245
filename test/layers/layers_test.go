// Package layers holds the tree to what docs/architecture.md says of it.
package layers

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const internal = "fabt/internal/"

// mayImport lists, for each folder of internal, the others that it may use.
var mayImport = map[string][]string{
	"control": {"expect", "judge", "report", "result", "work", "text"},
	"engine":  {"fabric", "result", "work", "text"},
	"report":  {"result", "work", "text"},
	"judge":   {"result", "work", "text"},
	"fabric":  {"text"},
	"result":  {"work", "text"},
	"work":    {"text"},
	"text":    {},
}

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
	if len(packages) == 0 {
		t.Fatalf("go list %v names no package", args)
	}
	return packages
}

func folder(path string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, internal), "fabt/"), "/")
	return name
}

func TestImportsPointDown(t *testing.T) {
	for _, p := range list(t, `{{.ImportPath}} {{join .Imports " "}}`, internal+"...") {
		own := folder(p[0])
		allowed, known := mayImport[own]
		if !known {
			t.Errorf("%s is in no folder of the layout", p[0])
		}
		for _, imported := range p[1:] {
			if strings.HasPrefix(imported, "fabt/") && folder(imported) != own && !slices.Contains(allowed, folder(imported)) {
				t.Errorf("%s imports %s", p[0], imported)
			}
			if imported == "C" && own != "fabric" {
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

func TestWhatIsNeverLinked(t *testing.T) {
	for from, banned := range map[string]string{"fabt/fabtrun": internal + "fabric", internal + "fabric": "github.com/urfave/cli/v2"} {
		for _, p := range list(t, "{{.ImportPath}}", "-deps", from) {
			if p[0] == banned {
				t.Errorf("%s depends on %s", from, banned)
			}
		}
	}
}
