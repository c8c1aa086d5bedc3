//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The arithmetic is that of Matrix.Compose, with no fused multiply-add.
//
// With q = (w, x, y, z) and q2 = q·2/|q|², each row of the rotation is A + B,
// where both are a shuffle of q times a shuffle of q2, and the diagonal is
// then taken from 1:
//
//	          A                      B
//	row 0:  y·y2  x·y2  x·z2       z·z2 -w·z2  w·y2
//	row 1:  x·y2  x·x2  y·z2       w·z2  z·z2 -w·x2
//	row 2:  x·z2  y·z2  x·x2      -w·y2  w·x2  y·y2
//
// Rows 0 and 1 share a register, one in each half. Row 2 fills both halves of
// another.

#define QW 0
#define QX 1
#define QY 2
#define QZ 3
#define NEG 0x80000000
#define ONE 0x3f800000
#define ALL 0xffffffff
#define PICK(a, b, c) $((a)|((b)<<2)|((c)<<4))

#define HALF(name, at, a, b, c, d) \
	DATA name<>+(at+0)(SB)/4, $a; \
	DATA name<>+(at+4)(SB)/4, $b; \
	DATA name<>+(at+8)(SB)/4, $c; \
	DATA name<>+(at+12)(SB)/4, $d

#define VECTOR(name, a, b, c, d, e, f, g, h) \
	HALF(name, 0, a, b, c, d); \
	HALF(name, 16, e, f, g, h); \
	GLOBL name<>(SB), RODATA|NOPTR, $32

VECTOR(pickA, QY, QX, QX, 0, QX, QX, QY, 0)
VECTOR(pickA2, QY, QY, QZ, 0, QY, QX, QZ, 0)
VECTOR(pickB, QZ, QW, QW, 0, QW, QZ, QW, 0)
VECTOR(pickB2, QZ, QZ, QY, 0, QZ, QZ, QX, 0)
VECTOR(signB01, 0, NEG, 0, 0, 0, 0, NEG, 0)
VECTOR(signB2, NEG, 0, 0, 0, NEG, 0, 0, 0)
VECTOR(diagSign01, NEG, 0, 0, 0, 0, NEG, 0, 0)
VECTOR(diagSign2, 0, 0, NEG, 0, 0, 0, NEG, 0)
VECTOR(diagOne01, ONE, 0, 0, 0, 0, ONE, 0, 0)
VECTOR(diagOne2, 0, 0, ONE, 0, 0, 0, ONE, 0)
VECTOR(first01, 0, 0, 0, 0, 1, 1, 1, 1)
VECTOR(first10, 1, 1, 1, 1, 0, 0, 0, 0)
VECTOR(lastLane, 0, 0, 0, ALL, 0, 0, 0, ALL)

DATA scalars<>+0(SB)/4, $0x40000000 // 2
DATA scalars<>+4(SB)/4, $0x0da24260 // minNorm
GLOBL scalars<>(SB), RODATA|NOPTR, $8

// func updateAVX2(t *Tree, runs []run)
TEXT ·updateAVX2(SB), NOSPLIT, $8-32
	MOVQ t+0(FP), AX
	MOVQ Tree_parents(AX), R8
	MOVQ Tree_locals(AX), R9
	MOVQ Tree_worlds(AX), R10
	MOVQ Tree_moved(AX), R11
	MOVQ Tree_broken(AX), R12
	MOVQ runs_base+8(FP), R13
	MOVQ runs_len+16(FP), AX
	MOVQ AX, left-8(SP)

	VBROADCASTSS scalars<>+0(SB), Y14
	VBROADCASTSS scalars<>+4(SB), Y13
	VMOVUPS      first01<>(SB), Y12
	VMOVUPS      lastLane<>(SB), Y11

nextRun:
	MOVQ run_locals(R13), SI // the live value
	MOVL run_first(R13), CX  // the node
	MOVL run_len(R13), DX
	ADDQ CX, DX              // the node after the run
	LEAQ (CX)(CX*4), DI
	LEAQ (R9)(DI*8), DI      // the cached local

node:
	MOVL    (R8)(CX*4), BX // the parent
	VMOVUPS (SI), Y0
	MOVQ    32(SI), AX
	CMPB    (R11)(BX*1), $0
	JNE     rebuild
	VXORPS  (DI), Y0, Y1
	VPTEST  Y1, Y1
	JNE     rebuild
	CMPQ    AX, 32(DI)
	JEQ     next

