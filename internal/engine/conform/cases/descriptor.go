package cases

import "fabt/internal/work/program"

// descriptions are the two ways to give descriptors to a provider that needs none.
var descriptions = map[string]program.Open{"described": {Described: true}, "local-mode": {LocalMode: true}}

// described moves registered buffers by each protocol, in one piece and in several.
func described(t *trial, spec program.Open, k kind) {
	spec.Caps = k.class
	r := t.pair(spec)
	pieces := min(r.from.SendSegments, r.to.RecvSegments, 3)
	for _, size := range allSizes {
		r.move(k.of(size))
		p := k.of(max(size, small))
		p.local, p.unexpected = pieces, k.isMessage()
		if k.isMessage() {
			p.remote = pieces
		}
		r.move(p)
	}
}

// describedWhole has each message fill its region, so that a fault in offsets hides no other.
func describedWhole(t *trial, spec program.Open) {
	k := t.carrier(tagged)
	spec.Caps = k.class
	r := t.pair(spec)
	for _, size := range allSizes {
		p, all := k.of(size), program.Segment{Size: size}
		x := &transfer{plan: p, route: r, payload: t.seed(), landing: []program.Segment{all}}
		x.source, x.sink = r.from.allocate(size, program.Send, program.Fill(x.payload, all)...), r.to.allocate(size, program.Recv)
		x.send = r.from.newOp(r.call(p), x.source, all)
		x.recv = r.to.newOp(program.Post{Call: p.rx.Through(p.rxForm), Tag: x.send.Tag}, x.sink, all)
		x.start()
		x.complete()
	}
}
