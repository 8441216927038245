#include "textflag.h"

// In each function, vector 0 holds the states of a block's words, and vector 1
// what takes them to the next block. Vector 6 gathers the differences.

#define START(stride, states, strides) \
	MOVQ         b_base+0(FP), DI;           \
	MOVQ         b_len+8(FP), CX;            \
	VPBROADCASTQ x+24(FP), states;           \
	VPADDQ       ·lanes(SB), states, states; \
	MOVQ         $stride, AX;                \
	VMOVQ        AX, X1;                     \
	VPBROADCASTQ X1, strides

// BLOCKS applies an operation to CX bytes at DI: four blocks at a time, then singly.
#define BLOCKS(operation, size) \
	JMP  more;           \
four:                        \
	operation(0);        \
	operation(size);     \
	operation((2*size)); \
	operation((3*size)); \
	ADDQ $(4*size), DI;  \
more:                        \
	SUBQ $(4*size), CX;  \
	JGE  four;           \
	ADDQ $(4*size), CX;  \
	JZ   done;           \
one:                         \
	operation(0);        \
	ADDQ $size, DI;      \
	SUBQ $size, CX;      \
	JG   one;            \
done:

// Four and eight times step.
#define STRIDE256 0x78dde6e5fd29f054
#define STRIDE512 0xf1bbcdcbfa53e0a8

#define FILL256(offset) \
	VPSRLQ  $32, Y0, Y2; \
	VPXOR   Y0, Y2, Y2;  \
	VPADDQ  Y1, Y0, Y0;  \
	VMOVDQU Y2, offset(DI)

#define MATCH256(offset) \
	VPSRLQ $32, Y0, Y2;        \
	VPXOR  Y0, Y2, Y2;         \
	VPADDQ Y1, Y0, Y0;         \
	VPXOR  offset(DI), Y2, Y2; \
	VPOR   Y2, Y6, Y6

#define FILL512(offset) \
	VPSRLQ    $32, Z0, Z2; \
	VPXORQ    Z0, Z2, Z2;  \
	VPADDQ    Z1, Z0, Z0;  \
	VMOVDQU64 Z2, offset(DI)

// The truth table 0x96 is the xor of three.
#define MATCH512(offset) \
	VPSRLQ     $32, Z0, Z2;               \
	VPTERNLOGQ $0x96, offset(DI), Z0, Z2; \
	VPADDQ     Z1, Z0, Z0;                \
	VPORQ      Z2, Z6, Z6

// func fillAVX2(b []byte, x uint64)
TEXT ·fillAVX2(SB), NOSPLIT, $0-32
	START(STRIDE256, Y0, Y1)
	BLOCKS(FILL256, 32)
	VZEROUPPER
	RET

// func matchAVX2(b []byte, x uint64) bool
TEXT ·matchAVX2(SB), NOSPLIT, $0-33
	START(STRIDE256, Y0, Y1)
	VPXOR  Y6, Y6, Y6
	BLOCKS(MATCH256, 32)
	VPTEST Y6, Y6
	SETEQ  ret+32(FP)
	VZEROUPPER
	RET

// func fillAVX512(b []byte, x uint64)
TEXT ·fillAVX512(SB), NOSPLIT, $0-32
	START(STRIDE512, Z0, Z1)
	BLOCKS(FILL512, 64)
	VZEROUPPER
	RET

// func matchAVX512(b []byte, x uint64) bool
TEXT ·matchAVX512(SB), NOSPLIT, $0-33
	START(STRIDE512, Z0, Z1)
	VPXORQ   Z6, Z6, Z6
	BLOCKS(MATCH512, 64)
	VPTESTMQ Z6, Z6, K1
	KORTESTW K1, K1
	SETEQ    ret+32(FP)
	VZEROUPPER
	RET
