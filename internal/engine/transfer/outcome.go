package transfer

import (
	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// outcome judges the process once its workers have gone or been given up.
func (p *process) outcome() result.Outcome {
	if p.err == nil {
		p.fail(p.growth.judge())
	}
	if open := fabric.OpenHandles(); open != 0 && !p.abandoned {
		p.fail(lifecycle.Failf(result.Leak, "%d handles were never closed", open))
	}
	o := lifecycle.Finish(lifecycle.Outcome(p.err), p.info)
	o.Bytes, o.TransferSeconds, o.Released = p.bytes(), (p.tally.last - p.tally.start).Seconds(), o.Released && !p.abandoned
	o.Sessions, o.Shares = p.tally.sessions, p.tally.shares()
	o.Sessions.Failed += p.unfinished()
	if p.info != nil {
		o.Stats, o.LinkBitsPerSecond = p.tally.stats(p.info), float64(p.info.LinkSpeed)
		o.Stats.Background = p.info.Quirks.Background
		p.describeWorkers(&o.Stats)
		if p.info.Quirks.NoCancel != "" {
			o.Stats.Notes = append(o.Stats.Notes, "cancelling receives was not exercised: "+p.info.Quirks.NoCancel)
		}
	}
	if !p.abandoned {
		for _, w := range p.workers {
			o.Stats.Starved = max(o.Stats.Starved, w.starvation.Share())
		}
	}
	if p.config.Spec.Soak {
		o.Stats.Latency = result.Latency{} // of unlike sessions, so it means nothing
		if p.err == nil {
			o.Stats.Unchecked = p.growth.unchecked(p.tally.last - p.tally.start)
		}
	}
	for _, w := range p.workers {
		if w.exited {
			w.idler.close()
		}
	}
	return o
}
