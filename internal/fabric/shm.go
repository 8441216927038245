package fabric

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// adopted holds, as keys, the files in /dev/shm that this process made under another's id.
var adopted sync.Map

// adopt has RemoveSharedMemory take the file that goes with a name.
func adopt(name []byte) {
	if region, ok := bytes.CutPrefix(bytes.TrimRight(name, "\x00"), []byte("fi_shm://")); ok {
		adopted.Store(filepath.Join("/dev/shm", filepath.Base(string(region))), true)
	}
}

// RemoveSharedMemory unlinks what the shm provider made for this process. Call
// it before an exit that leaves endpoints open.
func RemoveSharedMemory() {
	for path := range adopted.Range {
		_ = os.Remove(path.(string)) // a closed endpoint has removed its own
	}
	RemoveSharedMemoryOf(os.Getpid())
}

// RemoveSharedMemoryOf unlinks what the shm provider named for a process.
func RemoveSharedMemoryOf(pid int) {
	names, _ := filepath.Glob(fmt.Sprintf("/dev/shm/%d[:_]*", pid)) // the pattern is well formed
	for _, name := range names {
		_ = os.Remove(name) // the provider may be removing it too
	}
}
