/*
 * Finds known values again, in any of their forms and in either case, and also when only a long
 * part of one is there. The time does not depend on how many are known. It leaves escapes to the
 * caller, who has unescape.h. A zeroed struct is empty.
 */
#ifndef BASE_SEARCHER_H
#define BASE_SEARCHER_H

#include "base/arena.h"
#include "base/forms.h"
#include "base/table.h"

enum {
    SEARCHER_SHORTEST = 4,
    /* Anything shorter turns up by chance, and is looked for only as it is. */
    SEARCHER_DISTINCT = 6,
};

struct piece_index {
    struct table pieces;

    /* By a hash of the last bytes of a piece: one bit for each size that such a piece has. */
    uint16_t *filter;
};

struct searcher {
    struct piece_index plain;
    struct piece_index encoded;
    struct arena arena;
    struct buffer scratch;
    uint64_t searches;

    /* Bytes, roughly. Unlikely forms have a budget of their own, which lasts for some 300 keys. */
    size_t memory;
    size_t unlikely_memory;
};

struct searcher_match {
    struct bytes text; /* with any separators between the digits of an encoded form */
    void *value;       /* as given to searcher_add */
    size_t form;

    /* Which part of the form it is. */
    size_t offset;
    size_t size;
    size_t whole_size;
};

/* `text` has at least SEARCHER_SHORTEST bytes, and is copied. */
void searcher_add(struct searcher *searcher, struct bytes text, void *value);

static inline bool searcher_is_empty(const struct searcher *searcher)
{
    return !searcher->plain.filter;
}

/*
 * Calls `found` for each whole form, and for each part of one with 31 bytes or more within its
 * first 128. Some parts of 16 or more are found too. Matches may overlap, and have no order.
 * With no callback, it only says whether there is one.
 */
bool searcher_find(struct searcher *searcher, struct bytes text,
                   void (*found)(void *owner, const struct searcher_match *match), void *owner);

/* Leaves it empty. */
void searcher_free(struct searcher *searcher);

#endif
