package host

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"fabt/internal/fabric"
)

// Entry is a completion, successful or not.
type Entry struct {
	fabric.Completion
	// Op is the operation that the context names, or zero.
	Op       int
	Code     fabric.Errno
	Overflow int
	Source   fabric.Addr
	// Cause is Code in words, with what the provider adds.
	Cause string
}

func (e Entry) String() string {
	text := fmt.Sprintf("{flags %s, len %d", FlagNames(e.Flags), e.Len)
	if e.Op == 0 && e.Context == 0 {
		text += ", context NULL"
	} else if e.Op == 0 {
		text += ", a context that was never posted"
	}
	if e.Code != 0 {
		text += fmt.Sprintf(", olen %d, err %s", e.Overflow, cmp.Or(e.Cause, e.Code.Error()))
	}
	return text + "}"
}

type queue struct {
	fabric.Reader
	// armed is true from a successful fi_trywait until the next other call.
	armed bool
	// blocked is set while a thread is in fi_cq_sread.
	blocked chan wakeup
}

type wakeup struct {
	list  []fabric.Completion
	err   error
	after time.Duration
}

func openQueue(d *fabric.Domain, spec Spec) (*queue, error) {
	size := cmp.Or(spec.CQSize, largeCQ)
	if spec.Wait == Descriptor {
		cq, err := d.OpenCQ(size, true)
		return &queue{Reader: fabric.ReaderOf(cq)}, err
	}
	reader, err := d.OpenReader(size, spec.Format, spec.Wait == Blocking)
	return &queue{Reader: reader}, err
}

// reads is how often a poll tries an empty queue, since one read may move a single packet.
const reads = 6

// PollMode is how a program attends to its completion queue.
type PollMode int

// The modes.
const (
	// Reading calls fi_cq_read.
	Reading PollMode = iota
	// ReadingFrom calls fi_cq_readfrom.
	ReadingFrom
	// ProgressOnly drives progress, and leaves the completions in the queue.
	ProgressOnly
	// Sleeping follows fi_poll(3): after a successful fi_trywait it makes no
	// call until the descriptor is ready.
	Sleeping
)

// Poll attends to a port's queue once, without waiting. It sets Entries, Waiting and Event.
type Poll struct {
	Port int
	// Habit keeps its released name, which gob sends.
	Habit PollMode
}

func (Poll) String() string { return "a read of the completion queue" }

func (r Poll) serve(h *Host, reply *Reply) (err error) {
	q := h.ports[r.Port].queue
	defer func() { h.ports[r.Port].completed(reply.Entries) }()
	switch {
	case q.blocked != nil:
		return h.collect(q, reply)
	case r.Habit == ProgressOnly:
		for i := 0; i < reads && err == nil; i++ {
			err = q.Progress()
		}
		return err
	case r.Habit == Sleeping:
		reply.Waiting, err = q.asleep()
		if reply.Waiting || err != nil {
			return err
		}
	}
	q.armed = false
	err = h.drain(q, r.Habit, reply)
	reply.Counts = h.ports[r.Port].counts()
	if err != nil {
		return err
	}
	return h.ports[r.Port].readEvent(reply)
}

// readEvent looks into the endpoint's event queue, where a provider puts the errors that belong to no operation.
func (p *port) readEvent(reply *Reply) error {
	if p.endpoint == nil {
		return nil
	}
	err := p.endpoint.ReadEvent()
	event, found := errors.AsType[*fabric.EventError](err)
	if !found {
		return err
	}
	reply.Event = event.Error()
	return nil
}

func (q *queue) asleep() (asleep bool, err error) {
	if !q.armed {
		q.armed, err = q.TryWait()
		if !q.armed {
			return false, err
		}
	}
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(q.FD), Events: unix.POLLIN | unix.POLLPRI}}, 0)
	if errors.Is(err, unix.EINTR) {
		return true, nil
	}
	return ready == 0, err
}

// drain reads until the queue is empty, or has given more than any case expects.
func (h *Host) drain(q *queue, pollMode PollMode, reply *Reply) (err error) {
	for empty := 0; empty < reads && len(reply.Entries) < largeCQ; empty++ {
		before := len(reply.Entries)
		var list []fabric.Completion
		var sources []fabric.Addr
		if pollMode == ReadingFrom {
			list, sources, err = q.ReadFrom()
		} else {
			list, err = q.Read()
		}
		if err := h.record(reply, list, err); err != nil {
			return err
		}
		for i, source := range sources {
			reply.Entries[before+i].Source = source
		}
		if len(reply.Entries) > before {
			empty = 0
		}
	}
	return nil
}

// record adds the result of one read to the reply.
func (h *Host) record(reply *Reply, list []fabric.Completion, err error) error {
	for _, c := range list {
		reply.Entries = append(reply.Entries, Entry{Completion: c, Op: h.contexts[c.Context]})
	}
	var failed *fabric.CompletionError
	if !errors.As(err, &failed) {
		return err
	}
	// An error entry without a code must not read as a success.
	failed.Code = cmp.Or(failed.Code, fabric.ErrOther)
	reply.Entries = append(reply.Entries, Entry{
		Completion: failed.Completion, Op: h.contexts[failed.Context], Code: failed.Code, Overflow: failed.Overflow, Cause: failed.Error(),
	})
	return nil
}

// Block leaves a thread in fi_cq_sread. Until that returns, Poll only sets
// Waiting; then it sets Entries and Blocked.
type Block struct {
	Port    int
	Timeout time.Duration
}

func (r Block) String() string { return fmt.Sprintf("fi_cq_sread(cq of ep%d, %v)", r.Port, r.Timeout) }

func (r Block) serve(h *Host, _ *Reply) error {
	q, done := h.ports[r.Port].queue, make(chan wakeup, 1)
	q.blocked = done
	go func() {
		start := time.Now()
		list, err := q.ReadBlocking(r.Timeout)
		for errors.Is(err, fabric.ErrInterrupted) {
			list, err = q.ReadBlocking(r.Timeout)
		}
		done <- wakeup{list, err, time.Since(start)}
	}()
	return nil
}

func (h *Host) collect(q *queue, reply *Reply) error {
	select {
	case a := <-q.blocked:
		q.blocked, reply.Blocked = nil, a.after
		return h.record(reply, a.list, a.err)
	default:
		reply.Waiting = true
		return nil
	}
}

// Signal calls fi_cq_signal.
type Signal struct{ Port int }

func (r Signal) String() string { return fmt.Sprintf("fi_cq_signal(cq of ep%d)", r.Port) }

func (r Signal) serve(h *Host, _ *Reply) error { return h.ports[r.Port].queue.Signal() }
