package rendezvous

import (
	"errors"
	"sync"
)

type merged struct {
	*hubEnd
	hubs []Hub

	mu    sync.Mutex
	route map[string]Hub
}

// Merge returns a hub that speaks for all the given ones, and closes them with itself.
func Merge(hubs ...Hub) Hub {
	m := &merged{hubEnd: newHubEnd(), hubs: hubs, route: map[string]Hub{}}
	for _, hub := range hubs {
		go m.forward(hub)
	}
	return m
}

func (m *merged) forward(hub Hub) {
	for message := range hub.Messages() {
		m.mu.Lock()
		m.route[message.Peer] = hub
		m.mu.Unlock()
		m.inbox.put(message.Peer, message.Data)
	}
}

func (m *merged) Send(peer string, data []byte) {
	m.mu.Lock()
	hub := m.route[peer]
	m.mu.Unlock()
	if hub != nil {
		hub.Send(peer, data)
	}
}

func (m *merged) Close() error {
	m.stop()
	var errs []error
	for _, hub := range m.hubs {
		errs = append(errs, hub.Close())
	}
	return errors.Join(errs...)
}
