package conform

import (
	"encoding/gob"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/engine/conform/host"
	"fabt/internal/result"
)

// greeting is fabtget's answer to the right token.
type greeting struct {
	Version, Case, Provider string
	// Source is the device's own address, which helps to choose the other.
	Source []byte
	// Processors bounds the lanes of a campaign.
	Processors int
}

// order is fabtput's message: a request or, last, the verdict.
type order struct {
	Request host.Request
	Verdict *result.Outcome
}

// channel is the connection between the two sides. It blocks in the kernel: on
// a locked thread, Go's poller would add two thread switches to each message.
type channel struct {
	*os.File
	fd      int
	in      *gob.Decoder
	out     *gob.Encoder
	oneNode bool
}

// newChannel takes over conn. It gives the other side time to report a hang of its own first.
// A pause interrupts a blocked call, and its timeout then starts afresh.
func newChannel(conn *net.TCPConn, stall time.Duration) (*channel, error) {
	oneNode := conn.LocalAddr().(*net.TCPAddr).IP.Equal(conn.RemoteAddr().(*net.TCPAddr).IP)
	file, err := conn.File()
	err = errors.Join(err, conn.Close())
	if err != nil {
		return nil, err
	}
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	err = errors.Join(err, file.Close())
	if err != nil {
		return nil, err
	}
	c, err := channelOn(fd, stall)
	c.oneNode = oneNode
	return c, err
}

func channelOn(fd int, stall time.Duration) (*channel, error) {
	err := unix.SetNonblock(fd, false) // first, or the file would join Go's poller
	file := os.NewFile(uintptr(fd), "side channel")
	c := &channel{File: file, fd: fd, in: gob.NewDecoder(file), out: gob.NewEncoder(file)}
	return c, errors.Join(err, c.allow(stall))
}

// allow sets how long a call on the other side may take.
func (c *channel) allow(longest time.Duration) error {
	timeout := unix.NsecToTimeval((longest + 2*time.Second).Nanoseconds())
	return errors.Join(unix.SetsockoptTimeval(c.fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &timeout),
		unix.SetsockoptTimeval(c.fd, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &timeout))
}

// longestCall is how long the watchdog lets a call block, once the provider is chosen.
func (p *process) longestCall() time.Duration { return p.StallTimeout + p.info.Quirks.LongestCall }

func (c *channel) ask(request host.Request) (host.Reply, error) {
	if err := send(c, order{Request: request}); err != nil {
		return host.Reply{}, err
	}
	return receive[host.Reply](c)
}

// keepAlive has the channel to itself until stop, so that the other side does not give up on a silent one.
func (c *channel) keepAlive(every time.Duration) (stop func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case done <- struct{}{}:
				return
			case <-time.After(every):
				_, _ = c.ask(host.Nothing{}) // the next request meets the same error
			}
		}
	}()
	return func() { <-done }
}

func send[T any](c *channel, message T) error { return describeLoss(c.out.Encode(message)) }

func receive[T any](c *channel) (message T, err error) {
	err = c.in.Decode(&message)
	return message, describeLoss(err)
}

var errSilent = errors.New("it stopped answering")

func describeLoss(err error) error {
	switch {
	case errors.Is(err, unix.EAGAIN):
		return errSilent
	case errors.Is(err, io.EOF), errors.Is(err, unix.ECONNRESET), errors.Is(err, unix.EPIPE):
		return errors.New("it closed the connection")
	}
	return err
}
