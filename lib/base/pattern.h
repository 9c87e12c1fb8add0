/* PCRE2 patterns, compiled to machine code and matched under limits. One thread uses each. */
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include "mcpsift/bytes.h"
#include "mcpsift/error.h"

struct pattern;

enum pattern_flag {
    PATTERN_UTF8 = 1 << 0,       /* match characters, and let invalid bytes match nothing */
    PATTERN_ECMASCRIPT = 1 << 1, /* as JSON Schema reads it: \uXXXX, and $ only at the very end */
    PATTERN_CASELESS = 1 << 2,
};

enum pattern_result {
    PATTERN_NO_MATCH,
    PATTERN_MATCH,
    PATTERN_GAVE_UP, /* past the match limit, so neither is known */
};

/* NULL, with the cause and its offset in `error`, if `source` is no pattern. */
struct pattern *pattern_new(struct bytes source, unsigned flags, struct error *error);
void pattern_free(struct pattern *pattern);

/* Lowers the number of steps that each later search may take. */
void pattern_set_limit(struct pattern *pattern, size_t steps);

enum pattern_result pattern_search(struct pattern *pattern, struct bytes text, size_t offset);

/* A group of the last match, within its text. Group 0 is all of it. Absent if it took no part. */
struct bytes pattern_group(const struct pattern *pattern, unsigned group);

#endif
