package lifecycle

import (
	"os"
	"strconv"
	"strings"
)

// MemoryFigure reads a size from /proc/self/status, or returns zero. The peak
// that getrusage gives may be the parent's.
func MemoryFigure(name string) int64 {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "\n"+name+":")
	figure, _, _ := strings.Cut(rest, "kB")
	kib, _ := strconv.ParseInt(strings.TrimSpace(figure), 10, 64)
	return kib << 10
}
