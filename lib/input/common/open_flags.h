/* Linux's flags for open, which logs print as a number, whatever system reads them. */
#ifndef INPUT_COMMON_OPEN_FLAGS_H
#define INPUT_COMMON_OPEN_FLAGS_H

#include <stdint.h>

/* As a sum of `enum system_flag`. Only flags that x86, Arm and RISC-V number alike are read. */
uint32_t open_flags_decode(uint64_t flags);

#endif
