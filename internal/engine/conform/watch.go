package conform

import (
	"context"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

const tick = 50 * time.Millisecond

// call is one call into libfabric.
type call struct {
	name string
	// brief calls have little to compute, so one that burns processor time is in a loop.
	brief bool
	// allowance is how long the provider may block in it by design.
	allowance time.Duration
}

// watch waits for the outcome, and makes one up for a call that does not return.
func (p *process) watch(ctx context.Context, ended <-chan result.Outcome) result.Outcome {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var watchdog lifecycle.Watchdog[*call]
	var cpuBefore time.Duration
	var told int64
	for ticks := 1; ; ticks++ {
		select {
		case o := <-ended:
			return o
		case <-ctx.Done():
			return failure(result.Cancelled, "%v", context.Cause(ctx))
		case <-ticker.C:
		}
		c := p.current.Load()
		if fabric.RoutineMoved() {
			c = nil
			p.advances.Add(1)
		}
		advances := p.advances.Load()
		if ticks%int(time.Second/tick) == 0 && advances > told && p.Advanced != nil {
			told = advances
			p.Advanced(advances)
		}
		waited, spin := watchdog.Tick(c, tick), p.patience(true, true)
		switch {
		case waited == 0:
			cpuBefore = lifecycle.CPUTime()
		case c.brief && lifecycle.CPUTime()-cpuBefore > spin:
			return p.stuck(c, "it spin for "+spin.String()+" of processor time")
		case waited >= p.StallTimeout+c.allowance:
			return p.stuck(c, "it block for "+(p.StallTimeout+c.allowance).String())
		}
	}
}

func (p *process) stuck(c *call, observed string) result.Outcome {
	return failure(result.Hang, "expected %s to return; observed %s [%s]", c.name, observed, p.Case.Reference)
}
