package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestGeneratedFiles(t *testing.T) {
	share := t.TempDir()
	if err := generate(share); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"man/man1/fabtrun.1":                     "FABTSUITE_CANCEL_TIMEOUT",
		"bash-completion/completions/fabtrun":    "words='write read send tagged'",
		"man/man1/fabtput.1":                     "SIZE",
		"zsh/site-functions/_fabtrun":            "--launcher[",
		"fish/vendor_completions.d/fabtget.fish": "-l provider",
	} {
		if text, err := os.ReadFile(filepath.Join(share, path)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q (%v)", path, want, err)
		}
	}
	const tab = `source "$1/bash-completion/completions/$2"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); "_$1"; echo "${COMPREPLY[*]}"`
	for typed, want := range map[string]string{
		"fabtrun re": "resume rerun report reproduce", "fabtrun --suite s": "sessions soak service sweep",
		"fabtrun status --w": "--watch", "fabtrun --w": "", "fabtput --op r": "read",
		"fabtrun status --format j": "json", "fabtrun report --format j": "json junit", "fabtrun list --format y": "yaml",
	} {
		got, err := exec.Command("bash", append([]string{"-c", tab, "bash", share}, strings.Fields(typed)...)...).CombinedOutput()
		if strings.TrimSpace(string(got)) != want || err != nil {
			t.Errorf("%q completes to %q (%v), want %q", typed, got, err, want)
		}
	}
}
