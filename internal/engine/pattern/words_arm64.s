#include "textflag.h"

// Eight times step.
#define STRIDE 0xf1bbcdcbfa53e0a8

// V0 to V3 hold the states of a block's eight words, and V4 what takes them to the next block.
#define START \
	MOVD b_base+0(FP), R0;                   \
	MOVD b_len+8(FP), R1;                    \
	MOVD x+24(FP), R2;                       \
	MOVD $·lanes(SB), R3;                    \
	VLD1 (R3), [V0.D2, V1.D2, V2.D2, V3.D2]; \
	VDUP R2, V5.D2;                          \
	VADD V5.D2, V0.D2, V0.D2;                \
	VADD V5.D2, V1.D2, V1.D2;                \
	VADD V5.D2, V2.D2, V2.D2;                \
	VADD V5.D2, V3.D2, V3.D2;                \
	MOVD $STRIDE, R2;                        \
	VDUP R2, V4.D2

#define NEXT(state, w) \
	VUSHR $32, state.D2, w.D2;     \
	VEOR  state.B16, w.B16, w.B16; \
	VADD  V4.D2, state.D2, state.D2

// MATCH gathers in sum how got differs from the next two words.
#define MATCH(state, w, got, sum) \
	NEXT(state, w);             \
	VEOR got.B16, w.B16, w.B16; \
	VORR w.B16, sum.B16, sum.B16

// func fillNEON(b []byte, x uint64)
TEXT ·fillNEON(SB), NOSPLIT, $0-32
	START
	CBZ R1, done

loop:
	NEXT(V0, V16)
	NEXT(V1, V17)
	NEXT(V2, V18)
	NEXT(V3, V19)
	VST1.P [V16.D2, V17.D2, V18.D2, V19.D2], 64(R0)
	SUBS   $64, R1
	BGT    loop

done:
	RET

// func matchNEON(b []byte, x uint64) bool
TEXT ·matchNEON(SB), NOSPLIT, $0-33
	START
	VMOVI $0, V24.B16
	VMOVI $0, V25.B16
	VMOVI $0, V26.B16
	VMOVI $0, V27.B16
	CBZ   R1, done

loop:
	VLD1.P 64(R0), [V20.D2, V21.D2, V22.D2, V23.D2]
	MATCH(V0, V16, V20, V24)
	MATCH(V1, V17, V21, V25)
	MATCH(V2, V18, V22, V26)
	MATCH(V3, V19, V23, V27)
	SUBS   $64, R1
	BGT    loop

done:
	VORR V25.B16, V24.B16, V24.B16
	VORR V27.B16, V26.B16, V26.B16
	VORR V26.B16, V24.B16, V24.B16
	VMOV V24.D[0], R2
	VMOV V24.D[1], R3
	ORR  R3, R2
	CMP  $0, R2
	CSET EQ, R2
	MOVB R2, ret+32(FP)
	RET
