/*
 * Finds the secrets in one JSON value. It goes down through strings, escapes, base64 and JSON
 * inside strings, and brings each mark back up to the place where the secret is written.
 */
#ifndef REDACT_FINDER_H
#define REDACT_FINDER_H

#include "base/novelty.h"
#include "redact/homes.h"
#include "redact/members.h"
#include "redact/tokens.h"

enum {
    FINDER_LAYER_LIMIT = 12,
};

enum finder_task {
    FIND_NEW = 1 << 0,   /* by shape, name or pattern */
    FIND_KNOWN = 1 << 1, /* what was found elsewhere */
};

struct finder_layer {
    struct buffer text;
    struct wire_scanner scanner;
};

struct finder {
    struct marks marks;
    struct homes homes;
    struct cues cues;
    struct vocabulary vocabulary;
    struct tokens *tokens;

    struct novelty harmless; /* values in which FIND_NEW has found nothing */
    unsigned tasks;
    bool in_key;
    struct finder_layer layers[FINDER_LAYER_LIMIT];
};

/* Borrows its arguments. */
struct finder *finder_new(struct secrets *secrets, const struct redact_settings *settings);
void finder_free(struct finder *finder);

/* Replaces `finder->marks` with the marks in `json`. `tasks` is a sum of `enum finder_task`. */
void finder_search(struct finder *finder, struct bytes json, unsigned tasks);

/* Adds the marks in text that was decoded at `depth`, for the search that is under way. */
void finder_search_text(struct finder *finder, struct bytes text, unsigned depth);

#endif
