package fabric

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestRemapKeepsItsAddressWhileAnotherThreadMaps(t *testing.T) {
	const size = 300_000
	memory := must(AllocApart(size))
	var done atomic.Bool
	var rival sync.WaitGroup
	rival.Go(func() {
		for !done.Load() {
			must(0, must(Alloc(size)).Close())
		}
	})
	defer rival.Wait()
	defer done.Store(true)
	for range 5000 {
		memory.Bytes[size-1] = 1
		if err := memory.Remap(); err != nil {
			t.Fatal(err)
		} else if memory.Bytes[size-1] != 0 {
			t.Fatal("the old pages are still there")
		}
	}
	must(0, memory.Close())
}
