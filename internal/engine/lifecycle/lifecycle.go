// Package lifecycle owns what a transfer, a service and a case have in common:
// choosing the provider, keeping time, watching calls that may hang, and making the outcome.
package lifecycle

import (
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/fabric"
)

// The default timeouts.
const (
	DefaultStallTimeout = 10 * time.Second
	DefaultJoinTimeout  = 10 * time.Minute
)

const (
	// AbortGrace is how long a signalled process waits for its threads.
	AbortGrace = 350 * time.Millisecond
	// ShortestHang keeps a watchdog off calls that are merely slow.
	ShortestHang = 2 * time.Second
)

// Options is what every process takes, whatever its work.
type Options struct {
	Provider, Iface string
	// JoinTimeout bounds the wait for the other side, and StallTimeout the time without progress.
	JoinTimeout, StallTimeout time.Duration
}

// Find loads the provider, and lists the devices with the capabilities, best
// first. peer is the other side's address, if known.
func (o Options) Find(caps uint64, peer []byte) ([]*fabric.Info, error) {
	if err := fabric.Prepare(o.Provider); err != nil {
		return nil, err
	}
	infos, err := fabric.Find(fabric.Query{Provider: o.Provider, Iface: o.Iface, Caps: caps, Peer: peer})
	if err != nil {
		return nil, SetupFailure(err)
	}
	if err := infos[0].SelectAdapter(o.Iface != ""); err != nil {
		return nil, err
	}
	return infos, nil
}

// Watchdog times how long a thread stays in one state. It counts ticks, so the
// time that a process spends suspended is blamed on nobody.
type Watchdog[State comparable] struct {
	last State
	// Stuck is how long the state has lasted.
	Stuck time.Duration
}

// Tick notes the state after one more interval, and returns Stuck. The zero state is idle.
func (w *Watchdog[State]) Tick(state State, interval time.Duration) time.Duration {
	var idle State
	w.Stuck += interval
	if state == idle || state != w.last {
		w.last, w.Stuck = state, 0
	}
	return w.Stuck
}

// CPUTime is the processor time that the process has used.
func CPUTime() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // cannot fail for the process itself
	return time.Duration(usage.Utime.Nano()+usage.Stime.Nano()) - earlier.cpu
}
