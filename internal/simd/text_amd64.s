//go:build !purego

#include "textflag.h"

// func candidateAVX2(text, part []byte) int
TEXT ·candidateAVX2(SB), NOSPLIT, $0-56
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), CX
	MOVQ part_base+24(FP), DI
	MOVQ part_len+32(FP), DX
	SUBQ DX, CX                // the last place where part fits
	MOVQ DX, BX
	SHRQ $1, BX
	VPBROADCASTB (DI), Y0
	VPBROADCASTB (DI)(BX*1), Y1
	VPBROADCASTB -1(DI)(DX*1), Y2
	ADDQ SI, BX
	LEAQ -1(SI)(DX*1), DX
	XORQ AX, AX

places:
	VPCMPEQB  (SI)(AX*1), Y0, Y3
	VPCMPEQB  (BX)(AX*1), Y1, Y4
	VPCMPEQB  (DX)(AX*1), Y2, Y5
	VPAND     Y4, Y3, Y3
	VPAND     Y5, Y3, Y3
	VPMOVMSKB Y3, DI
	TZCNTL    DI, R8           // 32, and a carry, if there is none
	JCC       found
	ADDQ      $32, AX
	CMPQ      AX, CX
	JLE       places
	XORQ      R8, R8

found:
	ADDQ R8, AX
	MOVQ AX, ret+48(FP)
	VZEROUPPER
	RET
