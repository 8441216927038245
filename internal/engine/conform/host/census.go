package host

import (
	"os"
	"strings"
)

// Held is what a process holds that a provider may take for each peer.
type Held struct{ Descriptors, Mappings int }

// Census sets Held.
type Census struct{}

func (Census) serve(_ *Host, reply *Reply) error {
	descriptors, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return err
	}
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return err
	}
	reply.Held = Held{len(descriptors), sharedMappings(string(maps))}
	return nil
}

// sharedMappings leaves out private and anonymous memory, which heaps and threads take as they please.
func sharedMappings(maps string) (count int) {
	for line := range strings.Lines(maps) {
		fields := strings.Fields(line)
		if len(fields) > 1 && strings.HasSuffix(fields[1], "s") && !strings.Contains(line, "/dev/zero") {
			count++
		}
	}
	return count
}
