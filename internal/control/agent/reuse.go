package agent

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/work/catalog"
)

// mostSpares bounds the processes that wait for another task: both programs, under eight variants.
const mostSpares = 16

// spares holds the processes that passed a task and wait for another, oldest first.
type spares struct {
	mu      sync.Mutex
	waiting []*child
}

// reuseKey is the same for tasks that one process can serve: libfabric reads its variables only once.
func (p *Programs) reuseKey(params *protocol.Params, env []string) string {
	settled := []string{string(params.Role.Program), params.Variant.Provider, cmp.Or(p.Iface, params.Variant.Device)}
	c, isCase := catalog.Find(params.Role.Spec.Case)
	if isCase {
		settled = append(settled, "case", c.Variables())
	}
	return strings.Join(append(settled, env...), "\x00")
}

// take finds a process for a task, or returns nil. It ends those of other batches, whose time is over.
func (s *spares) take(batch, key string) (found *child) {
	var over []*child
	s.mu.Lock()
	s.waiting = slices.DeleteFunc(s.waiting, func(c *child) bool {
		switch {
		case c.batch != batch || c.gone():
			over = append(over, c)
		case c.key == key && found == nil:
			found = c
		default:
			return false
		}
		return true
	})
	s.mu.Unlock()
	dismiss(over)
	return found
}

func (s *spares) put(c *child) {
	s.mu.Lock()
	s.waiting = append(s.waiting, c)
	surplus := max(len(s.waiting)-mostSpares, 0)
	over := slices.Clone(s.waiting[:surplus])
	s.waiting = s.waiting[surplus:]
	s.mu.Unlock()
	dismiss(over)
}

// Close implements Starter.
func (p *Programs) Close() { p.spares.take("", "") }

// dismiss ends waiting processes, by the end of their input or else by force.
func dismiss(children []*child) {
	var all sync.WaitGroup
	for _, c := range children {
		all.Go(func() {
			_ = c.input.Close() // Wait has, if the process is gone
			if !c.goneWithin(termGrace) {
				c.signal(syscall.SIGKILL)
				c.goneWithin(killLimit)
			}
			_ = c.pipe.Close() // it is only read
			for range c.events {
			}
		})
	}
	all.Wait()
}

func (c *child) gone() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

func (c *child) goneWithin(limit time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// give hands a waiting process its next command line. If it has just died, watch will tell.
func (c *child) give(args []string) { _ = json.NewEncoder(c.input).Encode(args) }
