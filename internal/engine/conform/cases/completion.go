package cases

import (
	"fmt"

	"fabt/internal/work/program"
)

// profiles says whether a port has every capability, or only those in use.
// Providers take different paths for the two.
var profiles = map[string]bool{"minimal": false, "rich": true}

// eachProfile runs f each way between a minimal port and a rich one. A provider
// that takes virtual addresses for RMA may reach the memory directly, unless it
// must keep an order, so f then runs on an ordered pair too.
func (t *trial) eachProfile(caps program.Caps, f func(route)) {
	r := t.mixed(caps)
	f(r)
	f(r.back())
	if caps&program.RMA != 0 && r.to.VirtualAddresses {
		t.reset()
		f(t.pair(program.Open{Caps: caps, Ordered: true}))
	}
}

// mixed is a pair of a rich initiator and a minimal target.
func (t *trial) mixed(caps program.Caps) route {
	r := route{t, t.open(near, program.Open{Caps: caps, Rich: true}), t.open(far, program.Open{Caps: caps})}
	r.from.insert(r.to)
	r.to.insert(r.from)
	r.greet()
	return r
}

// variants lists a transfer through each call and in each order of arrival. The
// calls take turns at the larger sizes, where they share their path.
func (r route) variants(k kind, end role) []plan {
	var plans []plan
	add := func(size int, form program.Form, rxForm int) {
		p := k.of(size).through(form)
		p.rxForm = msg.forms()[rxForm%3]
		plans = append(plans, p)
		if k.isMessage() {
			p.unexpected = true
			plans = append(plans, p)
		}
	}
	forms := k.forms()
	for i := range msg.forms() {
		add(tiny, forms[i%len(forms)], i)
	}
	if end == target && r.from.InjectSize > 0 {
		add(min(small, r.from.InjectSize), k.injectForm(), 0)
	}
	for i, size := range allSizes {
		add(size, forms[i%len(forms)], i+1)
	}
	return plans
}

func completions(t *trial, k kind, end role, c check) {
	t.eachProfile(k.class, func(r route) {
		for _, p := range r.variants(k, end) {
			x := r.prepare(p)
			x.start()
			x.finish()
			c(t, x.sample(end))
		}
	})
}

// empty moves no bytes, which must complete like any other number.
func empty(t *trial, k kind) {
	t.eachProfile(k.class, func(r route) {
		for _, form := range k.forms() {
			for _, unexpected := range []bool{false, true} {
				p := k.of(0).through(form)
				p.unexpected = unexpected
				x := r.move(p)
				if k.isMessage() {
					hasLength(t, x.sample(target))
				}
			}
		}
		r.fence()
	})
}

// delivery holds the target back, to see whether a write completes before its data.
func delivery(t *trial) {
	t.eachProfile(program.RMA, func(r route) {
		for _, size := range allSizes {
			x := r.prepare(write.of(size))
			r.to.attend(program.NoProgress)
			x.start()
			t.settle()
			if t.branch("count(%v) > 0", x.send.Op) {
				x.complete()
			}
			r.to.attend(program.Reading)
			x.complete()
		}
	})
}

var formats = map[string]program.Format{"context": "context", "msg": "msg", "data": "data"}

// inFormat reads several entries at once, which shows whether they have the format's size.
func inFormat(t *trial, format program.Format) {
	k := t.carrier(msg)
	r := t.pair(program.Open{Caps: k.class, Format: format})
	r.from.attend(program.ProgressOnly)
	r.to.attend(program.ProgressOnly)
	var all []*transfer
	for i := range 5 {
		all = append(all, r.prepare(k.of(tiny+i)))
		all[i].start()
	}
	t.settle()
	r.from.attend(program.Reading)
	r.to.attend(program.Reading)
	for _, x := range all {
		x.complete()
		if format != "context" {
			hasLength(t, x.sample(target))
		}
		x.send.once()
		x.recv.once()
	}
}

var sources = map[string]script{
	"known": func(t *trial) {
		spec := program.Open{Caps: t.messageCaps() | program.Source}
		first := t.pair(spec)
		for _, r := range []route{first.second(spec), first} {
			r.eachSource("the sender's address as the source", "%[1]v[0].source == addr(%[2]v, %[3]v)", r.from)
		}
	},
	// A provider may make up a usable address for a stranger, but not take another's.
	"unknown": func(t *trial) {
		spec := program.Open{Caps: t.messageCaps() | program.Source}
		r, other := t.oneWayPair(spec), t.open(near, spec)
		if r.to.has(program.SourceErr) {
			t.skip("the provider adds FI_SOURCE_ERR, and so reports an unknown sender as an error")
		}
		r.to.insert(other)
		r.greet()
		r.eachSource("FI_ADDR_NOTAVAIL for a sender that was never inserted",
			fmt.Sprintf("%%[1]v[0].source != %#x && %%[1]v[0].source != addr(%%[2]v, %%[3]v)", program.UnwrittenSource), other)
	},
	"not-requested": func(t *trial) {
		r := t.pair(program.Open{Caps: t.messageCaps()})
		r.eachSource("FI_ADDR_NOTAVAIL without FI_SOURCE", "%[1]v[0].source == FI_ADDR_NOTAVAIL || %[1]v[0].source == addr(%[2]v, %[3]v)", r.from)
	},
}

// eachSource holds each kind of receive to a condition on it, the target and a peer.
func (r route) eachSource(want, condition string, peer *port) {
	r.to.attend(program.ReadingFrom)
	for _, k := range r.messages() {
		for _, p := range r.variants(k, target) {
			r.expect(want, condition, r.move(p).recv.Op, r.to.id, peer.id)
		}
	}
}

// selections are the default flags of an endpoint with selective completion.
var selections = map[string]program.Flags{"per-call": 0, "by-default": program.Completion}

func selective(t *trial, k kind, defaults program.Flags) {
	r := t.pair(program.Open{Caps: k.class, Selective: true, DefaultFlags: defaults})
	for _, size := range []int{small, medium, large} {
		for _, form := range k.forms() {
			p := k.of(size).through(form)
			p.rxForm = form
			switch {
			case defaults == 0:
				r.moveSilently(p)
			case form != program.FormMessage:
				r.move(p)
			}
		}
		p := k.of(size)
		p.flags, p.rxFlags = p.flags|program.Completion, program.Completion
		r.move(p)
	}
}

func (r route) moveSilently(p plan) {
	x := r.prepare(p)
	x.start()
	r.do(program.Verify{Buffer: x.sink.id, Content: landed(x.payload, x.size, x.landing...), Eventually: true, Want: "the payload to arrive"})
	r.fence()
	for _, o := range []*op{x.send, x.recv} {
		if o != nil {
			r.expect("no completion of "+o.String()+" without FI_COMPLETION", "count(%v) == 0", o.Op)
		}
	}
}

// inject overwrites the buffer as soon as the call returns.
func inject(t *trial, k kind) {
	t.eachProfile(k.class, func(r route) {
		if r.from.InjectSize < 2 {
			t.skip(fmt.Sprint("inject_size is ", r.from.InjectSize))
		}
		flagged := k.of(r.from.InjectSize - 1)
		flagged.flags |= program.Inject
		for _, p := range []plan{k.of(1).through(program.FormInject), k.of(r.from.InjectSize).through(program.FormInject), flagged} {
			before := t.number("count(%v)", r.from.id)
			x := r.prepare(p)
			x.start()
			x.source.store(t.seed(), x.send.Local...)
			x.complete()
			t.settle()
			if p.injects() {
				t.expect("no completion of an injected transfer", "count(%v) == %d", r.from.id, before)
			}
		}
	})
}
