// Package store owns a run directory: which runs it holds, who may write to it,
// and whether that writer lives.
//
//	epoch-0001/            claimed with mkdir by one coordinator
//	    journal.jsonl      its segment of a run's journal
//	    logs/
//	    alive-TIME-BYTES   renamed a few times a second; exited-TIME-BYTES at the end
//	    request-ID-WHAT    left by pause, resume and cancel
//	mail/                  the rendezvous
//	secret                 generated for --listen
//
// It must hold on NFS and Lustre, so it takes no locks, learns of changes from
// names in listings, which are fresh where lookups and sizes are cached, and
// compares no two clocks.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/control/machine"
	"fabt/internal/control/rendezvous"
	"fabt/internal/control/store/journal"
)

const (
	epochPrefix = "epoch-"
	journalName = "journal.jsonl"
	// cacheLife is how long another node's writes may take to show.
	cacheLife = 5 * time.Second
	poll      = 20 * time.Millisecond
)

// ErrNoRun means that a directory holds no run, or not the one asked for.
var ErrNoRun = errors.New("holds no run")

// Dir is a run directory, as it was when it was opened.
type Dir struct {
	Path   string
	epochs []int
	// upTo, if set, is the last epoch that Load looks at.
	upTo int
}

// Open lists an existing directory. One of its epoch folders stands for the
// directory as it was then, which is the way to an earlier run.
func Open(path string) (*Dir, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	upTo, isEpoch := epochNumber(filepath.Base(path))
	if _, err := os.Stat(filepath.Join(path, journalName)); isEpoch && err == nil {
		d, err := Open(filepath.Dir(path))
		if err == nil {
			d.upTo = upTo
		}
		return d, err
	}
	names, err := list(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the run directory: %w", err)
	}
	d := &Dir{Path: path}
	for _, name := range names {
		if epoch, ok := epochNumber(name); ok {
			d.epochs = append(d.epochs, epoch)
		}
	}
	slices.Sort(d.epochs)
	return d, nil
}

// Create opens a directory for a coordinator, making it if need be. It is made
// private unless it holds other things, and what we put in it always is.
func Create(path string) (*Dir, error) {
	if _, err := rendezvous.MakeDir(path); err != nil {
		return nil, fmt.Errorf("cannot make the run directory: %w", err)
	}
	d, err := Open(path)
	if err != nil {
		return nil, err
	}
	names, err := list(d.Path)
	foreign := func(name string) bool {
		_, isEpoch := epochNumber(name)
		return !isEpoch && name != filepath.Base(d.Mail()) && name != filepath.Base(d.Secret())
	}
	if info, statErr := os.Stat(d.Path); err == nil && statErr == nil && ours(info) &&
		info.Mode()&fs.ModeSticky == 0 && !slices.ContainsFunc(names, foreign) {
		err = os.Chmod(d.Path, 0o700)
	}
	return d, err
}

func ours(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

func list(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	return folder.Readdirnames(0)
}

func epochNumber(name string) (int, bool) {
	epoch, err := strconv.Atoi(strings.TrimPrefix(name, epochPrefix))
	return epoch, err == nil && epoch > 0 && name == epochName(epoch)
}

func epochName(epoch int) string { return fmt.Sprintf("%s%04d", epochPrefix, epoch) }

func (d *Dir) folder(epoch int) string { return filepath.Join(d.Path, epochName(epoch)) }

func (d *Dir) segment(epoch int) string { return filepath.Join(d.folder(epoch), journalName) }

// Mail is the folder of the directory rendezvous.
func (d *Dir) Mail() string { return filepath.Join(d.Path, "mail") }

// Secret is the file for a generated secret.
func (d *Dir) Secret() string { return filepath.Join(d.Path, "secret") }

// Run is one run of a directory, as far as it has been recorded.
type Run struct {
	*machine.State
	dir *Dir
	// chain lists the run's epochs, and end is where the last one's records end.
	chain []int
	end   journal.Position
}

// Load reads the latest run with the given id, or with none, the latest of all.
func (d *Dir) Load(id string) (*Run, error) {
	for _, epoch := range slices.Backward(d.epochs) {
		names, err := list(d.folder(epoch))
		if err != nil {
			return nil, err
		}
		marked := findBeacon(names).bytes
		if !slices.Contains(names, journalName) && marked == 0 || d.upTo > 0 && epoch > d.upTo {
			continue // without a journal, its coordinator has not begun or never did
		}
		d.awaitBytes(epoch, marked)
		header, err := journal.ReadHeader(d.segment(epoch))
		if err != nil {
			return nil, err
		}
		if id != "" && header.RunID != id {
			continue
		}
		r := &Run{State: &machine.State{}, dir: d}
		err = r.replay(journal.Position{Epoch: epoch})
		if err == nil && r.end.Bytes < marked {
			err = fmt.Errorf("the journal %s is cut short: it has %d bytes, and its coordinator wrote %d; "+
				"if the file system only lags, try again", d.segment(epoch), r.end.Bytes, marked)
		}
		return r, err
	}
	if id != "" {
		return nil, fmt.Errorf("%s %w with the id %q", d.Path, ErrNoRun, id)
	}
	return nil, fmt.Errorf("%s %w", d.Path, ErrNoRun)
}

// replay applies the segments that lead up to a position.
func (r *Run) replay(to journal.Position) error {
	path := r.dir.segment(to.Epoch)
	header, err := journal.ReadHeader(path)
	if err != nil {
		return err
	}
	after := header.After
	if after.Epoch >= to.Epoch {
		return fmt.Errorf("the journal %s is damaged at line 1: it follows epoch %d", path, after.Epoch)
	}
	if after.Epoch > 0 {
		if err := r.replay(after); err != nil {
			return err
		}
	}
	r.dir.awaitBytes(to.Epoch, to.Bytes)
	bytes, err := journal.Replay(path, to.Bytes, r.State)
	r.chain, r.end = append(r.chain, to.Epoch), journal.Position{Epoch: to.Epoch, Bytes: bytes}
	return err
}

// awaitBytes gives a cached file size time to catch up with what is known to be there.
func (d *Dir) awaitBytes(epoch int, bytes int64) {
	dropDelegation(d.segment(epoch))
	for end := time.Now().Add(cacheLife); time.Now().Before(end); time.Sleep(poll) {
		if info, err := os.Stat(d.segment(epoch)); bytes == 0 || err == nil && info.Size() >= bytes {
			return
		}
	}
}

// dropDelegation makes NFS ask the server for a file's size. While an NFS 4 client holds a
// read delegation it never asks, and its own writes through another mount recall none.
// Opening the file for writing returns the delegation.
func dropDelegation(path string) {
	var system unix.Statfs_t
	if unix.Statfs(path, &system) != nil || system.Type != unix.NFS_SUPER_MAGIC {
		return
	}
	if file, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		_ = file.Close()
	}
}

// Logs lists the log files of a step, oldest first.
func (r *Run) Logs(step int) ([]string, error) {
	var paths []string
	for _, epoch := range r.chain {
		folder := filepath.Join(r.dir.folder(epoch), logsName)
		entries, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), machine.LogPrefix(step)) {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return machine.LogAttempt(a) - machine.LogAttempt(b) })
	return paths, nil
}
