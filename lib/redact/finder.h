/*
 * Finds the secrets in one JSON value. It goes down through strings, escapes, base64 and JSON
 * inside strings, and brings each mark back up to the place where the secret is written.
 */
#ifndef REDACT_FINDER_H
#define REDACT_FINDER_H

#include "redact/homes.h"

enum finder_task {
    FIND_NEW = 1 << 0,   /* by shape, name or pattern */
    FIND_KNOWN = 1 << 1, /* what was found elsewhere */
};

struct finder;

/* Borrows its arguments. */
struct finder *finder_new(struct secrets *secrets, const struct redact_settings *settings);
void finder_free(struct finder *finder);

/* The marks in `json`, until the next search. `tasks` is a sum of `enum finder_task`. */
struct marks *finder_search(struct finder *finder, struct bytes json, unsigned tasks);

/* The path of the project, which it spares. */
void finder_set_project(struct finder *finder, struct bytes project);

/* The homes whose names it finds. */
struct homes *finder_homes(struct finder *finder);

#endif
