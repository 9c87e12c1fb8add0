/* Text that nobody can guess. */
#ifndef CAPTURE_RUN_RANDOM_H
#define CAPTURE_RUN_RANDOM_H

#include "base/arena.h"
#include "base/ascii.h"

#define RANDOM_HEX DIGITS "abcdef"

char random_character(const char *alphabet);
const char *random_text(struct arena *arena, const char *alphabet, size_t size);

#endif
