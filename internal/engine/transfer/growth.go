package transfer

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

const (
	sampleInterval = 50 * time.Millisecond
	// A trend needs this many stretches, after one of warm-up, each of a few samples.
	stretches         = 4
	samplesPerStretch = 4
	fewestSamples     = (stretches + 1) * samplesPerStretch
	// mostSamples keeps the record itself from growing.
	mostSamples = 512
	// Growth within these allowances is an allocator or a cache settling.
	memoryAllowance     = 8 << 20
	descriptorAllowance = 8
)

// growth records what a soaking process holds while it has no session.
type growth struct {
	memory, descriptors []int64
	// thinned counts how often every other sample was dropped.
	thinned int
	next    time.Duration
}

// sampleGrowth takes a sample if one is due and no session is open.
func (p *process) sampleGrowth() {
	g := &p.growth
	if p.live > 0 || clock() < g.next {
		return
	}
	// Free memory that either allocator keeps would hide a leak, or pass for one.
	debug.FreeOSMemory()
	fabric.TrimHeap()
	open, _ := os.ReadDir("/proc/self/fd") // unchecked reports a sample of zero
	g.memory, g.descriptors = append(g.memory, lifecycle.MemoryFigure("VmRSS")), append(g.descriptors, int64(len(open)))
	if len(g.memory) == mostSamples {
		g.memory, g.descriptors, g.thinned = thin(g.memory), thin(g.descriptors), g.thinned+1
	}
	g.next = clock() + sampleInterval<<g.thinned
}

func thin(samples []int64) []int64 {
	for n := range len(samples) / 2 {
		samples[n] = samples[2*n]
	}
	return samples[:len(samples)/2]
}

// judge returns a leak if memory or descriptors grew steadily.
func (g *growth) judge() error {
	if from, to, grew := steadyGrowth(g.descriptors, descriptorAllowance); grew {
		return lifecycle.Failf(result.Leak, "open descriptors grew steadily from %d to %d", from, to)
	}
	if from, to, grew := steadyGrowth(g.memory, memoryAllowance); grew {
		return lifecycle.Failf(result.Leak, "resident memory grew steadily from %.1f to %.1f MB", float64(from)/1e6, float64(to)/1e6)
	}
	return nil
}

// unchecked says why judge could not have found a leak in a soak that took so long.
func (g *growth) unchecked(took time.Duration) []string {
	if slices.Contains(g.memory, 0) || slices.Contains(g.descriptors, 0) {
		return []string{"growth in memory and descriptors was not judged, because /proc/self could not be read"}
	}
	if len(g.memory) >= fewestSamples {
		return nil
	}
	// Sessions differ in length, so this allows twice the pace so far. Coarse steps let both sides name one figure.
	need := 2 * fewestSamples * max(took/time.Duration(max(len(g.memory), 1)), sampleInterval)
	enough := 5 * time.Second
	for enough < need {
		enough *= 2
	}
	return []string{fmt.Sprintf("the soak was too short to judge growth in memory and descriptors; a duration of %.0fs would do", enough.Seconds())}
}

// steadyGrowth compares the least sample of each stretch. Growth is steady if it
// exceeds the allowance and every stretch has its part in it, unlike a step.
func steadyGrowth(samples []int64, allowance int64) (from, to int64, grew bool) {
	if len(samples) < fewestSamples {
		return 0, 0, false
	}
	length := len(samples) / (stretches + 1)
	var floors []int64
	for stretch := range slices.Chunk(samples[len(samples)-stretches*length:], length) {
		floors = append(floors, slices.Min(stretch))
	}
	from, to = floors[0], floors[stretches-1]
	for n := 1; n < stretches; n++ {
		if floors[n]-floors[n-1] <= (to-from)/(3*stretches) {
			return from, to, false
		}
	}
	return from, to, to-from > allowance
}
