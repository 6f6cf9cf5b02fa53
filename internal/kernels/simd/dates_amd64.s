//go:build !purego

#include "textflag.h"

// The shuffle of a date into three words: its year, its month and day, and its dashes.
DATA parts<>+0(SB)/8, $0x0908060503020100
DATA parts<>+8(SB)/8, $0x8080808080800704
GLOBL parts<>(SB), RODATA|NOPTR, $16

// Each month's days outside a leap year, less one.
DATA lastDays<>+0(SB)/8, $0x1E1D1E1D1E1B1E00
DATA lastDays<>+8(SB)/8, $0x0000001E1D1E1D1E
GLOBL lastDays<>(SB), RODATA|NOPTR, $16

#define BROADCAST(word, x, y) \
	MOVL         $word, AX \
	VMOVD        AX, x     \
	VPBROADCASTD x, y

// LOAD reads a row and the fourth after it, from no later than the last 16 bytes.
#define LOAD(row, x, y) \
	MOVL        (8*row)(R8)(BX*8), AX    \
	MOVL        (8*row+32)(R8)(BX*8), DX \
	CMPQ        AX, R9                   \
	CMOVQHI     R9, AX                   \
	CMPQ        DX, R9                   \
	CMOVQHI     R9, DX                   \
	VMOVDQU     (SI)(AX*1), x            \
	VINSERTI128 $1, (SI)(DX*1), y, y     \
	VPSHUFB     Y15, y, y

// func datesAVX2(values []int64, missed []int32, data []byte, spans []vector.Span) (count int)
TEXT ·datesAVX2(SB), NOSPLIT, $0-104
	MOVQ           values_base+0(FP), DI
	MOVQ           missed_base+24(FP), R10
	MOVQ           data_base+48(FP), SI
	MOVQ           data_len+56(FP), R9
	MOVQ           spans_base+72(FP), R8
	SUBQ           $16, R9
	XORL           BX, BX
	XORL           R11, R11
	VBROADCASTI128 parts<>(SB), Y15
	VBROADCASTI128 lastDays<>(SB), Y14
	VMOVD          R9, X13
	VPBROADCASTD   X13, Y13
	BROADCAST(0x30303030, X12, Y12)
	BROADCAST(0x010A010A, X11, Y11)
	BROADCAST(1, X10, Y10)
	VPXOR          Y9, Y9, Y9

eight:
	LOAD(0, X0, Y0)
	LOAD(1, X1, Y1)
	LOAD(2, X2, Y2)
	LOAD(3, X3, Y3)
	VPUNPCKLDQ  Y1, Y0, Y4
	VPUNPCKLDQ  Y3, Y2, Y5
	VPUNPCKHDQ  Y1, Y0, Y0
	VPUNPCKHDQ  Y3, Y2, Y2
	VPUNPCKLQDQ Y2, Y0, Y8
	VPUNPCKLQDQ Y5, Y4, Y0
	VPUNPCKHQDQ Y5, Y4, Y1

	// Y8 collects what is wrong: the dashes, the digits, the length or the place.
	BROADCAST(0x2D2D, X7, Y7)
	VPXOR    Y7, Y8, Y8
	VPXOR    Y12, Y0, Y0
	VPXOR    Y12, Y1, Y1
	VPMAXUB  Y0, Y1, Y2
	BROADCAST(0x09090909, X7, Y7)
	VPSUBUSB Y7, Y2, Y2
	VPOR     Y2, Y8, Y8
	VMOVDQU  (R8)(BX*8), Y2
	VSHUFPS  $0x88, 32(R8)(BX*8), Y2, Y3
	VSHUFPS  $0xDD, 32(R8)(BX*8), Y2, Y2
	VPSUBD   Y3, Y2, Y2
	BROADCAST(10, X7, Y7)
	VPXOR    Y7, Y2, Y2
	VPMAXUD  Y13, Y3, Y3
	VPXOR    Y13, Y3, Y3
	VPOR     Y3, Y2, Y2
	VPERMQ   $0xD8, Y2, Y2
	VPOR     Y2, Y8, Y8

	// Y0 is the year, Y1 the month, and Y2 the day from 0. Each must be in range.
	VPMADDUBSW Y11, Y0, Y0
	BROADCAST(0x00010064, X7, Y7)
	VPMADDWD   Y7, Y0, Y0
	VPMADDUBSW Y11, Y1, Y1
	VPSRLD     $16, Y1, Y2
	VPSUBD     Y10, Y2, Y2
	VPMADDWD   Y10, Y1, Y1
	VPCMPEQD   Y9, Y0, Y3
	VPOR       Y3, Y8, Y8
	VPSHUFB    Y1, Y14, Y3
	VPMAXUD    Y2, Y3, Y4
	VPXOR      Y3, Y4, Y4
	VPOR       Y4, Y8, Y8
	BROADCAST(12, X6, Y6)
	VPCMPEQD   Y9, Y1, Y3
	VPCMPGTD   Y6, Y1, Y4
	VPOR       Y3, Y8, Y8
	VPOR       Y4, Y8, Y8

	// January and February are months 13 and 14 of the year before.
	BROADCAST(3, X7, Y7)
	VPCMPGTD Y1, Y7, Y3
	VPADDD   Y3, Y0, Y0
	VPAND    Y6, Y3, Y3
	VPADDD   Y3, Y1, Y1

	// The days before the month are (979*month - 2919) / 32, and year/100 is year*5243 >> 19.
	BROADCAST(979, X7, Y7)
	VPMADDWD Y7, Y1, Y1
	BROADCAST((2919+32*719468), X7, Y7) // and those up to 1970
	VPSUBD   Y7, Y1, Y1
	VPSRAD   $5, Y1, Y1
	VPADDD   Y1, Y2, Y2
	BROADCAST(1461, X7, Y7)
	VPMADDWD Y7, Y0, Y1
	VPSRLD   $2, Y1, Y1
	VPADDD   Y1, Y2, Y2
	BROADCAST(5243, X7, Y7)
	VPMADDWD Y7, Y0, Y0
	VPSRLD   $19, Y0, Y0
	VPSUBD   Y0, Y2, Y2
	VPSRLD   $2, Y0, Y0
	VPADDD   Y0, Y2, Y2

	VEXTRACTI128 $1, Y2, X3
	VPMOVSXDQ    X2, Y2
	VPMOVSXDQ    X3, Y3
	VMOVDQU      Y2, (DI)(BX*8)
	VMOVDQU      Y3, 32(DI)(BX*8)
	VPCMPEQD     Y9, Y8, Y8
	VMOVMSKPS    Y8, CX
	XORL         $0xFF, CX
	JZ           next

miss:
	BSFL CX, AX
	ADDL BX, AX
	MOVL AX, (R10)(R11*4)
	INCQ R11
	LEAL -1(CX), AX
	ANDL AX, CX
	JNZ  miss

next:
	ADDQ $8, BX
	CMPQ BX, spans_len+80(FP)
	JLT  eight
	MOVQ R11, count+96(FP)
	VZEROUPPER
	RET
