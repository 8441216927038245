package fabric

import (
	"fmt"
	"os"
	"path/filepath"
)

// RDMADevices lists the node's RDMA hardware, whatever libfabric makes of it.
func RDMADevices() []string {
	var names []string
	for _, class := range []string{"infiniband", "cxi"} {
		entries, _ := os.ReadDir(filepath.Join(sysClass, class)) // absent without such hardware
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	return names
}

// RemoveSharedMemory unlinks what the shm provider made for this process. Call
// it before an exit that leaves endpoints open.
func RemoveSharedMemory() {
	removeAdopted()
	RemoveSharedMemoryOf(os.Getpid())
}

// RemoveSharedMemoryOf unlinks what the shm provider named for a process.
func RemoveSharedMemoryOf(pid int) {
	names, _ := filepath.Glob(fmt.Sprintf("/dev/shm/%d[:_]*", pid)) // the pattern is well formed
	for _, name := range names {
		_ = os.Remove(name) // the provider may be removing it too
	}
}
