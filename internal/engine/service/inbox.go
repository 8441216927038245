package service

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
)

// A buffer holds a few hundred requests, so that even a short run reuses each many times.
const (
	inboxBuffers    = 4
	inboxBufferSize = 256 << 10
)

// inbox is the multi-receive buffers that requests land in.
type inbox struct {
	requestBlock *block
	posted       [inboxBuffers]atomic.Bool
	// reading is held shared from each read of the queue until its requests have been dealt with.
	reading sync.RWMutex
}

func (i *inbox) find(context uintptr) (int, bool) {
	n, ok := i.requestBlock.ops.Index(context)
	return n, ok && n < inboxBuffers
}

func (s *server) openInbox() (err error) {
	s.requestBlock, err = s.newBlock(inboxBuffers, []int{inboxBufferSize}, fabric.Recv)
	for n := 0; n < inboxBuffers && err == nil; n++ {
		var taken bool
		taken, err = s.postBuffer(n)
		if err == nil && !taken {
			err = lifecycle.Failf(result.Violation, "fi_recvmsg returned -FI_EAGAIN with only %d receives posted", n)
		}
	}
	return err
}

func (s *server) postBuffer(n int) (taken bool, err error) {
	b := s.requestBlock
	b.ops.All[n].Reset(fabric.OpRecv, fabric.AnyAddr, fabric.MultiRecv, 0)
	b.ops.All[n].AddLocal(b.buffers[n].data, &b.mr)
	s.posted[n].Store(true)
	count, err := s.Post(b.ops.All[n : n+1])
	if err != nil {
		return false, lifecycle.TrafficFailure(err)
	}
	return count == 1, nil
}

// receive takes a completion of a buffer: a request, the buffer's release, or both.
func (p *poller) receive(n int, done *fabric.Completion) error {
	if done.Len > 0 || done.Flags&fabric.MultiRecv == 0 {
		data := p.requestBlock.buffers[n].data
		offset := done.Buf - uintptr(unsafe.Pointer(&data[0]))
		if offset > inboxBufferSize || done.Len > inboxBufferSize-offset {
			return lifecycle.Failf(result.Violation, "a request of %d bytes at %#x lies outside its multi-receive buffer, at %p", done.Len, done.Buf, data)
		}
		h, body, err := parse(data[offset:][:done.Len])
		if err != nil {
			return fmt.Errorf("at offset %d of a multi-receive buffer: %w", offset, err)
		}
		if err := p.request(&h, body); err != nil {
			return err
		}
	}
	if done.Flags&fabric.MultiRecv != 0 {
		return p.release(n)
	}
	return nil
}

func (p *poller) release(n int) error {
	if !p.posted[n].Swap(false) {
		return lifecycle.Failf(result.Violation, "a multi-receive buffer was released twice")
	}
	p.released = append(p.released, n)
	return nil
}

// repost gives released buffers back to the provider, once no thread can still
// be looking at a request that it read from one.
func (p *poller) repost() error {
	if len(p.released) == 0 {
		return nil
	}
	p.reading.Lock()
	p.reading.Unlock() //nolint:staticcheck // it only waits for the readers
	for len(p.released) > 0 {
		n := p.released[len(p.released)-1]
		if side := p.requestBlock.buffers[n].overwritten(); side != "" {
			return lifecycle.Failf(result.Corrupt, "the guard bytes %s a multi-receive buffer were overwritten", side)
		}
		if taken, err := p.postBuffer(n); !taken {
			return err
		}
		p.released = p.released[:len(p.released)-1]
	}
	return nil
}
