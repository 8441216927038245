package wire

import (
	"errors"
	"fmt"
	"time"
)

// Bounds of a workload.
const (
	// ClassicBytes is the length of the stream that a C peer always moves.
	ClassicBytes = 7_600_000
	MaxSize      = 1 << 30
	MaxDepth     = 4096
	// MaxSessions is the most that one fabtget serves.
	MaxSessions = 1024
)

// Workload is what a client asks for. Every session of it runs the same.
type Workload struct {
	// Bytes is the stream's length. It is zero when Duration ends the stream.
	Bytes    int64
	Duration time.Duration
	// Size is the bytes in an operation. Zero selects the classic buffers.
	Size int
	// Depth is the window: that many operations, or cycles of classic buffers.
	Depth int
	// Seed varies the payload from run to run.
	Seed uint64

	Read, Unverified, Latency, Contiguous bool
}

// Validate refuses a workload that cannot run.
func (w Workload) Validate() error {
	switch {
	case w.Bytes < 0 || w.Duration < 0 || (w.Bytes == 0) == (w.Duration == 0):
		return errors.New("a workload needs either a byte count or a duration")
	case w.Size < 0 || w.Size > MaxSize:
		return fmt.Errorf("size %d is not between 1 B and 1 GiB", w.Size)
	case w.Depth < 1 || w.Depth > MaxDepth:
		return fmt.Errorf("depth %d is not between 1 and %d", w.Depth, MaxDepth)
	case w.Latency && (w.Size == 0 || w.Depth != 1 || !w.Contiguous):
		return errors.New("latency needs one sized, contiguous operation at a time")
	}
	return nil
}
