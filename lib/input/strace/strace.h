/* The output of strace, in any spelling. mcpsift-strace(7) lists them. */
#ifndef INPUT_STRACE_STRACE_H
#define INPUT_STRACE_STRACE_H

#include "input/reader.h"

extern const struct format strace_format;

#endif
