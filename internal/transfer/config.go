// Package transfer owns the engine behind fabtget and fabtput.
//
// A session moves one byte stream from fabtput, the source, to fabtget, the
// sink. One side is the exposer: it advertises buffers in vector messages. The
// other is the initiator: it writes or reads them, and answers with progress
// messages. The operation decides who is which; classic, sized and latency
// workloads differ only in the buffers' layout and in how a write is confirmed.
//
// Workers, each locked to a thread and owning a domain, step the sessions. The
// process's own goroutine never calls the provider, so it can outlive a hang.
package transfer

import (
	"os"
	"time"

	"fabt/internal/outcome"
	"fabt/internal/wire"
)

// Defaults and limits.
const (
	MaxSessions         = 1024
	DefaultStallTimeout = 10 * time.Second
	DefaultJoinTimeout  = 10 * time.Minute
	DefaultMaxMemory    = 4 << 30
	// CancelLimit is how long a process that expects a signal waits for it.
	CancelLimit = time.Minute
)

// Config is what both programs take.
type Config struct {
	Provider, Iface string
	// Sessions is the total across all clients.
	Sessions int
	// CPUs, if any, gets one pinned worker each.
	CPUs []int

	ExpectCancel, Reregister, Wait bool
	// Soak replaces the fixed sessions with ones that come and go.
	Soak bool

	JoinTimeout, StallTimeout time.Duration

	// Signals delivers the signals that end the process.
	Signals <-chan os.Signal
	// Notify gets each event but the outcome. An error ends the process.
	Notify func(outcome.Event) error
}

// Server is the configuration of fabtget.
type Server struct {
	Config
	// MaxMemory bounds the payload buffers of all live sessions together.
	MaxMemory int64
}

// Client is the configuration of fabtput.
type Client struct {
	Config
	Address []byte
	// Open is how many of the sessions this process opens.
	Open int
	// Workload may leave Bytes, Duration and Depth zero, for their defaults.
	Workload wire.Workload
}

const (
	classicDepth = 256
	// A default window is as large as keeps both sides busy, and as small as
	// stays in the processors' caches.
	defaultWindow   = 2 << 20
	defaultMaxDepth = 2048
	// Above this size, the default is a single buffer.
	doubleBufferLimit = 256 << 20
	latencySize       = 8
)

// classicWorkload is what a C client gets. It overflows at 64 waiting vectors,
// so the window is half of that.
var classicWorkload = wire.Workload{Bytes: wire.ClassicBytes, Depth: wire.Tags / 2 * wire.ClassicVector / len(classicSizes)}

// suitsC reports whether a C server's fixed exchange is what was asked for.
func suitsC(asked wire.Workload) bool {
	asked.Seed, asked.Contiguous = 0, false
	return asked == wire.Workload{} || asked == wire.Workload{Bytes: wire.ClassicBytes}
}

// withDefaults completes a workload.
func withDefaults(w wire.Workload, expectCancel bool) wire.Workload {
	if w.Latency {
		w.Contiguous, w.Depth = true, 1
		if w.Size == 0 {
			w.Size = latencySize
		}
	}
	switch {
	case w.Bytes > 0 || w.Duration > 0:
	case expectCancel:
		w.Duration = CancelLimit
	case w.Size > 0:
		w.Duration = time.Second
	default:
		w.Bytes = wire.ClassicBytes
	}
	if w.Depth == 0 {
		w.Depth = defaultDepth(w.Size)
	}
	if w.Size > 0 && w.Bytes > 0 {
		w.Depth = int(min(int64(w.Depth), (w.Bytes-1)/int64(w.Size)+1))
	}
	return w
}

func defaultDepth(size int) int {
	switch {
	case size == 0:
		return classicDepth
	case size > doubleBufferLimit:
		return 1
	case size > defaultWindow:
		return 2
	}
	return min(max(defaultWindow/size, 4), defaultMaxDepth)
}
