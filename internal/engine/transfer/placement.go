package transfer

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

// placement is where a process's workers run.
type placement struct {
	cpus unix.CPUSet
	by   result.Binder
	// node is the NUMA node for their buffers, if by is the adapter.
	node int
}

// place chooses the adapter's own processors, unless the caller has chosen.
// near lists them, and is empty where the machine has one NUMA node.
func place(pinned []int, node int, near []int) placement {
	var p placement
	_ = unix.SchedGetaffinity(0, &p.cpus) // an empty set binds nothing
	switch {
	case pinned != nil:
		p.cpus, p.by = only(&p.cpus, pinned), result.ByCaller
	case p.cpus != widestAffinity():
		p.by = result.ByCaller
	default:
		if local := only(&p.cpus, near); local.Count() > 0 {
			p = placement{local, result.ByAdapter, node}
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

// bind moves the calling thread, and the pages that it will touch, next to the adapter.
func (p *placement) bind() error {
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

// currentNode is the NUMA node that the calling thread is on.
func currentNode() int {
	var node uint32
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, 0, uintptr(unsafe.Pointer(&node)), 0) // cannot fail
	return int(node)
}

// describeWorkers says how busy the workers that have gone were, and where.
func (p *process) describeWorkers(stats *result.Stats) {
	var nodes, cpus []int
	for _, w := range p.workers {
		if w.sessions && w.exited {
			stats.Busy, nodes = max(stats.Busy, w.gauge.share), append(nodes, w.node)
		}
	}
	for cpu := 0; len(cpus) < p.placement.cpus.Count(); cpu++ {
		if p.placement.cpus.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	slices.Sort(nodes)
	stats.Placement = result.Placement{CPUs: text.FormatCPUs(cpus), NUMANodes: slices.Compact(nodes), By: p.placement.by}
}
