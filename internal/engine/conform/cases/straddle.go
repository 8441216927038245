package cases

import "fabt/internal/work/program"

// straddle tries the sizes around each power of two, and those less a header, where providers change protocol.
func straddle(t *trial, k kind) {
	r := t.pair(program.Open{Caps: k.class, Ordered: !k.isMessage()})
	sizes := []int{r.from.InjectSize, r.from.InjectSize + 1}
	for size := 64; size <= 1<<18; size *= 2 {
		sizes = append(sizes, size-40, size-1, size, size+1)
	}
	for i, size := range sizes {
		p := k.of(min(max(size, 1), large))
		p.unexpected = k.isMessage() && (i+i/4)%2 == 1
		x := r.move(p)
		if k.isMessage() {
			hasLength(t, x.sample(target))
		}
	}
}
