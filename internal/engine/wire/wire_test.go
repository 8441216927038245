package wire

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fabt/internal/work"
)

func zeros(n int) string { return strings.Repeat("00", n) }

func unhex(text string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

func space() []byte { return bytes.Repeat([]byte{0xee}, 4096) }

func TestTheBytesOnTheWire(t *testing.T) {
	address := []byte{0xa1, 0xb2, 0xc3}
	spec := work.Spec{Bytes: 0x0102, Size: 64, Depth: 2, Seed: 9, Op: work.Read, Modes: work.Contiguous | work.Wait, Sessions: 3}
	for name, c := range map[string]struct {
		got  []byte
		want string
	}{
		"classic initial": {Initial{Sessions: 4, Address: address}.Encode(space()), zeros(16) + "04000000 00000000 03000000 a1b2c3" + zeros(509+4)},
		"classic ack":     {Ack{Address: address}.Encode(space()), "03000000 a1b2c3" + zeros(509)},
		"initial": {
			Initial{Sessions: 1, Address: address, Extended: true, Spec: spec}.Encode(space()),
			zeros(16) + "01000000 00000000 03000000 a1b2c3" + zeros(317) +
				"66616274 0100 0900 40000000 02000000 0201000000000000" + zeros(8) + "09" + zeros(7+152+4),
		},
		"ack": {
			Ack{Address: address, Extended: true, Session: 5, WriteData: true, Refusal: RefusedLimit, Reason: "no"}.Encode(space()),
			"03000000 a1b2c3" + zeros(317) + "66616274 0100 0200 05000000 02000000 6e6f" + zeros(174),
		},
		"vector": {
			NewVector(space(), End).Add(Buffer{Addr: 1, Len: 23, Key: 0x0807}).Add(Buffer{Len: 29, Key: 3}),
			"02000000 00000000 01" + zeros(7) + "17" + zeros(7) + "0708" + zeros(6) + zeros(8) + "1d" + zeros(7) + "03" + zeros(7),
		},
		"reverse initial": {
			Initial{Address: address, Extended: true, Reverse: true, Pair: 7, Spec: work.Spec{Op: work.Tagged, Bidirectional: true}}.Encode(space()),
			zeros(24) + "03000000 a1b2c3" + zeros(317) + "66616274 0100 000e" + zeros(32) + "07" + zeros(7+144+4),
		},
		"credit":          {Credit{Posted: 0x0200, Checked: 3, Mark: More}.Encode(space()), "0002" + zeros(6) + "03" + zeros(7) + "01" + zeros(7)},
		"numbered":        {AppendNumber(NewVector(space(), End), 0x0102), zeros(8) + "02010000"},
		"last vector":     {NewVector(space(), End), zeros(8)},
		"aborting vector": {NewVector(space(), Abort), "00000000 05000000"},
		"progress":        {Progress{Bytes: 0x0178, Mark: More}.Encode(space()), "7801" + zeros(6) + "01" + zeros(7)},
		"last progress":   {Progress{Bytes: 2}.Encode(space()), "02" + zeros(15)},
	} {
		if !bytes.Equal(c.got, unhex(c.want)) {
			t.Errorf("%s:\n got %x\nwant %x", name, c.got, unhex(c.want))
		}
	}
}

func TestACPeerMaySayMoreWithAnyNumber(t *testing.T) {
	if m, err := DecodeProgress(unhex("07"+zeros(7)+"05ff"+zeros(6)), false); err != nil || m != (Progress{Bytes: 7, Mark: More}) {
		t.Errorf("got %+v, %v", m, err)
	}
}

func randomAddress(r *rand.Rand) []byte {
	b := make([]byte, 1+r.IntN(2*MaxAddress))
	for n := range b {
		b[n] = byte(r.Uint32())
	}
	return b
}

func randomInitial(r *rand.Rand) Initial {
	coin := func() bool { return r.IntN(2) == 0 }
	w := work.Spec{
		Size: r.Int64N(work.MaxSize + 1), Depth: 1 + r.IntN(work.MaxDepth), Seed: r.Uint64(), Unverified: work.Negated(coin()), Soak: coin(),
		Op: work.Ops[r.IntN(len(work.Ops))], Modes: []work.Modes{0, work.Contiguous}[r.IntN(2)],
	}
	if coin() {
		w.Bytes = 1 + r.Int64N(1<<62)
	} else {
		w.Duration = time.Duration(1 + r.Int64N(1<<62))
	}
	w.Bidirectional = !w.Soak && coin()
	return Initial{
		Sessions: r.IntN(2000), Address: randomAddress(r), Extended: true, Spec: w, Last: coin(),
		Needs: Needs{coin(), coin()}, Reverse: w.Bidirectional && coin(), Pair: r.Uint64(),
	}
}

func TestMessagesSurviveTheRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		initial := randomInitial(r)
		if got, err := DecodeInitial(initial.Encode(space())); err != nil || !cmp.Equal(got, initial) {
			t.Fatal(err, cmp.Diff(initial, got))
		}
		ack := Ack{Address: randomAddress(r), Extended: true, Session: r.IntN(1 << 31), Ordered: true, Refusal: Refusal(r.IntN(4)), Reason: strings.Repeat("x", r.IntN(177))}
		if got, err := DecodeAck(ack.Encode(space())); err != nil || !cmp.Equal(got, ack) {
			t.Fatal(err, cmp.Diff(ack, got))
		}
		progress := Progress{Bytes: r.Int64(), Mark: Mark(r.IntN(6)), RoundTrips: RoundTrips{1 + r.Int64N(99), 1, 2, 3}}
		if got, err := DecodeProgress(progress.Encode(space()), true); err != nil || got != progress {
			t.Fatal(err, progress, got)
		}
		vector, count, last := NewVector(space(), End), 1+r.IntN(ExtendedVector), Buffer{}
		for range count {
			last = Buffer{Addr: r.Uint64() >> 1, Len: 1 + r.Uint64N(work.MaxSize), Key: r.Uint64()}
			vector = vector.Add(last)
		}
		if got, mark, err := DecodeVector(vector, true); err != nil || mark != More || got.Count() != count || got.At(count-1) != last {
			t.Fatal(err, mark, count)
		}
		if got, err := ParseAddress(FormatAddress(ack.Address) + "\n"); err != nil || !bytes.Equal(got, ack.Address) {
			t.Fatal(err, got)
		}
	}
}

