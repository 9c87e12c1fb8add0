/*
 * Finds the secrets in one JSON value. It goes down through strings, escapes, base64 and JSON
 * inside strings, and brings each mark back up to the place where the secret is written.
 */
#ifndef REDACT_FINDER_H
#define REDACT_FINDER_H

#include "base/hash_map.h"
#include "redact/cues.h"
#include "redact/homes.h"
#include "json/wire.h"

enum finder_task {
    FIND_NEW = 1 << 0,   /* by shape, name or pattern */
    FIND_KNOWN = 1 << 1, /* what was found elsewhere */
};

enum {
    FINDER_LAYER_LIMIT = 12,
};

struct finder {
    struct marks marks;
    struct buffer project; /* its path, which is spared */
    struct homes homes;    /* whose names it finds */
    struct cues cues;
    struct shapes *shapes;

    struct hash_map harmless; /* values in which FIND_NEW has found nothing */
    unsigned tasks;
    bool in_key;
    bool in_recurring;
    size_t decodings; /* of base64, so far */
    struct finder_layer {
        struct buffer text;
        struct wire_scanner scanner;
    } layers[FINDER_LAYER_LIMIT];
};

/* Borrows its arguments. */
struct finder *finder_new(struct secrets *secrets, const struct redact_settings *settings);
void finder_free(struct finder *finder);

/* The marks in `json`, until the next search. `tasks` is a sum of `enum finder_task`. */
struct marks *finder_search(struct finder *finder, struct bytes json, unsigned tasks);

/* The rest is what finder.c and finder_text.c share. Layers from `depth` on are free to use. */

void finder_add_cues(struct finder *finder);

/* Each adds to the marks of the search that is under way. */
void finder_search_layers(struct finder *finder, struct bytes text, unsigned depth);
void finder_search_text(struct finder *finder, struct bytes text, unsigned depth);

/* The first ellipsis, of one character or three, or NULL. */
const char *finder_next_cut(struct bytes text);

/* A string as it is written, or nothing for another value. */
static inline struct bytes inside_quotes(const struct wire *value)
{
    return wire_type_of(value) == WIRE_STRING ? wire_inside(value) : BYTES("");
}

#endif
