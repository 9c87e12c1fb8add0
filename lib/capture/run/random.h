/* Text that nobody can guess. */
#ifndef CAPTURE_RUN_RANDOM_H
#define CAPTURE_RUN_RANDOM_H

#include "base/arena.h"

#define RANDOM_DIGITS "0123456789"
#define RANDOM_LOWER "abcdefghijklmnopqrstuvwxyz"
#define RANDOM_UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define RANDOM_HEX RANDOM_DIGITS "abcdef"

char random_character(const char *alphabet);
const char *random_text(struct arena *arena, const char *alphabet, size_t size);

#endif
