package conform

import (
	"bytes"
	"fmt"

	"fabt/internal/engine/conform/host"
	"fabt/internal/fabric"
)

// profiles says whether a port has every capability, or only those in use.
// Providers take different paths for the two.
var profiles = map[string]bool{"minimal": false, "rich": true}

// eachProfile runs f each way between a minimal port and a rich one. A provider
// that takes virtual addresses for RMA may reach the memory directly, unless it
// must keep an order, so f then runs on an ordered pair too.
func (t *trial) eachProfile(caps uint64, f func(route)) {
	r := t.mixed(caps)
	f(r)
	f(r.back())
	if caps&fabric.RMA != 0 && r.to.VirtualAddresses {
		t.reset()
		f(t.pair(host.Spec{Caps: caps, Ordered: true}))
	}
}

// mixed is a pair of a rich initiator and a minimal target.
func (t *trial) mixed(caps uint64) route {
	r := route{t, t.open(t.near, host.Spec{Caps: caps, Rich: true}), t.open(t.far, host.Spec{Caps: caps})}
	r.from.insert(r.to)
	r.to.insert(r.from)
	r.greet()
	return r
}

// variants lists a transfer through each call and in each order of arrival. The
// calls take turns at the larger sizes, where they share their path.
func (r route) variants(k kind, end role) []plan {
	var plans []plan
	add := func(size int, form fabric.Form, rxForm int) {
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
				if x := r.move(p); k.isMessage() {
					hasLength(t, x.sample(target))
				}
			}
		}
		r.fence()
	})
}

// delivery holds the target back, to see whether a write completes before its data.
func delivery(t *trial) {
	t.eachProfile(fabric.RMA, func(r route) {
		for _, size := range allSizes {
			x := r.prepare(write.of(size))
			r.to.pollMode = host.NoProgress
			x.start()
			t.settle()
			if x.send.done() {
				x.complete()
			}
			r.to.pollMode = host.Reading
			x.complete()
		}
	})
}

var formats = map[string]fabric.Format{"context": fabric.FormatContext, "msg": fabric.FormatMsg, "data": fabric.FormatData}

// inFormat reads several entries at once, which shows whether they have the format's size.
func inFormat(t *trial, format fabric.Format) {
	k := t.carrier(msg)
	r := t.pair(host.Spec{Caps: k.class, Format: format})
	r.from.pollMode, r.to.pollMode = host.ProgressOnly, host.ProgressOnly
	var all []*transfer
	for i := range 5 {
		all = append(all, r.prepare(k.of(tiny+i)))
		all[i].start()
	}
	t.settle()
	r.from.pollMode, r.to.pollMode = host.Reading, host.Reading
	for _, x := range all {
		x.complete()
		if format != fabric.FormatContext {
			hasLength(t, x.sample(target))
		}
		x.send.once()
		x.recv.once()
	}
}

var sources = map[string]script{
	"known": func(t *trial) {
		spec := host.Spec{Caps: t.messageCaps() | fabric.Source}
		first := t.pair(spec)
		for _, r := range []route{first.second(spec), first} {
			r.eachSource(func(source fabric.Addr) {
				t.expect(source == r.to.peers[r.from], fmt.Sprint("source address ", r.to.peers[r.from]), "%s", sourceName(source))
			})
		}
	},
	// A provider may make up a usable address for a stranger, but not take another's.
	"unknown": func(t *trial) {
		spec := host.Spec{Caps: t.messageCaps() | fabric.Source}
		r, other := t.oneWayPair(spec), t.open(t.near, spec)
		r.to.insert(other)
		r.greet()
		r.eachSource(func(source fabric.Addr) {
			t.expect(source != fabric.UnwrittenSource && source != r.to.peers[other],
				"FI_ADDR_NOTAVAIL for a sender that was never inserted", "%s", sourceName(source))
		})
	},
	"not-requested": func(t *trial) {
		r := t.pair(host.Spec{Caps: t.messageCaps()})
		r.eachSource(func(source fabric.Addr) {
			t.expect(source == fabric.AnyAddr || source == r.to.peers[r.from], "FI_ADDR_NOTAVAIL without FI_SOURCE", "%s", sourceName(source))
		})
	},
}

func (r route) eachSource(judge func(fabric.Addr)) {
	r.to.pollMode = host.ReadingFrom
	for _, k := range r.messages() {
		for _, p := range r.variants(k, target) {
			judge(r.move(p).recv.entries[0].Source)
		}
	}
}

func sourceName(source fabric.Addr) string {
	switch source {
	case fabric.UnwrittenSource:
		return "that fi_cq_readfrom left src_addr unwritten"
	case fabric.AnyAddr:
		return "FI_ADDR_NOTAVAIL"
	default:
		return fmt.Sprint("address ", source)
	}
}

// selections are the default flags of an endpoint with selective completion.
var selections = map[string]uint64{"per-call": 0, "by-default": fabric.WantCompletion}

func selective(t *trial, k kind, defaults uint64) {
	r := t.pair(host.Spec{Caps: k.class, Selective: true, DefaultFlags: defaults})
	for _, size := range []int{small, medium, large} {
		for _, form := range k.forms() {
			p := k.of(size).through(form)
			p.rxForm = form
			switch {
			case defaults == 0:
				r.moveSilently(p)
			case form != fabric.FormMessage:
				r.move(p)
			}
		}
		p := k.of(size)
		p.flags, p.rxFlags = p.flags|fabric.WantCompletion, fabric.WantCompletion
		r.move(p)
	}
}

func (r route) moveSilently(p plan) {
	x := r.prepare(p)
	x.start()
	x.sink.receives(x.payload, x.landing...)
	r.await("the payload to arrive", x.sink.matches)
	r.fence()
	for _, o := range []*op{x.send, x.recv} {
		if o != nil && o.done() {
			r.expect(false, "no completion of "+o.String()+" without FI_COMPLETION", "%v", o.entries[0])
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
		flagged.flags |= fabric.Inject
		for _, p := range []plan{k.of(1).through(fabric.FormInject), k.of(r.from.InjectSize).through(fabric.FormInject), flagged} {
			before := len(r.from.log)
			x := r.prepare(p)
			x.start()
			x.source.store(x.send.Local[0].Offset, bytes.Repeat([]byte{0xdd}, p.size))
			x.complete()
			t.settle()
			if p.injects() {
				t.expect(len(r.from.log) == before, "no completion of an injected transfer", "%v", r.from.log[before:])
			}
		}
	})
}
