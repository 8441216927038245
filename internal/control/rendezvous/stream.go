package rendezvous

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/binary"
	"io"
	"math"
	"time"
)

// After the handshake, a frame is a big-endian 32-bit length and that many bytes.
const (
	// ping, in place of a length, is a frame that only shows that the path works.
	ping      = math.MaxUint32
	pingEvery = time.Second
)

// stream is a connection whose handshake has passed.
type stream struct {
	conn *tls.Conn
	// patience is the silence after which the path counts as cut. TCP alone takes minutes.
	patience time.Duration
}

// exchange sends from outbox and delivers what arrives, until the connection fails
// or ctx ends. In the latter case it sends what is waiting and lets the other end
// hang up first, since closing with data unread would discard what is in flight.
func (s stream) exchange(ctx context.Context, outbox *slot, deliver func([]byte)) error {
	if err := s.conn.SetDeadline(time.Time{}); err != nil {
		return err
	}
	broken := make(chan struct{})
	written := make(chan struct{})
	go func() {
		defer close(written)
		// After a failed write, reading still yields what had arrived, and then the error.
		_ = s.send(ctx, outbox, broken)
	}()
	err := s.receive(deliver)
	close(broken)
	_ = s.conn.NetConn().Close()
	<-written
	return err
}

func (s stream) send(ctx context.Context, outbox *slot, broken <-chan struct{}) error {
	pings := time.NewTicker(pingEvery)
	defer pings.Stop()
	var sent uint64
	for {
		closing := ctx.Err() != nil
		if data, serial := outbox.get(); serial != sent {
			if err := s.writeFrame(uint32(len(data)), data); err != nil {
				return err
			}
			sent = serial
			pings.Reset(pingEvery)
		}
		if closing {
			return s.conn.CloseWrite()
		}
		select {
		case <-outbox.ready:
		case <-ctx.Done():
		case <-broken:
			return nil
		case <-pings.C:
			if err := s.writeFrame(ping, nil); err != nil {
				return err
			}
		}
	}
}

func (s stream) writeFrame(length uint32, data []byte) error {
	frame := binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(data)), length)
	_, err := s.conn.Write(append(frame, data...))
	return err
}

func (s stream) receive(deliver func([]byte)) error {
	in := bufio.NewReader(s)
	var head [4]byte
	for {
		if _, err := io.ReadFull(in, head[:]); err != nil {
			return err
		}
		length := binary.BigEndian.Uint32(head[:])
		if length == ping {
			continue
		}
		if length > MaxMessage {
			return refusal{errTooLarge}
		}
		// The buffer grows with what arrives, not with what the length promises.
		var data []byte
		for len(data) < int(length) {
			had := len(data)
			data = append(data, make([]byte, min(int(length)-had, 64<<10))...)
			if _, err := io.ReadFull(in, data[had:]); err != nil {
				return err
			}
		}
		deliver(data)
	}
}

// Read times the silence rather than the frame, so a large frame may take its time.
func (s stream) Read(p []byte) (int, error) {
	if err := s.conn.SetReadDeadline(time.Now().Add(s.patience)); err != nil {
		return 0, err
	}
	return s.conn.Read(p)
}
