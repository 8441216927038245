package text

import (
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"syscall"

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
