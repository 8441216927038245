package host

// longestRawKey is ample: ucx's keys have at most 64 bytes.
const longestRawKey = 256

// mappedKey is a peer's raw key, as one port's operations take it.
type mappedKey struct {
	value uint64
	// users are the operations with the key that have not been seen to complete.
	users map[int]bool
}

// describe gives the window the region's raw key, where peers need that.
func (r *region) describe(w *Window) error {
	if !r.port.domain.Info.RawKeys() {
		return nil
	}
	base, key, err := r.mr.RawKey(make([]byte, longestRawKey))
	w.RawBase, w.RawKey = base, string(key)
	return err
}

// keyFor returns the key with which an operation names its window.
func (p *port) keyFor(op Op) (uint64, error) {
	if op.Window.RawKey == "" {
		return op.Window.Key, nil
	}
	if p.keys[op.Window] == nil {
		value, err := p.domain.MapKey(op.Window.RawBase, []byte(op.Window.RawKey))
		if err != nil {
			return 0, err
		}
		p.keys[op.Window] = &mappedKey{value, map[int]bool{}}
	}
	p.keys[op.Window].users[op.ID] = true
	return p.keys[op.Window].value, nil
}

// completed notes that an operation needs its key no longer.
func (p *port) completed(entries []Entry) {
	for _, key := range p.keys {
		for _, e := range entries {
			delete(key.users, e.Op)
		}
	}
}

// unmapKeys must precede the closing of the endpoint.
func (p *port) unmapKeys() error {
	for window, key := range p.keys {
		delete(p.keys, window)
		if len(key.users) > 0 {
			p.domain.AbandonKey()
		} else if err := p.domain.UnmapKey(key.value); err != nil {
			return err
		}
	}
	return nil
}
