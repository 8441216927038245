// Package rendezvous owns how a coordinator and its agents reach each other:
// in one process, through a shared directory, or over TCP.
//
// Each message carries its sender's whole state, so only the newest matters. A
// transport may drop a message in favour of a later one, or deliver one twice,
// but it delivers the newest in the end, across reconnections. A message belongs
// to the transport once sent: the caller must not change it.
package rendezvous

// MaxMessage bounds one message.
const MaxMessage = 16 << 20

// Message is what a Hub received, with the peer to answer.
type Message struct {
	// Peer is unique to one Link, and stays the same when it reconnects.
	Peer string
	Data []byte
}

// Hub is the coordinator's end.
type Hub interface {
	// Send replaces any message still waiting for the peer. It never blocks.
	Send(peer string, data []byte)
	// Messages is closed by Close.
	Messages() <-chan Message
	// Close delivers what is waiting, within a short deadline, and then ends.
	Close() error
}

// Link is an agent's end. It looks for a hub, and for a new one when that goes
// away, until it is closed.
type Link interface {
	// Send replaces any message still waiting. It never blocks.
	Send(data []byte)
	// Messages is closed by Close, and when the link has failed for good, as on a
	// wrong secret.
	Messages() <-chan []byte
	// Err says why the link is down or has failed, and is nil while it is up.
	Err() error
	// Close delivers what is waiting, within a short deadline, and then ends.
	Close() error
}
