// Package layers holds the tree to what docs/architecture.md says of it.
package layers

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// `make test` runs these folders without the race detector, which checks only goroutines and unsafe pointers.
func TestSerialPackagesNeedNoRaceDetector(t *testing.T) {
	serial := regexp.MustCompile(`(?m)^SERIAL := (.+)$`).FindSubmatch(read(t, "../../Makefile"))
	if serial == nil {
		t.Fatal("the Makefile sets no SERIAL")
	}
	args := []string{"-deps", "-test"}
	for name := range strings.FieldsSeq(string(serial[1])) {
		args = append(args, "fabt/"+name+"/...")
	}
	racy := regexp.MustCompile(`(?m)^\s*go \S+\(|\.Go\(|AfterFunc\(|"unsafe"`)
	for _, p := range list(t, "{{.ImportPath}}", args...) {
		dir, own := strings.CutPrefix(p[0], "fabt/")
		if !own {
			continue
		}
		paths, _ := filepath.Glob(filepath.Join("../..", dir, "*.go")) // the pattern is well formed
		for _, path := range paths {
			if found := racy.Find(read(t, path)); found != nil {
				t.Errorf("%s has %q, so its package needs the race detector", path, found)
			}
		}
	}
}
