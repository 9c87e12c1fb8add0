/* The table of secrets that fixed text gives away: an issuer's prefix, or the words before them. */
#ifndef REDACT_SHAPES_H
#define REDACT_SHAPES_H

#include <stddef.h>

enum caution {
    ANYWHERE,      /* the prefix is so rare that it may be glued to other text */
    AT_WORD_START, /* no letter or digit may precede it */
    IF_RANDOM,     /* ...and the rest must not be made of words, as in "sk-learn-style-estimator" */
    IF_FILLED_IN,  /* a person chooses it, so it may be a stand-in such as `$PASSWORD` */
    INSIDE,        /* the prefix is a signature in the middle of the token */
    NEVER,         /* no token: passed over, so that it is not searched again from within */
};

/* `rest` is a pattern for what follows the prefix. If it has a group, only that is secret. */
struct shape {
    const char *kind;
    const char *prefix;
    const char *rest;
    enum caution caution;
};

extern const struct shape shapes[];
extern const size_t shape_count;

#endif
