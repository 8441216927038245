package fabric

import (
	"runtime"
	"sync"
)

// A process's first domain with a registration cache rewrites the code of libc's
// munmap (the memhooks monitor). A thread that is inside munmap returns into the
// middle of the new code, and crashes. Every thread calls it as it starts, for its
// malloc arena, so none may start then, and no other may be at work in libfabric.
var firstOpen sync.Once

// spareThreads serve the runtime and the main goroutine.
const spareThreads = 4

// reserveThreads starts the threads for that many locked goroutines, and leaves them
// idle, so that none has to start during the first Open.
func reserveThreads(locked int) {
	var started, ended sync.WaitGroup
	started.Add(locked + spareThreads)
	for range locked + spareThreads {
		ended.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			started.Done()
			started.Wait()
		})
	}
	ended.Wait()
}
