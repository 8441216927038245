package service

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
)

// mostPeers bounds the clients of a server's whole life, the dead among them.
const mostPeers = 4 * work.MaxSessions

// peer is one life of a client, as the server knows it. Its buffers are its own,
// so the operations that a dead one never completes hold up nobody else.
type peer struct {
	// first is its hello or lookup.
	first header
	introduction
	oldName []byte
	// key stands for rawKey, once that is mapped.
	key    uint64
	mapped bool
	addr   fabric.Addr
	block  *block
	slots  []slot

	heard, requests atomic.Int64
	left            atomic.Bool
	// lost is why the server gave it up.
	lost atomic.Pointer[error]
}

func (c *peer) lose(why error) {
	if !c.left.Load() {
		c.lost.CompareAndSwap(nil, &why)
	}
}

func (c *peer) fate() string {
	if why := c.lost.Load(); why != nil {
		return fmt.Sprintf("%s was given up: %v", c.first.client(), *why)
	}
	return c.first.client() + " fell silent"
}

// checkPending reports whether an operation is pending. One that waits for long is
// a hang if the client has since shown that it is alive.
func (c *peer) checkPending(now, limit time.Duration) (pending bool, err error) {
	for i := range c.slots {
		s := &c.slots[i]
		if !s.TryLock() {
			pending = true
			continue
		}
		if s.op != nil {
			pending = true
			alive := c.left.Load() || time.Duration(c.heard.Load())-s.since > limit/2
			if now-s.since > limit && alive && c.lost.Load() == nil {
				err = lifecycle.Failf(result.Hang, "%s: %s did not complete within %v, although the client is alive", s.name(), s.op.Kind(), limit)
			}
		}
		s.Unlock()
	}
	return pending, err
}

type identity struct {
	seed    uint64
	session uint32
}

// roster is every client that the server has met. It removes no address: a
// server cannot tell a dead client from a quiet one.
type roster struct {
	// admitting lets one thread at a time change the roster, while the others go on serving.
	admitting  sync.Mutex
	byName     map[string]*peer
	byIdentity map[identity]*peer
	reserved   int64
	returned   int
	memory     memoryLog

	// lookups guards the rest.
	lookups   sync.RWMutex
	peers     []*peer
	byID      map[uint64]*peer
	byContext map[uintptr]*slot
}

func (r *roster) init() {
	r.byName, r.byIdentity = map[string]*peer{}, map[identity]*peer{}
	r.byID, r.byContext = map[uint64]*peer{}, map[uintptr]*slot{}
}

func (r *roster) everyone() []*peer {
	r.lookups.RLock()
	defer r.lookups.RUnlock()
	return r.peers
}

func (r *roster) peerOf(id uint64) *peer {
	r.lookups.RLock()
	defer r.lookups.RUnlock()
	return r.byID[id]
}

func (r *roster) slotOf(context uintptr) *slot {
	r.lookups.RLock()
	defer r.lookups.RUnlock()
	return r.byContext[context]
}

// admit meets a client.
func (s *server) admit(h *header, body []byte) (*peer, error) {
	s.admitting.Lock()
	defer s.admitting.Unlock()
	if known := s.peerOf(h.id); known != nil {
		return known, nil // its slot will see that the request came twice
	}
	s.reserved += int64(h.depth) * int64(h.size)
	if s.reserved > s.maxMemory {
		return nil, lifecycle.Failf(result.Limit, "the clients' buffers would take %s, above --max-memory %s", text.FormatSize(s.reserved), text.FormatSize(s.maxMemory))
	} else if len(s.peers) == mostPeers {
		return nil, lifecycle.Failf(result.Limit, "a service meets at most %d clients", mostPeers)
	}
	introduced, err := parseIntroduction(body)
	c := &peer{first: *h, introduction: introduced}
	if err == nil {
		err = s.recognise(c)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", h.client(), err)
	}
	c.block, err = s.newBlock(int(h.depth), []int{longestMessage, int(h.size)}, fabric.Send|fabric.Read|fabric.Write)
	if err != nil {
		return nil, err
	}
	if len(c.rawKey) > 0 {
		c.key, err = s.domain.MapKey(c.base, c.rawKey)
		if err != nil {
			return nil, lifecycle.SetupFailure(err)
		}
		c.mapped = true
	}
	s.enrol(c)
	if h.kind == hello {
		plantHoard(len(s.peers))
		s.memory.sample()
	}
	return c, nil
}

// recognise gives a client its address, and ends the life that it follows, if any.
func (s *server) recognise(c *peer) (err error) {
	who := identity{c.first.seed, c.first.session}
	before, holder := s.byIdentity[who], s.byName[string(c.name)]
	if c.first.kind == hello {
		s.byIdentity[who] = c
	} else if before != nil {
		before.lose(errors.New("it came back"))
		c.oldName = before.name
		s.returning.Store(true)
	}
	s.byName[string(c.name)] = c
	if holder == nil {
		c.addr, err = s.AV.Insert(c.name)
		return lifecycle.SetupFailure(err)
	}
	// To insert an address twice is undefined.
	c.addr = holder.addr
	holder.lose(errors.New("another took its name"))
	if c.first.kind == hello && before != nil && bytes.Equal(before.name, c.name) {
		s.returned++
	}
	return nil
}

func (r *roster) enrol(c *peer) {
	r.lookups.Lock()
	defer r.lookups.Unlock()
	c.slots = make([]slot, c.first.depth)
	for n := range c.slots {
		s, ops := &c.slots[n], c.block.ops.All[2*n:]
		s.peer, s.reply, s.bulk, s.rma, s.send = c, &c.block.buffers[2*n], &c.block.buffers[2*n+1], ops[:1], ops[1:2]
		r.byContext[ops[0].Context()], r.byContext[ops[1].Context()] = s, s
	}
	r.peers, r.byID[c.first.id] = append(r.peers, c), c
}

// unmapKeys comes after the threads have ended, and before the endpoint closes.
func (s *server) unmapKeys() error {
	for _, c := range s.peers {
		pending, _ := c.checkPending(0, math.MaxInt64)
		if c.mapped && pending {
			s.domain.AbandonKey()
		} else if c.mapped {
			if err := s.domain.UnmapKey(c.key); err != nil {
				return lifecycle.Failf(result.Leak, "%w", err)
			}
		}
	}
	return nil
}
