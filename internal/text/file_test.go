package text

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writing(content string, failure error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return errors.Join(err, failure)
	}
}

func wantFile(t *testing.T, path, content string, mode fs.FileMode) {
	t.Helper()
	got, err := os.ReadFile(path)
	check(t, err)
	info, err := os.Lstat(path)
	check(t, err)
	if string(got) != content || info.Mode() != mode {
		t.Errorf("%s holds %q with mode %v, want %q with %v", path, got, info.Mode(), content, mode)
	}
}

func TestReadFileDecodesFilesAndPipes(t *testing.T) {
	t.Chdir(t.TempDir())
	const tooLarge = ": the file is larger than the limit of 6B"
	for content, want := range map[string]string{
		"": "", "n": "n", "n\xff": "n\xff", "\ufeffné": "né", "\xff\xfen\x00\xe9\x00": "né", "\xfe\xff\x00n\x00\xe9": "né", "1234567": tooLarge,
	} {
		r, w, err := os.Pipe()
		check(t, err)
		check(t, errors.Join(writing(content, nil)(w), w.Close(), os.WriteFile("file", []byte(content), 0o600)))
		for _, path := range []string{"file", fmt.Sprint("/dev/fd/", r.Fd())} {
			data, err := ReadFile(path, 6)
			got := string(data)
			if err != nil {
				got = strings.TrimPrefix(err.Error(), "read "+path)
			}
			if got != want {
				t.Errorf("%q from %s gave %q, want %q", content, path, got, want)
			}
		}
		check(t, r.Close())
	}
}

func TestReplaceFileIsWholeOrNothing(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	t.Chdir(t.TempDir())
	check(t, ReplaceFile("out", 0o666, writing("first", nil)))
	wantFile(t, "out", "first", 0o640)
	check(t, os.Chmod("out", 0o604))
	check(t, ReplaceFile("out", 0o666, writing("second", nil)))
	full := &fs.PathError{Op: "write", Path: ".out123", Err: syscall.ENOSPC}
	if err := ReplaceFile("out", 0o666, writing("thi", full)); fmt.Sprint(err) != "cannot write out: no space left on device" {
		t.Errorf("got %v", err)
	}
	wantFile(t, "out", "second", 0o604)
	if names, _ := filepath.Glob("*"); len(names) != 1 {
		t.Errorf("the directory holds %q", names)
	}
	if err := ReplaceFile("no/out", 0o666, writing("", nil)); fmt.Sprint(err) != "cannot write no/out: no such file or directory" {
		t.Errorf("got %v", err)
	}
}

func TestLinksAreFollowedExceptForSecrets(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, errors.Join(os.Mkdir("dir", 0o700), os.Symlink("../out", "dir/link"), os.Symlink("loop", "loop")))
	for _, content := range []string{"new", "replaced"} {
		check(t, ReplaceFile("dir/link", 0o600, writing(content, nil)))
		wantFile(t, "out", content, 0o600)
	}
	if err := ReplaceFile("loop", 0o600, writing("", nil)); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("got %v", err)
	}
	check(t, ReplaceSecretFile("dir/link", "hush"))
	wantFile(t, "dir/link", "hush", 0o600)
	wantFile(t, "out", "replaced", 0o600)
}

func TestReplaceFileWritesToPipesAndDescriptors(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, errors.Join(syscall.Mkfifo("pipe", 0o600), os.WriteFile("log", []byte("old "), 0o600)))
	pipe, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	check(t, err)
	check(t, ReplaceFile("pipe", 0o600, writing("piped", nil)))
	if got, _ := io.ReadAll(pipe); string(got) != "piped" {
		t.Errorf("the pipe gave %q", got)
	}
	log, err := os.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0)
	check(t, err)
	check(t, ReplaceFile(fmt.Sprint("/dev/fd/", log.Fd()), 0o600, writing("new", nil)))
	wantFile(t, "log", "old new", 0o600)
	check(t, errors.Join(pipe.Close(), log.Close()))
}

func TestAFileMustFitTheAddressSpace(t *testing.T) {
	const gib = 1 << 30
	path := filepath.Join(t.TempDir(), "large")
	check(t, errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 4*gib)))
	var before syscall.Rlimit
	var pages uint64
	statm, err := os.ReadFile("/proc/self/statm")
	check(t, errors.Join(err, syscall.Getrlimit(syscall.RLIMIT_AS, &before)))
	_, err = fmt.Sscan(string(statm), &pages)
	check(t, err)
	check(t, syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: min(pages*uint64(os.Getpagesize())+2*gib, before.Max), Max: before.Max}))
	_, err = ReadFile(path, 16*gib)
	check(t, syscall.Setrlimit(syscall.RLIMIT_AS, &before))
	if !strings.Contains(fmt.Sprint(err), "raise ulimit -v") {
		t.Errorf("got %v", err)
	}
}
