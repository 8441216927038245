package rendezvous

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A mail directory holds:
//
//	N/                        hub number N; the highest is the live one
//	N/in/PEER.SERIAL.SIZE     a message to the hub
//	N/PEER/PEER.SERIAL.SIZE   a message to a link
//
// Network file systems cache failed lookups and file sizes, but list a directory
// afresh. So a name is used once, its file is complete before it appears, and a
// reader opens only names that it has seen listed.
const hubInbox = "in"

// messageFile is the name of one message file.
type messageFile struct {
	peer   string
	serial uint64
	size   int
}

func (l messageFile) String() string { return fmt.Sprintf("%s.%d.%d", l.peer, l.serial, l.size) }

func parseMessageFile(name string) (messageFile, bool) {
	parts := strings.Split(name, ".")
	if len(parts) != 3 || len(parts[0]) != peerLength {
		return messageFile{}, false
	}
	serial, err1 := strconv.ParseUint(parts[1], 10, 64)
	size, err2 := strconv.ParseUint(parts[2], 10, 31)
	l := messageFile{parts[0], serial, int(size)}
	return l, err1 == nil && err2 == nil && size <= MaxMessage && l.String() == name
}

// sender writes the messages that pass one way between a hub and one link.
type sender struct {
	dir  string
	last messageFile
}

// post publishes a message and withdraws the one before, which a dead reader would leave.
func (s *sender) post(peer string, serial uint64, data []byte) error {
	l := messageFile{peer, serial, len(data)}
	draft := filepath.Join(s.dir, "."+l.String())
	err := os.WriteFile(draft, data, 0o600)
	if err == nil {
		err = os.Rename(draft, filepath.Join(s.dir, l.String()))
	}
	if err != nil {
		_ = os.Remove(draft)
		return err
	}
	if s.last.serial != 0 {
		_ = os.Remove(filepath.Join(s.dir, s.last.String())) // usually read and gone
	}
	s.last = l
	return nil
}

// collect delivers and removes the messages in dir that are newer than seen says.
// One that cannot be read yet stays for the next call.
func collect(dir string, seen map[string]uint64, deliver func(peer string, data []byte)) error {
	names, err := listNames(dir)
	for _, name := range names {
		l, ok := parseMessageFile(name)
		if !ok {
			continue
		}
		path := filepath.Join(dir, name)
		if l.serial > seen[l.peer] {
			data, err := readExactly(path, l.size)
			if err != nil {
				continue
			}
			seen[l.peer] = l.serial
			deliver(l.peer, data)
		}
		_ = os.Remove(path) // the writer may have been quicker
	}
	return err
}

func readExactly(path string, size int) ([]byte, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = io.ReadFull(f, data)
	return data, errors.Join(err, f.Close())
}

// listNames returns the names in dir, and looks none of them up.
func listNames(dir string) ([]string, error) {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	names, err := f.Readdirnames(0)
	return names, errors.Join(err, f.Close())
}

// hubNumbers returns the hubs that have been claimed in a mail directory, in no order.
func hubNumbers(dir string) ([]int, error) {
	names, err := listNames(dir)
	var numbers []int
	for _, name := range names {
		if n, err := strconv.Atoi(name); err == nil && n > 0 && strconv.Itoa(n) == name {
			numbers = append(numbers, n)
		}
	}
	return numbers, err
}

// lookupPatience outlasts the time for which NFS believes a failed lookup by default.
const lookupPatience = 70 * time.Second

// openMail makes the mail directory, and checks that it and the run directory
// above it are ours alone: whoever can write there can direct the agents.
func openMail(dir string) error {
	for _, d := range []string{filepath.Dir(dir), dir} {
		info, err := MakeDir(d)
		if err != nil {
			return err
		}
		if owner := info.Sys().(*syscall.Stat_t).Uid; int(owner) != os.Geteuid() {
			return fmt.Errorf("%s belongs to another user (uid %d): use a directory of your own", d, owner)
		}
		if info.Mode().Perm()&0o022 != 0 {
			return fmt.Errorf("others can write to %s: run chmod go-w on it, or name a new directory", d)
		}
	}
	return nil
}

// MakeDir is os.MkdirAll for a private directory that another node may be making too,
// while this one still believes that it is missing.
func MakeDir(dir string) (fs.FileInfo, error) {
	for deadline := time.Now().Add(lookupPatience); ; time.Sleep(50 * time.Millisecond) {
		err := os.MkdirAll(dir, 0o700)
		if err == nil {
			return os.Stat(dir)
		}
		var failed *fs.PathError
		if !errors.Is(err, fs.ErrExist) || !errors.As(err, &failed) || time.Now().After(deadline) {
			return nil, err
		}
		if info, lerr := os.Lstat(failed.Path); lerr == nil && !info.IsDir() {
			return nil, err // a dangling link, which waiting will not mend
		}
		_, _ = listNames(filepath.Dir(failed.Path)) // makes NFS check its cache
	}
}
