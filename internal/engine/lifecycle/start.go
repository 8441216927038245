package lifecycle

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/fabric"
)

// Start readies the process, once and before it loads a provider: crashes explain
// themselves, and the clock leaves pauses out. A supervised process is also
// continued when its parent dies, since a stopped one cannot act on SIGTERM.
func Start(supervised bool) { startOnce.Do(func() { start(supervised) }) }

var startOnce sync.Once

// earlier is what the process had used when its present command line began.
var earlier struct{ cpu, paused time.Duration }

// keptMemory is the most that a process carries from one command line to the next.
const keptMemory = 128 << 20

// ExpectMore keeps the provider's pools for the next command line. Faulting them in again can take longer than a short test.
func ExpectMore() { fabric.KeepPools(keptMemory) }

// Restart begins the accounts of time and memory anew, for another command line.
func Restart() {
	earlier.cpu, earlier.paused = earlier.cpu+CPUTime(), earlier.paused+Paused()
	if MemoryFigure("VmRSS") > keptMemory {
		fabric.TrimHeap()
	}
	const resetPeak = "5"
	_ = os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0) // else the peak is the whole process's
}

func start(supervised bool) {
	fabric.ReportCrashes()
	started := make(chan struct{})
	go onSideThread(func() {
		if supervised {
			_ = unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGCONT), 0, 0, 0) // the signal is valid
		}
		clock.run(started)
	}, nil)
	<-started
}

// onSideThread runs f on a locked thread other than the first, whose
// parent-death signal is the one that the parent chose.
func onSideThread(f func(), locked chan<- struct{}) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if unix.Gettid() == unix.Getpid() {
		other := make(chan struct{})
		go onSideThread(f, other)
		<-other
		return
	}
	if locked != nil {
		close(locked)
	}
	f()
}

// ExplainPanic tells the reader of a panic not to suspect the provider. Defer it.
func ExplainPanic() {
	if v := recover(); v != nil {
		fmt.Fprintf(os.Stderr, "%s: this panic is a bug in fabt, not in the provider\n", filepath.Base(os.Args[0]))
		panic(v)
	}
}
