package conform

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
)

const (
	multiRecvCaps = fabric.Msg | fabric.MultiRecv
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
	r := p.allocate(size, fabric.Recv, nil)
	call := fabric.Call{Kind: fabric.OpRecv, Form: fabric.FormMessage, Flags: fabric.MultiRecv, Peer: fabric.AnyAddr}
	r.loose = []host.Segment{{Size: size}}
	return &pool{p.newOp(call, r, r.loose...), r, size}
}

func isRelease(e host.Entry) bool { return e.Flags&fabric.MultiRecv != 0 }

// messages leaves out an entry that only releases the buffer.
func (p *pool) messages() []host.Entry {
	return slices.DeleteFunc(slices.Clone(p.entries), func(e host.Entry) bool {
		return e.Code == 0 && e.Flags&meaningful == fabric.MultiRecv && e.Len == 0
	})
}

// released checks that the buffer's last entry, and no other, releases it.
func (p *pool) released() {
	t := p.port.t
	t.settle()
	t.expect(slices.IndexFunc(p.entries, isRelease) == len(p.entries)-1 && p.done(),
		"FI_MULTI_RECV on the last completion of a buffer that is given back, and on no other", "%v", p.entries)
}

// holds checks that a message lies where its completion says.
func (p *pool) holds(e host.Entry, payload []byte) {
	offset := int(e.Buf - p.region.Local)
	p.port.t.expect(e.Buf >= p.region.Local && offset <= p.size-len(payload),
		fmt.Sprintf("buf to point at the message, in a buffer of %d bytes at %#x", p.size, p.region.Local), "%#x", e.Buf)
	p.region.loose = []host.Segment{{Size: offset}, {Offset: offset + len(payload), Size: p.size - offset - len(payload)}}
	p.region.receives(payload, host.Segment{Offset: offset, Size: len(payload)})
	p.region.verify()
}

// poolRoute opens a pair for multi-receives, and returns the target's threshold.
// It keeps the provider's own if it can, since setting one has cases of its own.
func (t *trial) poolRoute() (route, int) {
	r := t.pair(host.Spec{Caps: multiRecvCaps})
	if least, usable := r.to.threshold(); usable {
		// Some report a default that they apply only once it has been set.
		r.to.ask(host.SetOption{Port: r.to.id, Option: sizeOption(minMultiRecv.Name, minMultiRecv.Number, uint64(least))})
		return r, least
	}
	t.reset()
	return t.thresholdRoute(), threshold
}

// threshold reads FI_OPT_MIN_MULTI_RECV, and says whether a case can work with it.
func (p *port) threshold() (least int, usable bool) {
	got := p.ask(host.GetOption{Port: p.id, Option: minMultiRecv})
	value := binary.NativeEndian.Uint64(got.Bytes)
	return int(value), got.Failed == nil && value >= alignment && value <= large
}

// thresholdRoute opens a pair whose target has the threshold.
func (t *trial) thresholdRoute() route {
	return t.tuned(host.Spec{Caps: multiRecvCaps}, false, func(p *port) {
		if reply := p.ask(host.SetOption{Port: p.id, Option: minMultiRecv}); reply.Failed != nil {
			t.skip("FI_OPT_MIN_MULTI_RECV cannot be set: " + reply.Failed.Error())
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
	r.await("a completion for each message", func() bool { return len(f.pools[0].messages())+len(f.pools[1].messages()) >= len(f.sent) })
	for _, x := range f.sent {
		x.send.succeeds()
	}
	return f
}

func multiRecvCompletions(t *trial, c check) {
	r, least := t.poolRoute()
	k := msg
	k.data = r.from.DataSize > 0 || strings.HasSuffix(t.config.Case.Name, "data")
	for _, unexpected := range []bool{false, true} {
		f := r.fill(k, least, unexpected)
		t.settle()
		sent := f.sent
		for _, p := range f.pools {
			for _, e := range p.messages() {
				t.expect(e.Code == 0 && len(sent) > 0, "one good completion for each message", "%v", p.entries)
				x := sent[0]
				sent = sent[1:]
				c(t, sample{Entry: e, op: p.op, data: x.send.Call.Data, size: x.size, room: x.size, payload: func() { p.holds(e, x.payload) }})
			}
		}
		f.useUp(r, least)
	}
}

// useUp gets the second pool out of the way by filling it.
func (f filling) useUp(r route, least int) {
	p := f.pools[1]
	for range p.size/(least/2) + 1 {
		if slices.ContainsFunc(p.entries, isRelease) {
			return
		}
		before := len(p.entries)
		r.from.post(r.prepare(msg.of(least / 2)).send)
		r.await("a completion for each message", func() bool { return len(p.entries) > before })
		r.settle()
	}
}

var releases = map[string]script{
	"posted":      func(t *trial) { releaseWhenFull(t, false) },
	"unexpected":  func(t *trial) { releaseWhenFull(t, true) },
	"two-senders": releaseAfterBoth,
	"default-threshold": func(t *trial) {
		r := t.pair(host.Spec{Caps: multiRecvCaps})
		least, usable := r.to.threshold()
		if !usable {
			t.skip("the provider reports no default FI_OPT_MIN_MULTI_RECV that a message fits in")
		}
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
	taken := len(f.pools[0].messages())
	most, fewest := (f.pools[0].size-least)/size+1, (f.pools[0].size-least)/(size+alignment)+1
	t.expect(fewest <= taken && taken <= most,
		fmt.Sprintf("the buffer to be released after %d messages, when less than the threshold is left", most), "%d", taken)
	t.expect(!slices.ContainsFunc(f.pools[1].entries, isRelease), "no FI_MULTI_RECV on a buffer with room to spare", "%v", f.pools[1].entries)
}

// releaseAfterBoth lets a short message use up the buffer while a long one is
// still arriving in it.
func releaseAfterBoth(t *trial) {
	first, least := t.poolRoute()
	second := first.second(host.Spec{Caps: multiRecvCaps})
	long, short := first.prepare(msg.of(huge)), second.prepare(msg.of(small))
	p, spare := first.to.newPool(huge+least+small-1), first.to.newPool(huge+least)
	t.situation = "a short message that overtakes a long one, into the same multi-receive buffer"
	first.to.post(p.op, spare.op)
	first.from.post(long.send)
	first.from.pollMode = host.NoProgress
	t.settle()
	second.from.post(short.send)
	t.settle()
	first.from.pollMode = host.Reading
	t.await("a completion for each message", func() bool { return len(p.messages())+len(spare.messages()) >= 2 })
	long.send.succeeds()
	p.released()
}

// truncatedMultiRecv overruns the buffer, after which nothing is left of it.
func truncatedMultiRecv(t *trial) {
	r, least := t.poolRoute()
	p, x := r.to.newPool(2*least), r.prepare(msg.of(3*least))
	t.situation, t.ledger.provoked = x.send.String()+" into "+p.String(), true
	r.to.post(p.op)
	r.from.post(x.send)
	t.await("a completion of the receive, or a failure of the send", func() bool { return p.done() || x.send.failed() })
	if p.done() {
		p.released()
	} else {
		t.cannotCheck("the buffer's release", "the provider fails an oversized message at the sender alone")
	}
	p.region.verify()
}
