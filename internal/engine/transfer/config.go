// Package transfer owns the engine behind fabtget and fabtput.
//
// A session moves one byte stream from fabtput, the source, to fabtget, the
// sink. One side is the target: it advertises buffers in vector messages. The
// other is the initiator: it writes or reads them, and answers with progress
// messages. The operation decides who is which; classic, sized and latency
// workloads differ only in the buffers' layout and in how a write is confirmed.
// A payload of messages has a sender and a receiver instead, or a ping-pong.
//
// Workers, each locked to a thread and owning a domain, step the sessions. The
// process's own goroutine never calls the provider, so it can outlive a hang.
package transfer

import (
	"os"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
	"fabt/internal/work"
)

// DefaultMaxMemory is the default of Server.MaxMemory.
const DefaultMaxMemory = 4 << 30

// Config is what both programs take.
type Config struct {
	lifecycle.Options
	// Spec may leave fields zero, for their defaults. A server takes only the
	// modes and Soak from it, and each session's workload from the client.
	Spec work.Spec
	// Total counts the sessions of all clients.
	Total int
	// CPUs, if any, gets one pinned worker each.
	CPUs []int

	// Signals delivers the signals that end the process.
	Signals <-chan os.Signal
	// Notify gets each event but the outcome. An error ends the process.
	Notify func(result.Event) error
}

func (c *Config) has(mode work.Modes) bool { return c.Spec.Modes.Has(mode) }

// Server is the configuration of fabtget.
type Server struct {
	Config
	// MaxMemory bounds the payload buffers of all live sessions together.
	MaxMemory int64
	// Together holds every stream until all sessions have connected.
	Together bool
}

// Client is the configuration of fabtput.
type Client struct {
	Config
	Address []byte
	// Barrier, if set, is called once the domains are open. No session starts until it returns.
	Barrier func()
}
