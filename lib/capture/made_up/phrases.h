/* Names and descriptions as lower-case words with one space between them: "get order id". */
#ifndef CAPTURE_MADE_UP_PHRASES_H
#define CAPTURE_MADE_UP_PHRASES_H

#include <jansson.h>

#include "base/arena.h"

/* Splits camelCase too, and makes each word singular. It lies in `arena`, and ends in NUL. */
struct bytes phrase_of(struct arena *arena, struct bytes text);

struct bytes phrase_first_word(struct bytes phrase);
struct bytes phrase_last_word(struct bytes phrase);

/* Whether `words` stand in it in a row. False if there are none. */
bool phrase_has(struct bytes phrase, struct bytes words);

/* The first of its words that `others` has too, or an absent span. */
struct bytes phrase_shared_word(struct bytes phrase, struct bytes others);

static inline bool phrase_has_any(struct bytes phrase, const char *words)
{
    return phrase_shared_word(phrase, bytes_of(words)).size > 0;
}

/* Whether it has one of the alternatives in "time zone|timezone". */
bool phrase_has_one_of(struct bytes phrase, const char *alternatives);

/* Of a text as it was written: a new array of the first short things that it has in quotes. */
json_t *phrase_quotations(struct bytes text, size_t limit);

#endif
