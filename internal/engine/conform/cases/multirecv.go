package cases

import (
	"fmt"
	"strings"

	"fabt/internal/work/program"
)

const (
	multiRecvCaps = program.Msg | program.MultiRecv
	// threshold is the FI_OPT_MIN_MULTI_RECV that the cases ask for.
	threshold = 256
	// alignment is the most that a provider is expected to skip between messages.
	alignment = 64
)

// pool is a multi-receive buffer.
type pool struct {
	*op
	region *region
	size   int
}

func (p *port) newPool(size int) *pool {
	r, whole := p.allocate(size, program.Recv), program.Segment{Size: size}
	r.mayHoldAnything(whole)
	return &pool{p.newOp(program.Post{Call: "fi_recvmsg", Flags: program.MultiRecv}, r, whole), r, size}
}

// released checks that the buffer's last entry, and no other, releases it.
func (p *pool) released() {
	p.port.t.settle()
	p.port.t.expect("FI_MULTI_RECV on the last completion of a buffer that is given back, and on no other", "releases(%[1]v) == 1 && late(%[1]v) == 0", p.Op)
}

// holds checks that a message lies where its completion says.
func (p *pool) holds(entry string, x *transfer) {
	t, offset := p.port.t, fmt.Sprintf("%s.buf - base(%v)", entry, p.region.id)
	t.expect(fmt.Sprintf("buf to point at the message, in a buffer of %d bytes at %#x", p.size, t.number("base(%v)", p.region.id)), "%s <= %d", offset, p.size-x.size)
	at := program.Segment{Offset: t.number("%s", offset), Size: x.size}
	t.branch("%s == %d", offset, at.Offset)
	t.do(program.Verify{Buffer: p.region.id, Content: append(program.Fill(program.Any, p.Local...), program.Fill(x.payload, at)...)})
}

// poolRoute opens a pair for multi-receives, and returns the target's threshold.
// It keeps the provider's own if it can, since setting one has cases of its own.
func (t *trial) poolRoute() (route, int) {
	r := t.pair(program.Open{Caps: multiRecvCaps})
	least, usable := r.to.threshold()
	if usable {
		// Some report a default that they apply only once it has been set.
		t.do(program.SetOption{EP: r.to.id, Option: minMultiRecv.Option, Value: uint64(least)})
		return r, least
	}
	t.reset()
	return t.thresholdRoute(), threshold
}

// threshold reads FI_OPT_MIN_MULTI_RECV, and says whether a case can work with it.
func (p *port) threshold() (least int, usable bool) {
	p.t.do(program.GetOption{EP: p.id, Option: minMultiRecv.Option})
	return p.t.number("value"), p.t.sees("rc == 0 && value >= %d && value <= %d", alignment, large)
}

// thresholdRoute opens a pair whose target has the threshold.
func (t *trial) thresholdRoute() route {
	return t.tuned(program.Open{Caps: multiRecvCaps}, false, func(p *port) {
		if !setOption(p, minMultiRecv) {
			t.skip("FI_OPT_MIN_MULTI_RECV cannot be set: " + t.Refusal().Error())
		}
	})
}

// filling is more messages than one pool holds, and fewer than two do.
type filling struct {
	pools [2]*pool
	sent  []*transfer
}

func (r route) fill(k kind, least int, unexpected bool) filling {
	size := min(least, threshold)*3/4 + 5
	f := filling{pools: [2]*pool{r.to.newPool(least + 3*size + size/2), r.to.newPool(least + 16*size)}}
	r.situation = fmt.Sprintf("6 messages of %d bytes into two multi-receive buffers, the first of %d bytes, with a threshold of %d",
		size, f.pools[0].size, least)
	if !unexpected {
		r.to.post(f.pools[0].op, f.pools[1].op)
	}
	for i := range 6 {
		f.sent = append(f.sent, r.prepare(k.of(size)))
		r.from.post(f.sent[i].send)
	}
	if unexpected {
		r.situation += ", posted after the messages arrived"
		r.settle()
		r.to.post(f.pools[0].op, f.pools[1].op)
	}
	r.await("a completion for each message", "count(%v) + count(%v) >= %d", f.pools[0].Op, f.pools[1].Op, len(f.sent))
	for _, x := range f.sent {
		x.send.succeeds()
	}
	return f
}

