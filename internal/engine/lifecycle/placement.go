package lifecycle

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"fabt/internal/result"
	"fabt/internal/text"
)

// The memory policies of set_mempolicy(2).
const (
	policyDefault   = 0
	policyPreferred = 1
	mostNUMANodes   = 1024
)

// Placement is where a process's workers run.
type Placement struct {
	cpus unix.CPUSet
	by   result.Binder
	// node is the NUMA node for their buffers, if by is the adapter.
	node int
}

// Place chooses the adapter's own processors, unless the caller has chosen.
// near lists them, and is empty where the machine has one NUMA node.
func Place(pinned []int, node int, near []int) Placement {
	var p Placement
	_ = unix.SchedGetaffinity(0, &p.cpus) // an empty set binds nothing
	switch {
	case pinned != nil:
		p.cpus, p.by = only(&p.cpus, pinned), result.ByCaller
	case p.cpus != widestAffinity():
		p.by = result.ByCaller
	default:
		if local := only(&p.cpus, near); local.Count() > 0 {
			p = Placement{local, result.ByAdapter, node}
		}
	}
	return p
}

func only(allowed *unix.CPUSet, cpus []int) (set unix.CPUSet) {
	for _, cpu := range cpus {
		if allowed.IsSet(cpu) {
			set.Set(cpu)
		}
	}
	return set
}

// widestAffinity is all that the process's cgroup allows. A job's share of a node is no choice of the caller's.
func widestAffinity() (widest unix.CPUSet) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var own, all unix.CPUSet
	all.Fill()
	if unix.SchedGetaffinity(0, &own) == nil && unix.SchedSetaffinity(0, &all) == nil {
		_ = unix.SchedGetaffinity(0, &widest) // it has just worked
		_ = unix.SchedSetaffinity(0, &own)    // and this was the mask
	}
	return widest
}

// Bind moves the calling thread, and the pages that it will touch, next to the adapter.
func (p *Placement) Bind() error {
	if p.by != result.ByAdapter {
		return nil
	}
	if err := unix.SchedSetaffinity(0, &p.cpus); err != nil {
		return fmt.Errorf("binding to NUMA node %d: %w", p.node, err)
	}
	// A policy from numactl stands. Where the calls are forbidden, first touch gives the same pages.
	var policy int32
	_, _, errno := unix.Syscall6(unix.SYS_GET_MEMPOLICY, uintptr(unsafe.Pointer(&policy)), 0, 0, 0, 0, 0)
	if errno == 0 && policy == policyDefault && p.node < mostNUMANodes {
		var nodes [mostNUMANodes / 64]uint64
		nodes[p.node/64] = 1 << (p.node % 64)
		_, _, _ = unix.Syscall(unix.SYS_SET_MEMPOLICY, policyPreferred, uintptr(unsafe.Pointer(&nodes)), mostNUMANodes+1)
	}
	return nil
}

// CurrentNode is the NUMA node that the calling thread is on.
func CurrentNode() int {
	var node uint32
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, 0, uintptr(unsafe.Pointer(&node)), 0) // cannot fail
	return int(node)
}

// Pin keeps the calling thread on one processor, or binds it if cpu is negative.
func (p *Placement) Pin(cpu int) error {
	if cpu < 0 {
		return p.Bind()
	}
	var set unix.CPUSet
	set.Set(cpu)
	if err := unix.SchedSetaffinity(0, &set); err != nil {
		return fmt.Errorf("pinning to processor %d: %w", cpu, err)
	}
	return nil
}

// Count is how many processors the workers have, or zero if that is unknown.
func (p *Placement) Count() int { return p.cpus.Count() }

// Describe makes the record of workers that ended on those NUMA nodes.
func (p *Placement) Describe(nodes []int) result.Placement {
	var cpus []int
	for cpu := 0; len(cpus) < p.cpus.Count(); cpu++ {
		if p.cpus.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return result.Placement{CPUs: text.FormatCPUs(cpus), NUMANodes: slices.Compact(slices.Sorted(slices.Values(nodes))), By: p.by}
}
