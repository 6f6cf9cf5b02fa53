//go:build !purego

#include "textflag.h"

// func candidateAVX2(text, part []byte, ignored byte) int
TEXT ·candidateAVX2(SB), NOSPLIT, $0-64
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
	MOVBLZX ignored+48(FP), AX
	VMOVD AX, X6
	VPBROADCASTB X6, Y6
	VPOR Y6, Y0, Y0
	VPOR Y6, Y1, Y1
	VPOR Y6, Y2, Y2
	ADDQ SI, BX
	LEAQ -1(SI)(DX*1), DX
	XORQ AX, AX

places:
	VPOR      (SI)(AX*1), Y6, Y3
	VPOR      (BX)(AX*1), Y6, Y4
	VPOR      (DX)(AX*1), Y6, Y5
	VPCMPEQB  Y3, Y0, Y3
	VPCMPEQB  Y4, Y1, Y4
	VPCMPEQB  Y5, Y2, Y5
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
	MOVQ AX, ret+56(FP)
	VZEROUPPER
	RET
