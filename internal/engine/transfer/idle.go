package transfer

import (
	"errors"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
)

const (
	// spinTime is how long a worker polls before it lets other threads run.
	spinTime = 20 * time.Microsecond
	// A yield that takes contendedYield has fed some other program's whole time
	// slice. For contendedTime after it the worker naps instead, because the
	// scheduler prefers a thread that wakes up to one that yields.
	contendedYield = time.Millisecond
	contendedTime  = 20 * time.Millisecond
	shortestNap    = 20 * time.Microsecond
	longestNap     = 2 * time.Millisecond
	// After slowWait without a completion the link is what is slow, and a nap of slowNap costs it nothing.
	slowWait = time.Millisecond
	slowNap  = 500 * time.Microsecond
	// longestSleep bounds a sleep in epoll, for the sake of the timeouts.
	longestSleep = 50 * time.Millisecond
)

// idler passes the time while a worker has nothing to do: in epoll if the user
// asked for that, else by spinning in a way that starves nobody.
type idler struct {
	// epoll and the event that interrupts it are -1 for a spinning worker.
	epoll, event int
	// since is when the worker last had work.
	since, contendedUntil time.Duration
}

func newIdler(wait bool) (i *idler, err error) {
	i = &idler{epoll: -1, event: -1}
	if !wait {
		return i, nil
	}
	i.epoll, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("epoll_create: %w", err)
	}
	i.event, err = unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err == nil {
		// Edge-triggered, the counter never needs reading.
		err = unix.EpollCtl(i.epoll, unix.EPOLL_CTL_ADD, i.event, &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLET})
	}
	if err != nil {
		i.close()
		return nil, fmt.Errorf("eventfd: %w", err)
	}
	return i, nil
}

func (i *idler) close() {
	for _, fd := range []int{i.epoll, i.event} {
		if fd >= 0 {
			_ = unix.Close(fd) // neither holds data
		}
	}
}

// wake ends a sleep, from any goroutine.
func (i *idler) wake() {
	if i.event >= 0 {
		_, _ = unix.Write(i.event, []byte{1, 0, 0, 0, 0, 0, 0, 0}) // the sleep is bounded anyway
	}
}

func (i *idler) add(l *link) error {
	if i.epoll < 0 || l.port == nil {
		return nil
	}
	if err := unix.EpollCtl(i.epoll, unix.EPOLL_CTL_ADD, l.port.CQ.FD, &unix.EpollEvent{Events: unix.EPOLLIN}); err != nil {
		return lifecycle.Failf(result.Violation, "epoll refuses the completion queue's descriptor: %w", err)
	}
	return nil
}

func (i *idler) remove(l *link) {
	if i.epoll >= 0 && l.port != nil {
		_ = unix.EpollCtl(i.epoll, unix.EPOLL_CTL_DEL, l.port.CQ.FD, nil) // fails only if add did
	}
}

func (i *idler) idle(tasks []task, now time.Duration) error {
	switch idleFor := now - i.since; {
	case i.epoll >= 0:
		return i.sleep(tasks)
	case !slices.ContainsFunc(tasks, task.flowing):
		nap(min(max(idleFor/16, shortestNap), longestNap))
	case idleFor > slowWait && !slices.ContainsFunc(tasks, task.mustPoll):
		nap(min(idleFor/8, slowNap))
	case now < i.contendedUntil:
		nap(shortestNap)
	default:
		_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) // cannot fail
		if after := clock(); after-now > contendedYield {
			i.contendedUntil = after + contendedTime
		}
	}
	return nil
}

// nap keeps the worker's P, since handing that over costs more than the nap saves.
func nap(d time.Duration) {
	length := unix.NsecToTimespec(int64(d))
	_, _, _ = unix.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&length)), 0, 0) // an interrupted nap is just shorter
}

// sleep blocks in epoll, if every queue agrees. No descriptor announces room
// after -FI_EAGAIN, so a refused post shortens the sleep.
func (i *idler) sleep(tasks []task) error {
	timeout := longestSleep
	for _, t := range tasks {
		l := t.queue()
		if l.port == nil {
			return nil
		}
		if safe, err := l.port.CQ.TryWait(); err != nil {
			return lifecycle.Failf(result.Violation, "%w", err)
		} else if !safe {
			return nil
		}
		if l.blocked {
			timeout = time.Millisecond
		}
	}
	var events [8]unix.EpollEvent
	if _, err := unix.EpollWait(i.epoll, events[:], int(timeout.Milliseconds())); err != nil && !errors.Is(err, unix.EINTR) {
		return fmt.Errorf("epoll_wait: %w", err)
	}
	return nil
}
