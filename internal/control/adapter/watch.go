package adapter

import (
	"cmp"
	"slices"
	"sync/atomic"

	"fabt/internal/result"
)

// Watch is how the counters stood before a test.
type Watch struct {
	root     Root
	device   string
	adapters []result.Adapter
	before   atomic.Pointer[map[string]reading]
}

// Watch reads the counters of the adapters that a value of --iface could mean. Without
// one that is all of them, since only the provider knows which it will take.
func (r Root) Watch(adapters []result.Adapter, device string) *Watch {
	adapters = slices.DeleteFunc(slices.Clone(adapters), func(a result.Adapter) bool {
		return device != "" && !a.Is(device) && a.Interface != device
	})
	w := &Watch{root: r, device: device, adapters: adapters}
	w.Restart()
	return w
}

// Restart forgets what has risen so far.
func (w *Watch) Restart() {
	w.before.Store(new(within(countersLimit, func() map[string]reading {
		before := map[string]reading{}
		for i := range w.adapters {
			before[w.adapters[i].Name] = w.root.counters(&w.adapters[i])
		}
		return before
	})))
}

// Moved names the adapter behind the device that the test used, and tells what has risen
// there. A test that ended too early to say is taken to have used the one that it was given.
func (w *Watch) Moved(used string) (string, result.Counters) {
	a := result.FindAdapter(w.adapters, cmp.Or(used, w.device))
	if a == nil {
		return "", result.Counters{}
	}
	return a.Name, within(countersLimit, func() reading { return w.root.counters(a) }).since((*w.before.Load())[a.Name])
}
