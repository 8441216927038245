package transfer

import (
	"time"

	"fabt/internal/engine/wire"
)

// A bidirectional session runs as two, one for each direction, which name each
// other by wire.Initial.Pair. They count as one.

// halves is how much of a session one stream is.
func halves(hello *wire.Initial) int {
	if hello.Spec.Bidirectional {
		return 1
	}
	return 2
}

// half is a direction that has taken a place on the server, and waits for the other.
type half struct {
	number  int
	reverse bool
	since   time.Duration
}

// firstEnd is how the direction that ended first did.
type firstEnd struct{ failed, cancelled bool }

// unfinished counts the sessions that have a stream which never ended.
func (p *process) unfinished() (count int) {
	pairs := map[uint64]bool{}
	for pair := range p.tally.firstEnds {
		pairs[pair] = true
	}
	for _, w := range p.workers {
		for s := range w.peers {
			switch {
			case w.exited:
			case s.pair != 0:
				pairs[s.pair] = true
			default:
				count++
			}
		}
	}
	return count + len(pairs)
}
