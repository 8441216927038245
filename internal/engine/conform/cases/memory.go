package cases

import "fabt/internal/work/program"

// eachShape moves a plan with every count of segments at each end.
func (r route) eachShape(p plan) {
	remotes := r.from.RemoteSegments
	if p.isMessage() {
		remotes = r.to.RecvSegments
	}
	if r.from.SendSegments < 2 && remotes < 2 {
		r.cannotCheck("more than one segment", "the provider's limits are 1")
	}
	for p.local = 1; p.local <= r.from.SendSegments; p.local++ {
		for p.remote = 1; p.remote <= remotes; p.remote++ {
			shaped := p
			// Neighbouring shapes differ in their calls and their order of arrival.
			shaped.unexpected = (p.local+p.remote)%2 == 1
			if p.local%2 == 0 && (p.isMessage() || p.remote == 1) {
				shaped = shaped.through(program.FormVector)
				shaped.rxForm = program.FormVector
			}
			x := r.move(shaped)
			if p.isMessage() {
				hasLength(r.trial, x.sample(target))
			}
		}
	}
}

func vectors(t *trial, k kind, size int) {
	r := t.pair(program.Open{Caps: k.class})
	r.eachShape(k.of(size))
	if size == small { // also a size that is copied, not inlined
		r.eachShape(k.of(1021))
	}
	if !k.isMessage() && r.to.VirtualAddresses {
		t.pair(program.Open{Caps: k.class, Ordered: true}).eachShape(k.of(size))
	}
}

func emptySegments(t *trial, k kind) {
	r := t.pair(program.Open{Caps: k.class})
	if r.from.SendSegments < 2 {
		t.skip("iov_limit is 1")
	}
	for _, size := range []int{small, medium} {
		p := k.of(size)
		p.hollow = true
		r.eachShape(p)
	}
}

// remap repeats a transfer from and to fresh pages at the same addresses, where
// a stale registration would still reach the old ones.
func remap(t *trial, k kind) {
	t.remaps = true
	t.eachProfile(k.class, func(r route) {
		for _, size := range []int{medium, large} {
			x := r.move(k.of(size))
			for range 2 {
				x.source.remap()
				x.sink.remap()
				x.again()
				x.start()
				t.situation += ", after both buffers were unmapped and mapped again"
				x.complete()
			}
		}
	})
}

func (r *region) remap() {
	r.deregister()
	r.port.t.do(program.Remap{Buffer: r.id})
	r.register()
	r.content = nil
}

// again readies a finished transfer for another run, with a new payload.
func (x *transfer) again() {
	x.payload, x.send = x.seed(), x.send.twin()
	x.source.store(x.payload, program.Segment{Offset: x.landing[0].Offset, Size: x.size})
	if x.recv != nil {
		x.recv = x.recv.twin()
	}
}

// closedKey uses the key first, so that a provider that remembers it has it.
func closedKey(t *trial, k kind) {
	x := t.pair(program.Open{Caps: program.RMA, Ordered: true}).move(k.of(small))
	x.again()
	x.isRefused(func(_ *transfer, theirs *region) string {
		theirs.deregister()
		return "with the key of a region that has been closed"
	})
}

var keyUses = map[string]script{
	"duplicate": func(t *trial) {
		first, second := t.twoKeys()
		second.sink.deregister()
		t.do(program.Register{Buffer: second.sink.id, Access: second.sink.access, KeyOf: first.sink.id, Try: true})
		t.expect("-FI_ENOKEY from fi_mr_reg with a requested_key that is in use", "rc == -FI_ENOKEY")
		first.start()
		first.complete()
	},
	"reused": func(t *trial) {
		first, second := t.twoKeys()
		first.start()
		first.complete()
		first.sink.deregister()
		second.sink.deregister()
		t.do(program.Register{Buffer: second.sink.id, Access: second.sink.access, KeyOf: first.sink.id})
		second.start()
		t.situation += ", with a key that another region had before"
		second.complete()
		first.sink.verify()
	},
}

// twoKeys prepares two writes to regions whose keys are the program's choice.
func (t *trial) twoKeys() (first, second *transfer) {
	r := t.pair(program.Open{Caps: program.RMA})
	if r.to.ProviderKeys {
		t.skip("the provider chooses the keys (FI_MR_PROV_KEY or FI_MR_RAW)")
	}
	return r.prepare(write.of(small)), r.prepare(write.of(small))
}
