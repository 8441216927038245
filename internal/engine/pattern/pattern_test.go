package pattern

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"strings"
	"testing"
)

// reference computes one byte from the definition alone.
func reference(s Stream, offset int64) byte {
	x := s.key + uint64(offset/8)*step
	return byte((x ^ x>>32) >> (offset % 8 * 8))
}

func TestFillFollowsTheDefinitionAtAnyOffsetAndAlignment(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		s, offset := Keyed(r.Uint64(), r.IntN(9)), r.Int64N(1<<r.IntN(50))
		start, size := 1+r.IntN(32), r.IntN(1<<r.IntN(11))
		all := bytes.Repeat([]byte{0xaa}, start+size+8)
		want := bytes.Clone(all)
		for n := range size {
			want[start+n] = reference(s, offset+int64(n))
		}
		s.Fill(all[start:start+size], offset)
		if !bytes.Equal(all, want) || !s.Matches(all[start:start+size], offset) {
			t.Fatalf("%d bytes at offset %d: got %x, want %x", size, offset, all, want)
		}
	}
}

func TestEveryByteIsCheckedAndLocated(t *testing.T) {
	for _, s := range []Stream{Classic(), Keyed(7, 1)} {
		for _, size := range []int{1, 7, 8, 9, 23, 37, 300, 4200} {
			for offset := int64(5 << 30); offset < 5<<30+8; offset += 3 {
				b := make([]byte, size)
				s.Fill(b, offset)
				for n := range b {
					b[n] ^= 0x80
					m, found := s.Locate(b, offset)
					if s.Matches(b, offset) || !found || m.Offset != offset+int64(n) || m.Actual[0] != b[n] || m.Expected[0] != b[n]^0x80 {
						t.Fatalf("byte %d of %d at offset %d: %+v", n, size, offset, m)
					}
					b[n] ^= 0x80
				}
			}
		}
	}
}

func TestOtherRunsSessionsAndOffsetsDoNotVerify(t *testing.T) {
	b := make([]byte, 16)
	Keyed(1, 2).Fill(b, 76)
	if Keyed(2, 2).Matches(b, 76) || Keyed(1, 3).Matches(b, 76) || Keyed(2, 1).Matches(b, 76) {
		t.Error("another stream verifies")
	}
	for shift := range 50 {
		if Keyed(1, 2).Matches(b, 76+1<<shift) || Keyed(1, 2).Matches(b, 76+76<<shift) {
			t.Errorf("data displaced by 2^%d verifies", shift)
		}
	}
}

// A one-byte buffer is reused at a fixed distance, and must not hold the same each time.
func TestSingleBytesVaryAtPowerOfTwoDistances(t *testing.T) {
	s := Keyed(3, 0)
	for shift := range 24 {
		same := 0
		for n := range int64(256) {
			if reference(s, n<<shift) == reference(s, (n+1)<<shift) {
				same++
			}
		}
		if same > 32 {
			t.Errorf("at distance 2^%d, %d of 256 bytes repeat", shift, same)
		}
	}
}

func TestThePayloadIsFixed(t *testing.T) {
	b := make([]byte, 12)
	Keyed(42, 1).Fill(b, 5)
	if hex.EncodeToString(b) != "8757aa4bce5105f5008f487d" {
		t.Errorf("the keyed stream changed to %x", b)
	}
	b = make([]byte, 200)
	Classic().Fill(b, 76*1000+3)
	if len(text) != 76 || string(b) != strings.Repeat(text, 3)[3:203] {
		t.Errorf("the classic stream is %q", b)
	}
}