func TestMalformedMessagesAreRefused(t *testing.T) {
	initial := func(w work.Spec) []byte {
		return Initial{Address: []byte{1}, Extended: true, Spec: w}.Encode(space())
	}
	patched := func(offset int, value byte) []byte {
		b := initial(work.Spec{Bytes: 1, Depth: 1})
		b[offset] = value
		return b
	}
	for want, b := range map[string][]byte{
		"543 bytes": make([]byte, 543), "address of 0": make([]byte, 544), "address of 513": patched(25, 2),
		"version 2": patched(352, 2), "unknown flags": patched(355, 0x10), "contradict": patched(355, 3),
		"byte count or": initial(work.Spec{Depth: 1}), "depth 4097": initial(work.Spec{Bytes: 1, Depth: work.MaxDepth + 1}),
		"size": initial(work.Spec{Bytes: 1, Depth: 1, Size: work.MaxSize + 1}), "latency": initial(work.Spec{Bytes: 1, Depth: 1, Latency: true}),
	} {
		if _, err := DecodeInitial(b); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), want) {
			t.Errorf("initial: got %v, want %q", err, want)
		}
	}
	for want, text := range map[string]string{
		"only 7": zeros(7), "most is 12": "0d" + zeros(7+13*24), "32 bytes for 2": "02" + zeros(31),
		"of 0 bytes": "01" + zeros(31), "at 0xffff": "01" + zeros(7) + "ffffffffffffffff 02" + zeros(15),
	} {
		if _, _, err := DecodeVector(unhex(text), false); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), want) {
			t.Errorf("vector: got %v, want %q", err, want)
		}
	}
	for _, text := range []string{"", zeros(15), zeros(17), zeros(48), zeros(7) + "80" + zeros(8), zeros(8) + "06" + zeros(7)} {
		if _, err := DecodeProgress(unhex(text), true); !errors.Is(err, ErrMalformed) {
			t.Errorf("progress %s: got %v", text, err)
		}
	}
	for _, text := range []string{"", "1", "0102", "01:", "zz", "01 02", strings.Repeat("00:", MaxLongAddress) + "00"} {
		if _, err := ParseAddress(text); err == nil {
			t.Errorf("address %q passed", text)
		}
	}
}

// decodeAll checks that whatever a decoder accepts is safe to act on.
func decodeAll(t *testing.T, b []byte, extended bool) {
	if m, err := DecodeInitial(b); err == nil && m.Extended {
		if again, err := DecodeInitial(m.Encode(space())); err != nil || !cmp.Equal(m, again) || Validate(m.Spec) != nil {
			t.Errorf("initial %x: %v", b, err)
		}
	}
	if m, err := DecodeAck(b); err == nil && (len(m.Address) == 0 || m.Refusal > RefusedFailure) {
		t.Errorf("ack %x gives %+v", b, m)
	}
	if m, err := DecodeProgress(b, extended); err == nil && (m.Bytes < 0 || (extended && !bytes.Equal(m.Encode(space()), b))) {
		t.Errorf("progress %x gives %+v", b, m)
	}
	if v, mark, err := DecodeVector(b, extended); err == nil {
		for n := range v.Count() {
			if buffer := v.At(n); mark != More || buffer.Addr+buffer.Len <= buffer.Addr {
				t.Errorf("vector %x gives %+v", b, buffer)
			}
		}
	}
}

func samples(r *rand.Rand) [][]byte {
	return [][]byte{
		randomInitial(r).Encode(space()), Ack{Address: randomAddress(r), Extended: true}.Encode(space()),
		NewVector(space(), End).Add(Buffer{1, 2, 3}), NewVector(space(), Stop),
		Progress{Bytes: 5}.Encode(space()), Progress{RoundTrips: RoundTrips{1, 2, 3, 4}}.Encode(space()),
	}
}

func TestDamagedMessagesAreRefusedOrSafe(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		for _, b := range samples(r) {
			for range 1 + r.IntN(4) {
				b[r.IntN(len(b))] = byte(r.Uint32())
			}
			decodeAll(t, b, r.IntN(2) == 0)
			decodeAll(t, b[:r.IntN(len(b))], true)
		}
	}
}

func FuzzDecoders(f *testing.F) {
	for _, b := range samples(rand.New(rand.NewPCG(7, 8))) {
		f.Add(b, true)
		f.Add(b, false)
	}
	f.Fuzz(decodeAll)
}

func FuzzParseAddress(f *testing.F) {
	f.Add("02:00:9C:41")
	f.Fuzz(func(t *testing.T, text string) {
		if name, err := ParseAddress(text); err == nil && !strings.EqualFold(FormatAddress(name), strings.TrimSpace(text)) {
			t.Errorf("%q gives %x", text, name)
		}
	})
}

func TestAnEmptyAddressSaysSo(t *testing.T) {
	if _, err := ParseAddress(" \n"); err == nil || !strings.Contains(err.Error(), "is empty") {
		t.Errorf("got %v", err)
	}
}
