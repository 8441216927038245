package transfer

import (
	"time"

	"fabt/internal/engine/wire"
)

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
