package runner

import (
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

// requireOrder skips a program that is about to have two messages on their way between
// two endpoints, if the provider may let one overtake the other.
func (r *Runner) requireOrder(next *operation, count int) {
	if next.ep.limits.Order&fabric.SendAfterSend != 0 || !isSend(next.Call.Kind()) {
		return
	}
	underWay := count
	for _, o := range r.ops {
		switch kind := o.Call.Kind(); {
		case isSend(kind) && o.Peer == next.Peer:
			underWay += o.posted
		case kind.IsRecv() && o.EP == next.Peer && o.Flags&program.Peek == 0:
			for _, entry := range o.entries {
				if entry.Code != fabric.ErrCanceled && !entry.OnlyReleases() {
					underWay--
				}
			}
		}
	}
	if underWay > 1 {
		r.Stop(result.Unsupported, "the provider does not offer FI_ORDER_SAS, and the case has several messages under way")
	}
}

func isSend(kind program.Kind) bool {
	return kind == program.KindSend || kind == program.KindTaggedSend
}
