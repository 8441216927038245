//go:build faults

package transfer

import (
	"slices"
	"time"

	"fabt/internal/engine/lifecycle"
	"fabt/internal/fabric"
)

// planted is the fault that each session commits once, on the side where it can.
var planted = lifecycle.Planted

// plants are a transfer's own. They are no faults, but test doubles of providers that cannot run here.
var plants = []string{"efa-direct", "no-read", "no-rma", "only-tagged", "event-error", "slow-open"}

// plantAfter is how many buffers or operations go well first.
const plantAfter = 2

// plant is where this build goes wrong on purpose.
type plant struct {
	done   bool
	claims int
	// late holds an operation whose completion was faked, until lateAt.
	late   fabric.Ops
	lateAt time.Duration
}

// open takes as long as registering a large pool does on a busy node.
func (*plant) open() {
	if planted == "slow-open" {
		time.Sleep(time.Second)
	}
}

// fill returns true if it has filled the buffer, or pretended to.
func (p *plant) fill(pool *pool, b *buffer) bool {
	p.claims++
	if p.done || p.claims <= plantAfter {
		return false
	}
	switch planted {
	case "flip-byte":
		pool.stream.Fill(b.data, pool.claimed)
		b.data[len(b.data)/2] ^= 1
	case "repeat-block":
		pool.stream.Fill(b.data, max(pool.claimed-int64(len(b.data)), 0))
	case "stale-buffer":
		if p.claims <= len(pool.ring) {
			return false
		}
	default:
		return false
	}
	p.done = true
	return true
}

// operation spoils the operation that has just been built.
func (p *plant) operation(s *session, q *queue, op *fabric.Op) {
	if p.done || q.built <= plantAfter {
		return
	}
	switch planted {
	case "overrun":
		op.Overrun(1)
		p.done = true
	case "drop-write":
		p.done = skip(s, q)
	case "early-completion":
		p.done = skip(s, q)
		if p.done {
			p.late, _ = fabric.AllocOps(1) // a test build may crash without memory
			p.late.All[0], p.lateAt = *op, s.worker.now+lifecycle.LateBy
		}
	default:
		if slices.Contains(fabric.Breakdowns, planted) {
			s.port.Break(op.Kind(), planted)
		}
	}
}

// skip counts the newest operation as posted and complete, once those before it are posted.
func skip(s *session, q *queue) bool {
	q.built--
	skipped := s.flush(q) == nil && q.posted == q.built
	q.built++
	if skipped {
		q.posted++
	}
	return skipped
}

// completions loses or doubles that of a payload operation, and posts a late one.
func (p *plant) completions(s *session, all []fabric.Completion) []fabric.Completion {
	if p.lateAt != 0 && s.worker.now >= p.lateAt {
		if posted, _ := s.port.Post(p.late.All); posted == 1 {
			p.lateAt = 0
		}
	}
	for n, c := range all {
		if _, late := p.late.Index(c.Context); late {
			return slices.Delete(all, n, n+1)
		}
		if op, ok := s.ops.Index(c.Context); p.done || !ok || op < opPayload {
			continue
		}
		switch planted {
		case "lose-completion":
			p.done = true
			return slices.Delete(all, n, n+1)
		case "double-completion":
			p.done = true
			return append(slices.Clone(all), c)
		}
	}
	return all
}

// leak loses a megabyte with each session.
func (p *plant) leak() {
	if p.late.Memory != nil {
		_ = p.late.Close() // the session has failed anyway
	}
	if planted == "leak" {
		memory, _ := fabric.Alloc(1 << 20) // a test build may crash without memory
		for n := range memory.Bytes {
			memory.Bytes[n] = 1
		}
	}
}

func openDomain(info *fabric.Info) (*fabric.Domain, error) {
	domain, err := lifecycle.OpenPlanted(info, plants)
	if err == nil && (withheld[planted] != 0 || planted == "event-error") {
		domain.ActAsEFA(withheld[planted], planted == "event-error")
	}
	return domain, err
}

// withheld is the capabilities that each double lacks.
var withheld = map[string]uint64{"efa-direct": fabric.Tagged, "no-read": fabric.Read | fabric.RemoteRead, "no-rma": fabric.RMA, "only-tagged": fabric.RMA | fabric.Msg}

// withhold is the double's answer to a query for caps.
func withhold(caps uint64, infos []*fabric.Info, err error) ([]*fabric.Info, error) {
	if caps&withheld[planted] != 0 {
		return nil, fabric.ErrNoData
	}
	for _, info := range infos {
		if planted == "efa-direct" {
			info.DescribeAsEFADirect()
		}
	}
	return infos, err
}
