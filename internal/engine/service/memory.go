package service

import (
	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
)

const (
	// With fewer clients, one pool's growth would outweigh theirs.
	fewestMeasured = 16
	fewestJudged   = 64
	// poolAllowance is for a provider's pool that happens to grow in the second half.
	poolAllowance = 32 << 20
)

// memoryLog holds the server's resident memory as each client was admitted.
type memoryLog []int64

func (m *memoryLog) sample() { *m = append(*m, lifecycle.MemoryFigure("VmRSS")) }

// perClient is taken over the second half, since the first also pays for what all share.
func (m memoryLog) perClient() int64 {
	if len(m) < fewestMeasured {
		return 0
	}
	half := len(m) / 2
	return max(m[len(m)-1]-m[half-1], 0) / int64(len(m)-half)
}

// curve picks the first client and each quarter.
func (m memoryLog) curve() (points []result.MemoryPoint) {
	for n := 1; n <= len(m); n++ {
		if n == 1 || n*4/len(m) > (n-1)*4/len(m) {
			points = append(points, result.MemoryPoint{Clients: n, Bytes: m[n-1]})
		}
	}
	return points
}

// judge returns a leak if the second half of the clients cost over twice what the
// first did. In a line they cost the same, and in a square three times as much.
func (m memoryLog) judge() error {
	if len(m) < fewestJudged {
		return nil
	}
	half := len(m) / 2
	first, second := m[half-1]-m[0], m[len(m)-1]-m[half-1]
	if second <= 2*max(first, 0)+poolAllowance {
		return nil
	}
	return lifecycle.Failf(result.Leak, "memory grew faster than the clients: by %.1f MB for the first %d, and by %.1f MB for the next %d",
		float64(first)/1e6, half, float64(second)/1e6, len(m)-half)
}
