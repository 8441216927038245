package adapter

import (
	"cmp"
	"slices"

	"fabt/internal/result"
)

// Watch is how the counters stood before a test.
type Watch struct {
	root     Root
	device   string
	adapters []result.Adapter
	before   map[string]reading
}

// Watch reads the counters of the adapters that a value of --iface could mean. Without
// one that is all of them, since only the provider knows which it will take.
func (r Root) Watch(adapters []result.Adapter, device string) *Watch {
	adapters = slices.DeleteFunc(slices.Clone(adapters), func(a result.Adapter) bool {
		return device != "" && !a.Is(device) && a.Interface != device
	})
	return &Watch{r, device, adapters, within(countersLimit, func() map[string]reading {
		before := map[string]reading{}
		for i := range adapters {
			before[adapters[i].Name] = r.counters(&adapters[i])
		}
		return before
	})}
}

// Moved names the adapter behind the device that the test used, and tells what has risen
// there. A test that ended too early to say is taken to have used the one that it was given.
func (w *Watch) Moved(used string) (string, result.Counters) {
	a := result.FindAdapter(w.adapters, cmp.Or(used, w.device))
	if a == nil {
		return "", result.Counters{}
	}
	return a.Name, within(countersLimit, func() reading { return w.root.counters(a) }).since(w.before[a.Name])
}
