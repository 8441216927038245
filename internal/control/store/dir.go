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

	"fabt/internal/control/rendezvous"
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
