package cases

import "fabt/internal/work/program"

// passive checks that with automatic progress, one end may make no call at all.
func passive(t *trial, k kind, idle role) {
	r := t.pair(program.Open{Caps: k.class, Auto: true})
	for _, size := range []int{small, medium, large, 1 << 20} {
		x := r.prepare(k.of(size))
		x.start()
		t.situation += ", with FI_PROGRESS_AUTO and a peer that makes no call"
		still, active := r.to, x.send
		if idle == initiator {
			still, active = r.from, x.recv
		}
		still.attend(program.NoProgress)
		active.succeeds()
		still.attend(program.Reading)
		x.complete()
	}
}
