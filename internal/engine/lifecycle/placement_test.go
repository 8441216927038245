package lifecycle

import (
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"fabt/internal/result"
)

// The adapter's list of processors is made up. The binding is real.
func TestWorkersAreBoundUnlessTheCallerChose(t *testing.T) {
	runtime.LockOSThread() // for good, so that the thread ends with the test
	widest := widestAffinity()
	if widest.Count() < 2 || unix.SchedSetaffinity(0, &widest) != nil {
		t.Skip("the test needs two processors")
	}
	var cpus []int
	for cpu := 0; len(cpus) < 2; cpu++ {
		if widest.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	first, second := cpus[:1], cpus[1:]
	if p := Place(nil, 0, []int{1 << 20}); p.by != "" || p.cpus != widest {
		t.Errorf("with the adapter outside the job's share, bound by %q", p.by)
	}
	if p := Place(first, 0, second); p.by != result.ByCaller || p.cpus != only(&widest, first) {
		t.Errorf("with -p, bound by %q", p.by)
	}
	p := Place(nil, CurrentNode(), second)
	var now unix.CPUSet
	if err := p.Bind(); err != nil || unix.SchedGetaffinity(0, &now) != nil || p.by != result.ByAdapter || now != only(&widest, second) {
		t.Fatalf("bound by %q to %d processors: %v", p.by, now.Count(), err)
	}
	var policy int32
	_, _, errno := unix.Syscall6(unix.SYS_GET_MEMPOLICY, uintptr(unsafe.Pointer(&policy)), 0, 0, 0, 0, 0)
	if errno == 0 && policy == policyDefault {
		t.Error("the thread's memory is not bound")
	}
	if p := Place(nil, 0, first); p.by != result.ByCaller || p.cpus != now {
		t.Errorf("under taskset, bound by %q", p.by)
	}
}
