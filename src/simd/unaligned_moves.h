#pragma once

// Windows aligns the stack to 16 bytes, yet GCC spills wider registers to it with moves that need
// more (its bug 54412). These assembler macros turn each such move into its unaligned twin, which
// is as fast. The assembler's own option for that is a flag that R CMD check calls unportable.
#define PCRIDGE_REPLACE(aligned, unaligned) \
  __asm__(".macro " #aligned " operands:vararg\n" #unaligned " \\operands\n.endm")
PCRIDGE_REPLACE(vmovapd, vmovupd);
PCRIDGE_REPLACE(vmovaps, vmovups);
PCRIDGE_REPLACE(vmovdqa, vmovdqu);
PCRIDGE_REPLACE(vmovdqa32, vmovdqu32);
PCRIDGE_REPLACE(vmovdqa64, vmovdqu64);
#undef PCRIDGE_REPLACE
