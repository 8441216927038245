#include "textflag.h"

// Y0 holds the states of four words, and Y1 the stride. NEXT leaves those words in w.
#define NEXT(w) \
	VPSRLQ $32, Y0, w; \
	VPXOR  Y0, w, w;   \
	VPADDQ Y1, Y0, Y0

#define FILL(offset, w) \
	NEXT(w); \
	VMOVDQU w, offset(DI)

#define MATCH(offset, w) \
	NEXT(w);                \
	VPXOR offset(DI), w, w; \
	VPOR  w, Y6, Y6

// func fillAVX2(b *byte, n int, lanes *[4]uint64, stride uint64)
TEXT ·fillAVX2(SB), NOSPLIT, $0-32
	MOVQ         b+0(FP), DI
	MOVQ         n+8(FP), CX
	MOVQ         lanes+16(FP), AX
	MOVQ         stride+24(FP), BX
	VMOVDQU      (AX), Y0
	VMOVQ        BX, X1
	VPBROADCASTQ X1, Y1

loop:
	FILL(0, Y2)
	FILL(32, Y3)
	FILL(64, Y4)
	FILL(96, Y5)
	ADDQ $128, DI
	SUBQ $128, CX
	JNZ  loop
	VZEROUPPER
	RET

// func matchAVX2(b *byte, n int, lanes *[4]uint64, stride uint64) bool
TEXT ·matchAVX2(SB), NOSPLIT, $0-33
	MOVQ         b+0(FP), DI
	MOVQ         n+8(FP), CX
	MOVQ         lanes+16(FP), AX
	MOVQ         stride+24(FP), BX
	VMOVDQU      (AX), Y0
	VMOVQ        BX, X1
	VPBROADCASTQ X1, Y1
	VPXOR        Y6, Y6, Y6

loop:
	MATCH(0, Y2)
	MATCH(32, Y3)
	MATCH(64, Y4)
	MATCH(96, Y5)
	ADDQ   $128, DI
	SUBQ   $128, CX
	JNZ    loop
	VPTEST Y6, Y6
	SETEQ  ret+32(FP)
	VZEROUPPER
	RET
