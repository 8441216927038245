package rendezvous

import "sync"

// Memory is a Hub whose links are in the same process.
type Memory struct {
	*hubEnd

	mu    sync.Mutex
	links map[string]*memoryLink
}

// NewMemory returns a hub without links.
func NewMemory() *Memory {
	return &Memory{hubEnd: newHubEnd(), links: map[string]*memoryLink{}}
}

// Link returns a new link to the hub.
func (m *Memory) Link() Link {
	l := &memoryLink{linkEnd: newLinkEnd(nil), hub: m}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.links[l.peer] = l
	return l
}

// Send implements Hub.
func (m *Memory) Send(peer string, data []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if l := m.links[peer]; l != nil {
		l.deliver(data)
	}
}

// Close implements Hub. Links can still read what was sent to them.
func (m *Memory) Close() error {
	m.stop()
	return nil
}

type memoryLink struct {
	*linkEnd
	hub *Memory
}

func (l *memoryLink) Send(data []byte) { l.hub.inbox.put(l.peer, data) }

func (l *memoryLink) Close() error {
	l.fail(errClosed)
	l.hub.mu.Lock()
	defer l.hub.mu.Unlock()
	delete(l.hub.links, l.peer)
	return nil
}
