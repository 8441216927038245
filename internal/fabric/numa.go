package fabric

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"fabt/internal/text"
)

// Near gives the NUMA node of the offer's adapter, and that node's processors. It gives
// none for a device that has no node, or that is as near to one as to any other.
func (i *Info) Near() (node int, cpus []int) {
	read := func(path ...string) string {
		data, _ := os.ReadFile(filepath.Join(path...)) // what is missing is unknown
		return strings.TrimSpace(string(data))
	}
	if online := read(sysClass, "../devices/system/node/online"); i.Device == "" || len(text.CPUList(online)) < 2 {
		return 0, nil
	}
	devices := []string{"net/" + i.Device, "cxi/" + i.Device}
	for _, name := range deviceNames(i.Device) {
		devices = append(devices, "infiniband/"+name)
	}
	for _, device := range devices {
		node, err := strconv.Atoi(read(sysClass, device, "device/numa_node"))
		if err == nil && node >= 0 {
			return node, text.CPUList(read(sysClass, "../devices/system/node", "node"+strconv.Itoa(node), "cpulist"))
		}
	}
	return 0, nil
}
