package fabric

import (
	"runtime"
	"runtime/pprof"
	"sync"
	"testing"
)

func TestLockedGoroutinesStartNoThreadOnceReserved(t *testing.T) {
	threads := pprof.Lookup("threadcreate")
	// More than there are, so that the earlier tests' idle threads cannot do.
	locked := threads.Count() + 8
	reserveThreads(locked + runtime.GOMAXPROCS(0))
	before := threads.Count()
	var started, ended sync.WaitGroup
	started.Add(locked)
	for range locked {
		ended.Go(func() {
			runtime.LockOSThread()
			started.Done()
			started.Wait()
		})
	}
	ended.Wait()
	if threads.Count() > before {
		t.Errorf("there were %d threads, and then %d", before, threads.Count())
	}
}
