//go:build gc

#include "textflag.h"

// On AMD, the hints for the outer caches gain almost nothing here.
TEXT ·line(SB), NOSPLIT, $0-8
	MOVQ       address+0(FP), AX
	PREFETCHT0 (AX)
	RET
