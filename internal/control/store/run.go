package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/control/machine"
	"fabt/internal/control/store/journal"
)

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
