//go:build !purego

#include "textflag.h"

// func repeatBlock(dst, block []byte)
TEXT ·repeatBlock(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	ADDQ DI, R8
	MOVQ block_base+24(FP), R9
	MOVQ block_len+32(FP), R10
	ADDQ R9, R10

nextBlock:
	CMPQ DI, R8
	JAE  done
	MOVQ R9, SI

nextLine:
	MOVOU  (SI), X0
	MOVOU  16(SI), X1
	MOVOU  32(SI), X2
	MOVOU  48(SI), X3
	MOVNTO X0, (DI)
	MOVNTO X1, 16(DI)
	MOVNTO X2, 32(DI)
	MOVNTO X3, 48(DI)
	ADDQ   $64, SI
	ADDQ   $64, DI
	CMPQ   SI, R10
	JB     nextLine
	JMP    nextBlock

done:
	SFENCE
	RET
