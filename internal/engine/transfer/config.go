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

	"fabt/internal/engine/wire"
	"fabt/internal/result"
)

// Defaults and limits.
const (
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
	Notify func(result.Event) error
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
