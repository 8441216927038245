package transfer

import (
	"bytes"
	"fmt"
	"os"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
)

// watch gives up on a worker that is stuck in a call.
func (p *process) watch() {
	limit := max(beforeTimeout(p.config.StallTimeout), lifecycle.ShortestHang)
	if p.info == nil {
		// Finding the providers is slow on some nodes, and no stall.
		p.choosingFor += tickInterval
		if p.choosingFor >= max(limit, lifecycle.DefaultStallTimeout) {
			p.abandon(lifecycle.Failf(result.Hang, "fi_getinfo did not return within %v", p.choosingFor))
		}
		return
	}
	limit = max(limit, p.info.Quirks.LongestCall+lifecycle.ShortestHang)
	for _, w := range p.workers {
		if w.watchdog.Tick(w.heartbeat.Load(), tickInterval) >= limit {
			p.abandon(p.stuck(w))
		}
	}
}

func (p *process) abandon(err error) {
	p.fail(err)
	p.abandoned = true
}

// stuck explains a call that does not return. Local peers share locks, which a
// process holds for ever if it dies or freezes at the wrong moment.
func (p *process) stuck(w *workerState) error {
	for _, address := range w.peers {
		var pid int
		_, name, _ := bytes.Cut(address, []byte("fi_shm://")) // lnx has it among others
		if _, err := fmt.Sscanf(string(name), "%d:", &pid); err == nil && !running(pid) {
			return lifecycle.Failf(result.PeerLost, "process %d died or froze, and provider %s waits for it", pid, p.info.Provider)
		}
	}
	return lifecycle.Failf(result.Hang, "a call into provider %s did not return within %v", p.info.Provider, w.watchdog.Stuck)
}

// running is false for a process that has gone, is a zombie, or is stopped.
func running(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	state := bytes.TrimSpace(stat[bytes.LastIndexByte(stat, ')')+1:])
	return err == nil && len(state) > 0 && !bytes.ContainsAny(state[:1], "ZTtX")
}
