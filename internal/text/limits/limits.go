// Package limits owns the remedies for resource limits. Each names the limits
// of the calling process, which its children inherit.
package limits

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"fabt/internal/text"
)

// The remedies that need no figure.
const (
	Descriptors  = "raise the limit on open files (ulimit -n)"
	SystemFiles  = "raise the system's limit on open files (sysctl fs.file-max)"
	SharedMemory = "free or enlarge /dev/shm (a container's --shm-size), or the disk that is written to"
	FileSize     = "raise the limit on file size (ulimit -f), which also bounds shared memory"
	CPUTime      = "raise the limit on processor time (ulimit -t)"
	JobMemory    = "give the job or container more memory, or lower --size, --depth or the sessions"
)

// Soft returns a soft limit, and whether there is one.
func Soft(resource int) (int64, bool) {
	var limit unix.Rlimit
	err := unix.Getrlimit(resource, &limit)
	return int64(limit.Cur), err == nil && limit.Cur <= math.MaxInt64
}

// Memory is the remedy for an allocation that failed.
func Memory() string {
	set := memoryLimits()
	if set == "" {
		return JobMemory + ", and check ulimit -v and ulimit -d"
	}
	return "raise " + set
}

// Threads is the remedy for a thread that could not start. Its stack needs memory too.
func Threads() string {
	processes := "the limit on processes and threads (ulimit -u"
	if most, ok := Soft(unix.RLIMIT_NPROC); ok {
		processes += ", now " + strconv.FormatInt(most, 10)
	}
	processes += ", or the cgroup's pids.max)"
	if set := memoryLimits(); set != "" {
		return "raise " + set + ", or else " + processes
	}
	return "raise " + processes + ", and check ulimit -v and ulimit -d"
}

func memoryLimits() string {
	var set []string
	if size, ok := Soft(unix.RLIMIT_AS); ok {
		set = append(set, fmt.Sprintf("the address-space limit of %s (ulimit -v)", text.FormatSize(size)))
	}
	if size, ok := Soft(unix.RLIMIT_DATA); ok {
		set = append(set, fmt.Sprintf("the data-size limit of %s (ulimit -d)", text.FormatSize(size)))
	}
	return strings.Join(set, " and ")
}
