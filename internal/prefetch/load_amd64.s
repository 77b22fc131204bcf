//go:build gc

#include "textflag.h"

// On AMD, the hints for the outer caches gain almost nothing here.
TEXT ·load(SB), NOSPLIT, $0-24
	MOVQ lines_base+0(FP), SI
	MOVQ lines_len+8(FP), CX

next:
	TESTQ      CX, CX
	JEQ        done
	MOVQ       (SI), AX
	PREFETCHT0 (AX)
	ADDQ       $8, SI
	DECQ       CX
	JMP        next

done:
	RET
