/* Guessing which word someone meant. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include "mcpsift/bytes.h"

/* The choice that is the fewest edits from `word`. `choices` ends with NULL; NULL if empty. */
const char *spelling_nearest(struct bytes word, const char *const *choices);

#endif
