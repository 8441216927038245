package store

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/procfs"

	"fabt/internal/control/machine"
	"fabt/internal/control/store/journal"
	"fabt/internal/result"
)

const (
	beatEvery = 100 * time.Millisecond
	// deadAfter is how long a beacon must stand still. Misjudging is safe: a
	// coordinator that finds itself replaced stops, and its late records are ignored.
	deadAfter = 3 * time.Second
)

// beacon is a coordinator's sign of life, spelled in a file's name.
type beacon struct {
	state result.Liveness
	at    machine.Millis
	// bytes is the length of its journal segment.
	bytes int64
}

func (b beacon) name() string { return fmt.Sprintf("%s-%d-%d", b.state, b.at, b.bytes) }

// findBeacon takes the newest, as a listing may catch a rename half done.
func findBeacon(names []string) beacon {
	var newest beacon
	for _, name := range names {
		state, rest, _ := strings.Cut(name, "-")
		b := beacon{state: result.Liveness(state)}
		if _, err := fmt.Sscanf(rest, "%d-%d", &b.at, &b.bytes); err == nil &&
			(b.state == result.Exited || b.state == result.Alive && newest.state != result.Exited && b.at >= newest.at) {
			newest = b
		}
	}
	return newest
}

var self = sync.OnceValue(func() journal.Owner {
	owner := journal.Owner{PID: os.Getpid(), Started: processStart(os.Getpid())}
	owner.Host, _ = os.Hostname()
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	pids, pidsErr := os.Readlink("/proc/self/ns/pid")
	if bootErr == nil && pidsErr == nil && owner.Started != "" {
		owner.Space = strings.TrimSpace(string(boot)) + " " + pids
	}
	return owner
})

// processStart is when a process of this machine started, or "" if it has ended.
func processStart(pid int) string {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return ""
	}
	stat, err := proc.Stat()
	if err != nil || stat.State == "Z" {
		return ""
	}
	return strconv.FormatUint(stat.Starttime, 10)
}

// watch finds out whether an epoch's coordinator lives, and what its clock last read.
func (d *Dir) watch(epoch int) (result.Liveness, machine.Millis, error) {
	var first beacon
	for start := time.Now(); ; time.Sleep(poll) {
		names, err := list(d.folder(epoch))
		if err != nil {
			return "", 0, err
		}
		now := findBeacon(names)
		if first.state == "" {
			first = now
		}
		switch {
		case now.state == result.Exited || now.state == result.Alive && now != first:
			return now.state, now.at, nil
		case time.Since(start) > deadAfter || slices.Contains(names, journalName) && d.ownerEnded(epoch):
			return result.Dead, first.at, nil
		}
	}
}

// ownerEnded spares the wait where the coordinator ran on this machine.
func (d *Dir) ownerEnded(epoch int) bool {
	header, err := journal.ReadHeader(d.segment(epoch))
	owner := header.Owner
	return err == nil && owner.Space != "" && owner.Space == self().Space && processStart(owner.PID) != owner.Started
}

// Watch finds out whether the directory's latest coordinator lives. It answers
// within a beat, unless that has died on another node. Load after it, not before,
// to have all that a dead coordinator recorded.
func (d *Dir) Watch() (Watched, error) {
	if len(d.epochs) == 0 {
		return Watched{Liveness: result.Exited}, nil
	}
	epoch := d.epochs[len(d.epochs)-1]
	liveness, clock, err := d.watch(epoch)
	return Watched{Liveness: liveness, Clock: clock, epoch: epoch}, err
}

// Watched is how a coordinator stood.
type Watched struct {
	Liveness result.Liveness
	Clock    machine.Millis
	epoch    int
}

// For narrows the answer to one run. A coordinator that has since been followed
// by another run's is not alive.
func (w Watched) For(r *Run) Watched {
	if w.epoch == r.end.Epoch {
		return w
	}
	names, _ := list(r.dir.folder(r.end.Epoch))
	if last := findBeacon(names); last.state == result.Exited {
		return Watched{Liveness: result.Exited, Clock: last.at, epoch: r.end.Epoch}
	}
	return Watched{Liveness: result.Dead, epoch: r.end.Epoch}
}
