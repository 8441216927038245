//go:build slow

package cases

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"fabt/internal/work/catalog"
	"fabt/internal/work/program"
	"fabt/internal/work/program/csource"
)

// Each variant of a routine is printed without the others' statements, so each must build by itself.
func TestTheCOfEveryRoutineBuilds(t *testing.T) {
	for _, c := range catalog.Cases() {
		routine := routineOf(c)
		if routine.Name == "" || c.Setting != "" {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "case.c")
			err := os.WriteFile(path, []byte(csource.Print([]program.Statement{routine}, csource.Report{Provider: "tcp"})), 0o600)
			if err != nil {
				t.Fatal(err)
			}
			const build = `${CC:-cc} -Wall -Werror -S -o "$0.s" "$0" $(pkg-config --cflags libfabric)`
			out, err := exec.CommandContext(t.Context(), "sh", "-c", build, path).CombinedOutput()
			if err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
