package conform

import (
	"runtime"

	"fabt/internal/fabric"
	"fabt/internal/result"
)

// job is one side of a case, and where its outcome goes.
type job struct {
	work  func() result.Outcome
	ended chan<- result.Outcome
}

// idleThread holds the thread that ended the last case. malloc keeps a heap for
// each thread, which the next case would otherwise have to fault in again.
var idleThread = make(chan chan<- job, 1)

// onThread starts work on a thread that nothing else uses.
func onThread(work func() result.Outcome) <-chan result.Outcome {
	ended := make(chan result.Outcome, 1)
	select {
	case thread := <-idleThread:
		thread <- job{work, ended}
	default:
		go serveThread(job{work, ended})
	}
	return ended
}

func serveThread(j job) {
	runtime.LockOSThread()
	fabric.KeepHeap()
	fabric.PerturbHeap()
	for next := make(chan job, 1); ; j = <-next {
		outcome := j.work()
		select {
		case idleThread <- next:
			j.ended <- outcome
		default:
			j.ended <- outcome
			return
		}
	}
}
