package transfer

import (
	"strings"

	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/text"
)

// outcome judges the process once its workers have gone or been given up.
func (p *process) outcome() result.Outcome {
	if p.err == nil {
		p.fail(p.growth.judge())
	}
	released := !p.abandoned && fabric.OpenHandles() == 0
	if !released {
		p.fail(p.leak())
		fabric.RemoveSharedMemory()
	}
	o := Judge(p.err)
	o.Bytes, o.TransferSeconds, o.Released = p.bytes(), (p.tally.last - p.tally.start).Seconds(), released
	o.Sessions, o.Shares = p.tally.sessions, p.tally.shares()
	o.Sessions.Failed += p.live
	if p.info != nil {
		o.Provider, o.Device, o.Stats = p.info.Provider, p.info.Device, p.tally.stats(p.info)
	}
	if p.config.Spec.Soak {
		o.Stats.Latency = result.Latency{} // of unlike sessions, so it means nothing
	}
	for _, w := range p.workers {
		if w.exited {
			w.idler.close()
		}
	}
	return o
}

func (p *process) leak() error {
	if p.abandoned {
		return nil
	}
	return failf(result.Leak, "%d handles were never closed", fabric.OpenHandles())
}

// Judge makes the outcome of a process that ended with err, which may be nil.
func Judge(err error) result.Outcome {
	o := result.Outcome{Result: result.OK, Libfabric: fabric.Version(), Library: fabric.Library()}
	if err == nil {
		return o
	}
	// Neither joined errors nor a peer's text may break up a report.
	o.Result, o.Cause, o.Detail = result.Fail, causeOf(err), text.Line(strings.ReplaceAll(err.Error(), "\n", "; "))
	if o.Cause == result.Unsupported {
		o.Result = result.Skip
	}
	return o
}
