package rendezvous

import "sync"

// queue holds the newest message of each peer, in order of arrival.
type queue struct {
	ready signal

	mu     sync.Mutex
	order  []string
	newest map[string][]byte
}

func newQueue() *queue {
	return &queue{ready: newSignal(), newest: map[string][]byte{}}
}

func (q *queue) put(peer string, data []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if _, waiting := q.newest[peer]; !waiting {
		q.order = append(q.order, peer)
	}
	q.newest[peer] = data
	q.ready.raise()
}

func (q *queue) take() (Message, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.order) == 0 {
		return Message{}, false
	}
	m := Message{Peer: q.order[0], Data: q.newest[q.order[0]]}
	q.order = q.order[1:]
	delete(q.newest, m.Peer)
	return m, true
}

// pump feeds out from q until done, so that a slow reader never holds up a transport.
func pump[T Message | []byte](q *queue, out chan<- T, done <-chan struct{}, as func(Message) T) {
	defer close(out)
	for {
		m, ok := q.take()
		if !ok {
			select {
			case <-q.ready:
				continue
			case <-done:
				return
			}
		}
		select {
		case out <- as(m):
		case <-done:
			return
		}
	}
}

// slot holds the newest message for one receiver. It keeps it after sending,
// for the next connection.
type slot struct {
	ready signal

	mu     sync.Mutex
	data   []byte
	serial uint64 // counts the messages; 0 before the first
}

func newSlot() *slot { return &slot{ready: newSignal()} }

func (s *slot) put(data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.data = data
	s.serial++
	s.ready.raise()
}

func (s *slot) get() (data []byte, serial uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.data, s.serial
}

// signal wakes one waiter, and remembers a wake-up that nobody waited for.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
