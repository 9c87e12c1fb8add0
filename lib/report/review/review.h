/*
 * What a person has to look at. steps.c lists each effect, result and finding that needs review,
 * items.c gathers those that show one fact, and sentence.c tells that fact.
 */
#ifndef REPORT_REVIEW_REVIEW_H
#define REPORT_REVIEW_REVIEW_H

#include "judge/rules/catalog.h"
#include "report/builder.h"

/* The worst first. */
enum gravity {
    GRAVITY_FLOW,
    GRAVITY_SENSITIVE,
    GRAVITY_SENDS,
    GRAVITY_SENSITIVE_TRIED,
    GRAVITY_CHANGE,
    GRAVITY_EFFECT,
    GRAVITY_ERROR,
    GRAVITY_WARNING,
};

enum review_kind {
    REVIEW_EFFECT,
    REVIEW_FLOW, /* a secret that reached the client */
    REVIEW_OUTCOME,
    REVIEW_FINDING,
    REVIEW_LIMIT, /* the count of what was too much to list */
};

struct review_step {
    enum review_kind kind;
    enum gravity gravity;
    size_t number; /* in the order in which they were found */
    const struct compared *thing;
    const json_t *tree; /* of an effect or a finding in the report, and otherwise NULL */
    json_t *entry;      /* as it stands among an item's `steps`; owned */
};

struct review_steps {
    struct review_step *items;
    size_t count;
    size_t capacity;
};

/* The steps of one fact, the gravest first. */
struct review_item {
    const struct review_step **items;
    size_t count;
    size_t capacity;
};

/* steps.c: the gravest first. Also lists the findings of every level in the report. */
struct review_steps review_steps_find(struct builder *builder);
void review_steps_free(struct review_steps *steps);

/* The host of a lookup, connection or request, or of a finding about one. Else empty. */
struct bytes review_step_host(const struct review_step *step);

/* The target of any other step that has one. */
struct bytes review_step_file(const struct review_step *step);

/* items.c: whether it holds unrelated things, as the home does, and so is no subject by itself. */
bool review_folder_is_broad(struct bytes folder);

/* The highest folder above a path that is not broad, or else the one that holds it. */
struct bytes review_folder_of(struct bytes path);

/* sentence.c: the item as the report has it. A new reference. */
json_t *review_item_describe(struct builder *builder, const struct review_item *item);

/* The deepest folder that holds all of these paths. Empty if that is a broad one. */
struct bytes review_common_folder(const json_t *paths);

/* fingerprint.c: adds what makes the step this fact and no other. Returns whether any was new. */
bool review_traits_add(json_t *traits, const struct review_step *step,
                       const struct review_step *gravest);

/* From those traits and the item's `files`. A new string. */
json_t *review_fingerprint(json_t *traits, const struct review_item *item, const json_t *files);

#endif
