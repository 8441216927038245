package text

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadFile returns all that NewReader gives of a file or a pipe.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(NewReader(file, limit))
}

// NewReader reads UTF-8, or the UTF-16 that a byte order mark announces, as UTF-8
// without the mark. It fails if the file has more than limit bytes, or more than
// ulimit -v leaves room for.
func NewReader(file *os.File, limit int64) io.Reader {
	r := &limitedFile{file: file, limit: limit}
	if room := roomToRead(); room < limit {
		r.limit, r.remedy = room, ", which is all that the address-space limit leaves room for; raise ulimit -v"
	}
	if info, err := file.Stat(); err == nil {
		r.size = info.Size()
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// roomToRead is the largest file that fits under ulimit -v. Go cannot survive a failed allocation.
func roomToRead() int64 {
	// A buffer that doubles takes up to four times the text, and what is made of it the rest.
	const copies, least = 6, 1 << 20
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur > math.MaxInt64 {
		return math.MaxInt64
	}
	var pages int64
	statm, _ := os.ReadFile("/proc/self/statm") // without it, nothing counts as used
	_, _ = fmt.Sscan(string(statm), &pages)
	free := int64(limit.Cur) - pages*int64(os.Getpagesize())
	return max(free/copies/least, 1) * least
}

// limitedFile refuses a regular file at once by its size, and a pipe by what it has given.
type limitedFile struct {
	file              *os.File
	limit, size, read int64
	remedy            string
}

func (f *limitedFile) Read(p []byte) (int, error) {
	n, err := f.file.Read(p)
	f.read += int64(n)
	if max(f.size, f.read) > f.limit {
		return 0, &fs.PathError{Op: "read", Path: f.file.Name(), Err: fmt.Errorf("the file is larger than the limit of %s%s", FormatSize(f.limit), f.remedy)}
	}
	return n, err
}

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
