package agent

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

// oomKills follows the cgroup's count, since the OOM killer's SIGKILL looks like any other.
var oomKills = newOOMCounter(oomFile())

type oomCounter struct {
	path string

	mu    sync.Mutex
	count string
	// rose is when the count was first seen to have its value.
	rose time.Time
}

func newOOMCounter(path string) *oomCounter {
	c := &oomCounter{path: path}
	c.count = c.read()
	return c
}

// oomFile is the file with the count of our memory cgroup, in either version, or else the node's.
func oomFile() string {
	groups, _ := os.ReadFile("/proc/self/cgroup") // without it, the node's
	for line := range strings.Lines(string(groups)) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(rest, ":")
		name, known := map[string]string{"": "memory.events", "memory": "memory.oom_control"}[controller]
		path := filepath.Join("/sys/fs/cgroup", controller, group, name)
		if _, err := os.Stat(path); known && err == nil {
			return path
		}
	}
	return "/proc/vmstat"
}

var oomLine = regexp.MustCompile(`(?m)^oom_kill \d+$`)

func (c *oomCounter) read() string {
	text, _ := os.ReadFile(c.path) // then no kill is ever seen
	return string(oomLine.Find(text))
}

// roseSince reports whether there was a kill after start. Asking at the end of
// every process keeps an old kill from being laid to a later one.
func (c *oomCounter) roseSince(start time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if count := c.read(); count != "" && count != c.count {
		c.count, c.rose = count, time.Now()
	}
	return c.rose.After(start)
}
