package cases

import (
	"fmt"

	"fabt/internal/work/program"
)

const (
	// share is less than a queue holds, and two shares are more.
	share = 700
	// copied is too long to go inline, and so takes a buffer from a pool.
	copied = 509
)

// traffic is a kind of stream. start returns it with the series that its initiator posts.
type traffic struct {
	class program.Caps
	start func(route) (stream, *op)
}

var (
	fetches        = traffic{program.Atomic, route.fetches}
	reads          = floodOf(read, program.FormMessage)
	writes         = floodOf(write, program.FormMessage)
	sends          = floodOf(tagged, program.FormMessage)
	injectedSends  = floodOf(tagged, program.FormInject)
	injectedWrites = floodOf(write, program.FormInject)
)

// mixture is what an endpoint starts, and what each of its two peers does to it meanwhile.
type mixture struct{ own, first, second traffic }

var mixtures = map[string]mixture{
	"fetch": {fetches, injectedSends, injectedWrites},
	"read":  {reads, injectedSends, fetches},
	"write": {writes, reads, injectedSends},
	"send":  {sends, injectedWrites, writes},
}

func floodOf(k kind, form program.Form) traffic {
	return traffic{k.class, func(r route) (stream, *op) {
		p := k.of(copied).through(form)
		if p.injects() {
			p.size = min(p.size, r.from.InjectSize)
		}
		if p.size == 0 {
			r.skip("inject_size is 0")
		}
		f := r.flood(p, share)
		return f, f.sends
	}}
}

// additions is a series of fetching atomics, each of which adds 1.
type additions struct {
	*op
	sum *region
}

func (r route) fetches() (stream, *op) {
	p, sum := r.newSum(program.KindFetch, share)
	o := r.from.addTo(p, 1)
	return additions{o, sum}, o
}

func (a additions) end() (program.Condition, []*op) {
	return program.If("count(%v) == %d", a.Op, share), []*op{a.op}
}

func (a additions) verify() {
	a.port.t.do(program.Verify{Buffer: a.sum.id, Content: []program.Piece{uint64At0(share)}, Eventually: true})
}

// exhaustMixed matters to a provider whose kinds of traffic share a pool, which no single queue's limit protects.
func exhaustMixed(t *trial, m mixture) {
	first := t.pair(program.Open{Caps: program.Tagged | m.own.class | m.first.class | m.second.class})
	second := first.second(first.from.spec)
	first.back().greet()
	// Whichever comes last finds the pool empty.
	for _, order := range [][]int{{0, 1, 2}, {2, 1, 0}} {
		own, ownCalls := m.own.start(first.back())
		one, firstCalls := m.first.start(first)
		other, secondCalls := m.second.start(second)
		t.situation = fmt.Sprintf("%d times %s, while two peers each call %s and %s as often, without progress", share, ownCalls.Call, firstCalls.Call, secondCalls.Call)
		for _, i := range order {
			t.do(program.Offer{Op: []*op{ownCalls, firstCalls, secondCalls}[i].Op})
		}
		t.drainAll(own, one, other)
		first.fence()
		second.fence()
	}
}
