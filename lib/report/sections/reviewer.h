/* What the parts of the review share. */
#ifndef REPORT_SECTIONS_REVIEWER_H
#define REPORT_SECTIONS_REVIEWER_H

#include "judge/rules/catalog.h"
#include "report/sections.h"

enum gravity {
    GRAVITY_FLOW,
    GRAVITY_SENSITIVE,
    GRAVITY_SENSITIVE_TRIED,
    GRAVITY_CHANGE,
    GRAVITY_EFFECT,
    GRAVITY_ERROR,
    GRAVITY_WARNING,
    GRAVITY_COUNT,
};

struct reviewer {
    struct builder *builder;

    /* By gravity: the first entries of each sort, and then those of a sort that has had its share.
     */
    json_t *ranks[2 * GRAVITY_COUNT];
    struct table sorts;

    /* The same thing in several calls is one entry. These are `struct repeats`, by identity. */
    struct table repeats;

    /* The files whose reading the user's policy expects. Their bytes may reach the client. */
    struct table expected_reads;
};

/*
 * Makes an entry whose identity is in `builder->text`, for a thing and its tree. If there is one
 * already, notes that it also happened at this place and returns NULL.
 */
json_t *review_begin(struct reviewer *reviewer, enum gravity gravity, const char *kind,
                     const struct compared *item, const json_t *tree);

/* Gives an entry the id and the advice of one of the report's own rules. */
void review_set_rule(json_t *entry, enum report_rule rule);

/* Sets `key` to the string `name` of another object, if it has one. */
void review_copy(json_t *to, const char *key, const json_t *from, const char *name);

/* review_activity.c: effects, secrets that reach the client, and calls that had to fail. */
void review_activity(struct reviewer *reviewer);

/* findings.c: also lists the findings of every level in the report. */
void review_findings(struct reviewer *reviewer);

#endif
