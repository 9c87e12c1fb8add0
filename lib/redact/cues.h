/*
 * The short pieces of text near which a secret can be, such as "ghp_" or "password", found in one
 * pass. Most text has none, and nothing slower is run on it. A zeroed struct is empty.
 */
#ifndef REDACT_CUES_H
#define REDACT_CUES_H

#include "mcpsift/bytes.h"

enum {
    CUE_MINIMUM = 3,
    CUE_SLOT_BITS = 15,
};

enum cue_kind {
    CUE_SHAPE,   /* the prefix of a token */
    CUE_NAME,    /* a word of a name; any case, and no lower-case letter may follow */
    CUE_COMMAND, /* a program that takes a password after a short option */
    CUE_PIPE,    /* a sign that a program reads a secret from its standard input */
    CUE_INSERT,
    CUE_CLUSTER_OBJECT,
    CUE_URL,
    CUE_AT_SIGN, /* always looked for */
    CUE_HOME,
    CUE_BASE64, /* how JSON or PEM begins in base64 */
    CUE_OTHER,  /* only a reason to look closer, such as an escape that could hide a cue */
    CUE_KIND_COUNT,
};

struct cue {
    struct bytes text;
    enum cue_kind kind;
    size_t row; /* in the table that it came from */
    uint16_t next;
};

struct cues {
    struct cue *items;
    size_t count;
    size_t capacity;
    uint16_t slots[1 << CUE_SLOT_BITS]; /* places in `items`, from 1 */
};

/* `text` is borrowed, and has at least CUE_MINIMUM bytes. */
void cues_add(struct cues *cues, const char *text, enum cue_kind kind, size_t row);

/* Calls `found` for each cue in order. With no callback, only says whether there is one. */
bool cues_find(const struct cues *cues, struct bytes text,
               void (*found)(void *owner, const struct cue *cue, const char *place), void *owner);

void cues_free(struct cues *cues);

#endif
