package cases

import "fabt/internal/work/program"

// leaders say which of two senders goes on, once both have begun.
var leaders = map[string]int{"first": 0, "last": 1}

// overtake has two senders with the same history stop in a message each, so that their
// protocols use the same numbers. One goes on alone: a receive that completes must be whole.
func overtake(t *trial, leader int) {
	for _, size := range []int{medium, large} {
		first := t.pair(program.Open{Caps: program.Tagged})
		var both []*transfer
		for _, r := range []route{first, first.second(first.from.spec)} {
			both = append(both, r.prepare(tagged.of(size)))
		}
		for _, x := range both {
			x.start()
			x.from.attend(program.NoProgress)
			t.settle()
		}
		t.situation = both[leader].String() + ", while another sender stands still in its own"
		both[leader].from.attend(program.Reading)
		t.settle()
		for _, x := range both {
			if t.branch("count(%v) > 0", x.recv.Op) {
				x.recv.succeeds()
				x.verify()
			}
		}
		both[1-leader].from.attend(program.Reading)
		for _, x := range both {
			x.complete()
		}
		t.reset()
	}
}
