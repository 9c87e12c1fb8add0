/*
 * Differences that come only from when and where a run was made: times, process ids, ports and
 * random ids. Two texts are compared word by word, and each pair of words that differs needs an
 * excuse, so a real change beside a time is still one.
 */
#ifndef JUDGE_COMPARE_INCIDENTAL_H
#define JUDGE_COMPARE_INCIDENTAL_H

#include "base/table.h"
#include "judge/compare/names.h"
#include "json/tree.h"

enum leniency {
    LENIENCY_NONE,
    LENIENCY_BY_EVIDENCE, /* a time that moved with the run's clock, a pid or an aligned name */
    LENIENCY_BY_LOOKS,    /* also what only looks like a random id, a time or a duration */
};

/* A value as one run had it. Seconds are NAN where they are unknown. */
struct occurrence {
    const json_t *value;      /* NULL if the run lacks it */
    const struct table *pids; /* the run's, as int64_t keys */
    double time;
    double run_length;
};

struct incidental;

/* Borrows `names`. Once those are aligned, a file's random name in a text is incidental too. */
struct incidental *incidental_new(const struct names *names);
void incidental_free(struct incidental *incidental);

/* Whether two strings or two numbers, which lie under `key`, differ only so. */
bool incidental_explains(struct incidental *incidental, struct bytes key,
                         const struct occurrence sides[2], enum leniency leniency);

#endif