func multiRecvCompletions(t *trial, c check) {
	r, least := t.poolRoute()
	k := msg
	k.data = r.from.DataSize > 0 || strings.HasSuffix(t.name, "data")
	for _, unexpected := range []bool{false, true} {
		f := r.fill(k, least, unexpected)
		t.settle()
		t.expect("one good completion for each message",
			"count(%[1]v) + count(%[2]v) == %[3]d && failures(%[1]v) + failures(%[2]v) == 0", f.pools[0].Op, f.pools[1].Op, len(f.sent))
		t.branch("count(%v) == %d", f.pools[0].Op, f.pools[0].count())
		sent := f.sent
		for _, p := range f.pools {
			for i, x := range sent[:p.count()] {
				c(t, sample{entry: p.entry(i), data: x.send.Data, size: x.size, room: x.size, payload: func() { p.holds(p.entry(i), x) }})
			}
			sent = sent[p.count():]
		}
		f.useUp(r, least)
	}
}

// useUp gets the second pool out of the way by filling it.
func (f filling) useUp(r route, least int) {
	p := f.pools[1]
	for range p.size/(least/2) + 1 {
		if r.branch("releases(%v) > 0", p.Op) {
			return
		}
		before := p.count()
		r.from.post(r.prepare(msg.of(least / 2)).send)
		r.await("a completion for each message", "count(%[1]v) + releases(%[1]v) > %[2]d", p.Op, before)
		r.settle()
	}
}

var releases = map[string]script{
	"posted":      func(t *trial) { releaseWhenFull(t, false) },
	"unexpected":  func(t *trial) { releaseWhenFull(t, true) },
	"two-senders": releaseAfterBoth,
	"default-threshold": func(t *trial) {
		r := t.pair(program.Open{Caps: multiRecvCaps})
		least, usable := r.to.threshold()
		if !usable {
			t.skip("the provider reports no default FI_OPT_MIN_MULTI_RECV that a message fits in")
		}
		t.branch("value == %d", least)
		r.fill(msg, least, false).releasedAt(least)
	},
}

func releaseWhenFull(t *trial, unexpected bool) {
	r, least := t.poolRoute()
	r.fill(msg, least, unexpected).releasedAt(least)
}

// releasedAt checks that the first pool was given back when less than least was left.
func (f filling) releasedAt(least int) {
	t, size := f.pools[0].port.t, f.sent[0].size
	f.pools[0].released()
	most, fewest := (f.pools[0].size-least)/size+1, (f.pools[0].size-least)/(size+alignment)+1
	t.expect(fmt.Sprintf("the buffer to be released after %d messages, when less than the threshold is left", most),
		"count(%[1]v) >= %[2]d && count(%[1]v) <= %[3]d", f.pools[0].Op, fewest, most)
	t.expect("no FI_MULTI_RECV on a buffer with room to spare", "releases(%v) == 0", f.pools[1].Op)
}

// releaseAfterBoth lets a short message use up the buffer while a long one is
// still arriving in it.
func releaseAfterBoth(t *trial) {
	first, least := t.poolRoute()
	second := first.second(program.Open{Caps: multiRecvCaps})
	long, short := first.prepare(msg.of(huge)), second.prepare(msg.of(small))
	p, spare := first.to.newPool(huge+least+small-1), first.to.newPool(huge+least)
	t.situation = "a short message that overtakes a long one, into the same multi-receive buffer"
	first.to.post(p.op, spare.op)
	first.from.post(long.send)
	first.from.attend(program.NoProgress)
	t.settle()
	second.from.post(short.send)
	t.settle()
	first.from.attend(program.Reading)
	t.await("a completion for each message", "count(%v) + count(%v) >= 2", p.Op, spare.Op)
	long.send.succeeds()
	p.released()
}

// truncatedMultiRecv overruns the buffer, after which nothing is left of it.
func truncatedMultiRecv(t *trial) {
	r, least := t.poolRoute()
	p, x := r.to.newPool(2*least), r.prepare(msg.of(3*least))
	t.situation = x.send.String() + " into " + p.String()
	r.to.post(p.op)
	r.from.post(x.send)
	t.await("a completion of the receive, or a failure of the send", "count(%[1]v) + releases(%[1]v) + failures(%[2]v) > 0", p.Op, x.send.Op)
	if t.branch("count(%[1]v) + releases(%[1]v) > 0", p.Op) {
		p.released()
	} else {
		t.cannotCheck("the buffer's release", "the provider fails an oversized message at the sender alone")
	}
	p.region.verify()
}