rebuild:
	VMOVUPS Y0, (DI)
	MOVQ    AX, 32(DI)
	MOVB    $1, (R11)(CX*1)

	// Y1 = q, Y2 = q2.
	VBROADCASTF128 Local_Rotation(SI), Y1
	VMULPS         Y1, Y1, Y2
	VSHUFPS        $0xb1, Y2, Y2, Y3
	VADDPS         Y3, Y2, Y2
	VSHUFPS        $0x4e, Y2, Y2, Y3
	VADDPS         Y3, Y2, Y2
	VMAXPS         Y2, Y13, Y2
	VDIVPS         Y2, Y14, Y2
	VMULPS         Y1, Y2, Y2

	// Y3 = rows 0 and 1 of the rotation.
	VPERMILPS pickA<>(SB), Y1, Y3
	VPERMILPS pickA2<>(SB), Y2, Y4
	VMULPS    Y4, Y3, Y3
	VPERMILPS pickB<>(SB), Y1, Y4
	VPERMILPS pickB2<>(SB), Y2, Y5
	VXORPS    signB01<>(SB), Y4, Y4
	VMULPS    Y5, Y4, Y4
	VADDPS    Y4, Y3, Y3
	VXORPS    diagSign01<>(SB), Y3, Y3
	VADDPS    diagOne01<>(SB), Y3, Y3

	// Y4 = row 2.
	VSHUFPS PICK(QX, QY, QX), Y1, Y1, Y4
	VSHUFPS PICK(QZ, QZ, QX), Y2, Y2, Y5
	VMULPS  Y5, Y4, Y4
	VSHUFPS PICK(QW, QW, QY), Y1, Y1, Y5
	VSHUFPS PICK(QY, QX, QY), Y2, Y2, Y6
	VXORPS  signB2<>(SB), Y5, Y5
	VMULPS  Y6, Y5, Y5
	VADDPS  Y5, Y4, Y4
	VXORPS  diagSign2<>(SB), Y4, Y4
	VADDPS  diagOne2<>(SB), Y4, Y4

	// Scale the columns, unless the scale is ±0 on all three axes.
	MOVL           Local_Scale(SI), AX
	ORL            (Local_Scale+4)(SI), AX
	ORL            (Local_Scale+8)(SI), AX
	ADDL           AX, AX
	JEQ            translate
	VBROADCASTF128 (Local_Scale-4)(SI), Y5
	VSHUFPS        PICK(1, 2, 3), Y5, Y5, Y5
	VMULPS         Y5, Y3, Y3
	VMULPS         Y5, Y4, Y4

translate:
	// The position is the last lane of each row. Y5 = rows 1 and 0.
	VPERMPS      Y0, Y12, Y0
	VBLENDPS     $0x88, Y0, Y3, Y3
	VBROADCASTSS (Local_Position+8)(SI), Y0
	VBLENDPS     $0x88, Y0, Y4, Y4
	VPERM2F128   $1, Y3, Y3, Y5

	LEAQ (BX)(BX*2), BX
	SHLQ $4, BX
	ADDQ R10, BX        // the parent's matrix

	// Y0 = rows 0 and 1 of the product.
	VMOVUPS   (BX), Y6
	VPERMILPS Y12, Y6, Y0
	VPERMILPS first10<>(SB), Y6, Y1
	VSHUFPS   $0xaa, Y6, Y6, Y2
	VMULPS    Y3, Y0, Y0
	VMULPS    Y5, Y1, Y1
	VMULPS    Y4, Y2, Y2
	VANDPS    Y11, Y6, Y6
	VADDPS    Y1, Y0, Y0
	VADDPS    Y6, Y2, Y2
	VADDPS    Y2, Y0, Y0

	// X1 = row 2 of the product.
	VBROADCASTSS 32(BX), X1
	VBROADCASTSS 36(BX), X2
	VBROADCASTSS 40(BX), X6
	VANDPS       32(BX), X11, X7
	VMULPS       X3, X1, X1
	VMULPS       X5, X2, X2
	VMULPS       X4, X6, X6
	VADDPS       X2, X1, X1
	VADDPS       X7, X6, X6
	VADDPS       X6, X1, X1

	// v - v is a NaN unless v is finite.
	VSUBPS    Y0, Y0, Y2
	VSUBPS    Y1, Y1, Y3
	VCMPPS    $3, Y3, Y2, Y2
	VMOVMSKPS Y2, AX
	TESTL     AX, AX
	SETNE     (R12)(CX*1)
	JNE       broken

store:
	LEAQ    (CX)(CX*2), AX
	SHLQ    $4, AX
	VMOVUPS Y0, (R10)(AX*1)
	VMOVUPS X1, 32(R10)(AX*1)

next:
	ADDQ $Local__size, SI
	ADDQ $Local__size, DI
	INCQ CX
	CMPQ CX, DX
	JLT  node
	ADDQ $run__size, R13
	DECQ left-8(SP)
	JNE  nextRun
	VZEROUPPER
	RET

broken:
	VMOVUPS (BX), Y0
	VMOVUPS 32(BX), X1
	JMP     store
