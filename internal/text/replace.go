package text

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

// maxLinks is as many symbolic links as Linux follows.
const maxLinks = 40

// ReplaceFile replaces a file whole or not at all. A new file has perm, less the
// umask, and an existing one keeps its mode. A symbolic link is followed, and a
// device, a pipe or an open descriptor is written to.
func ReplaceFile(path string, perm fs.FileMode, write func(io.Writer) error) error {
	target, err := followLinks(path)
	if err != nil {
		return writeError(path, err)
	}
	if info, err := os.Lstat(target); err == nil && !info.Mode().IsRegular() {
		return writeError(path, appendTo(target, write))
	}
	return writeError(path, replace(target, write, renameio.WithPermissions(perm), renameio.WithExistingPermissions()))
}

// ReplaceSecretFile is ReplaceFile for what only the owner may read, so it trusts
// neither the mode of an earlier file nor a link in its place.
func ReplaceSecretFile(path, content string) error {
	write := func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
	return writeError(path, replace(path, write, renameio.WithPermissions(0o600)))
}

// followLinks differs from filepath.EvalSymlinks in that the file need not exist
// yet, and that it stops at /proc/PID/fd, where /dev/stdout leads.
func followLinks(path string) (string, error) {
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		target, _ := os.Readlink(path)
		if target == "" || strings.HasPrefix(dir, "/proc/") {
			return path, nil
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + "/" + target
		}
	}
	return "", syscall.ELOOP
}

func appendTo(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Close())
}

func replace(path string, write func(io.Writer) error, options ...renameio.Option) error {
	file, err := renameio.NewPendingFile(path, append(options, renameio.WithTempDir(filepath.Dir(path)))...)
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// writeError names the user's path in place of the temporary file's.
func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
