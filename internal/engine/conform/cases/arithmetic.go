package cases

import (
	"cmp"
	"encoding/binary"
	"math"
	"runtime"
	"strings"

	"fabt/internal/work/program"
)

// number is a value that every datatype holds exactly, or wraps. Only a complex type has the second part.
type number struct{ re, im int64 }

// Each column has another order of target and comparand, or of target and operand, or a zero.
var (
	targets    = []number{{5, 1}, {-3, 2}, {0, 0}, {7, -1}, {6, 3}, {0, 0}}
	operands   = []number{{2, 3}, {4, 1}, {6, 2}, {9, 4}, {0, 0}, {0, 0}}
	comparands = []number{{5, 1}, {1, 2}, {-2, 0}, {9, 1}, {6, 4}, {0, 0}}
)

func isComplex(d program.Datatype) bool { return strings.HasSuffix(string(d), "COMPLEX") }
func isInteger(d program.Datatype) bool { return strings.Contains(string(d), "INT") }

func isLongDouble(d program.Datatype) bool { return strings.Contains(string(d), "LONG") }

// longDoubleBytes is how many of a long double's 16 bytes hold its value, or 0 if that is unknown.
var longDoubleBytes = map[string]int{"amd64": 10, "arm64": 16, "riscv64": 16}[runtime.GOARCH]

// values says what memory holds after some numbers were stored in it. Their padding may be anything.
func values(d program.Datatype, offset int, b []byte) []program.Piece {
	pieces := []program.Piece{program.Exactly(offset, b)}
	for at := 0; isLongDouble(d) && longDoubleBytes < 16 && at < len(b); at += 16 {
		pieces = append(pieces, program.Fill(program.Any, program.Segment{Offset: offset + at + longDoubleBytes, Size: 16 - longDoubleBytes})...)
	}
	return pieces
}

// longDouble widens a whole number to IEEE's binary128, or to the x87's 80 bits.
func longDouble(n int64) []byte {
	bits := math.Float64bits(float64(n))
	if n == 0 {
		return make([]byte, 16)
	}
	head, fraction := bits>>63<<15|(bits>>52&0x7ff+16383-1023), bits<<12
	low, high := fraction<<48, head<<48|fraction>>16
	if longDoubleBytes < 16 {
		low, high = 1<<63|fraction>>1, head
	}
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, low), high)
}

// defined is false for bits of what is no integer, and for the order of complex numbers.
func defined(o program.Operation, d program.Datatype) bool {
	switch o {
	case "FI_BOR", "FI_BAND", "FI_BXOR", "FI_MSWAP":
		return isInteger(d)
	case "FI_MIN", "FI_MAX", "FI_CSWAP_LE", "FI_CSWAP_LT", "FI_CSWAP_GE", "FI_CSWAP_GT":
		return !isComplex(d)
	}
	return true
}

// compute gives the bytes of an atomic's target before and after, and of its operand and comparand.
func compute(o program.Operation, d program.Datatype, count int) (before, operand, comparand, after []byte) {
	for i := range count {
		t, b, c := targets[i%len(targets)], operands[i%len(targets)], comparands[i%len(targets)]
		if !isComplex(d) {
			t.im, b.im, c.im = 0, 0, 0
		}
		before, operand = append(before, encode(d, t)...), append(operand, encode(d, b)...)
		comparand, after = append(comparand, encode(d, c)...), append(after, encode(d, apply(o, d, t, b, c))...)
	}
	return before, operand, comparand, after
}

// apply follows the pseudo-code of fi_atomic(3).
func apply(o program.Operation, d program.Datatype, target, operand, comparand number) number {
	order := func(a, b number) int {
		if strings.Contains(string(d), "UINT") {
			return cmp.Compare(uint64(a.re), uint64(b.re))
		}
		return cmp.Compare(a.re, b.re)
	}
	truth := func(b bool) number { return number{re: int64(program.Truth(b))} }
	set, given, rank := target != number{}, operand != number{}, order(comparand, target)
	computed, computes := map[program.Operation]number{
		"FI_SUM":  {target.re + operand.re, target.im + operand.im},
		"FI_PROD": {target.re*operand.re - target.im*operand.im, target.re*operand.im + target.im*operand.re},
		"FI_LOR":  truth(set || given), "FI_LAND": truth(set && given), "FI_LXOR": truth(set != given),
		"FI_BOR": {re: target.re | operand.re}, "FI_BAND": {re: target.re & operand.re}, "FI_BXOR": {re: target.re ^ operand.re},
		"FI_MSWAP": {re: operand.re&comparand.re | target.re&^comparand.re},
	}[o]
	replaces := map[program.Operation]bool{
		"FI_MIN": order(operand, target) < 0, "FI_MAX": order(operand, target) > 0, "FI_ATOMIC_WRITE": true,
		"FI_CSWAP": comparand == target, "FI_CSWAP_NE": comparand != target,
		"FI_CSWAP_LE": rank <= 0, "FI_CSWAP_LT": rank < 0, "FI_CSWAP_GE": rank >= 0, "FI_CSWAP_GT": rank > 0,
	}[o]
	switch {
	case computes:
		return computed
	case replaces:
		return operand
	}
	return target
}

func encode(d program.Datatype, n number) (b []byte) {
	if isInteger(d) {
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(n.re)), uint64(n.re>>63))[:d.Size()]
	}
	for _, part := range []int64{n.re, n.im} {
		switch {
		case isLongDouble(d):
			b = append(b, longDouble(part)...)
		case strings.HasPrefix(string(d), "FI_FLOAT"):
			b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(part)))
		default:
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(float64(part)))
		}
	}
	return b[:d.Size()]
}
