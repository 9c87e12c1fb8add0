/* What the steps of one run, or of one server of a merged run, give reason to doubt. */
#ifndef JUDGE_DOUBT_FINDER_H
#define JUDGE_DOUBT_FINDER_H

#include "base/table.h"
#include "step/step.h"

enum doubt_kind {
    DOUBT_UNREAD,
    DOUBT_CUT,
    DOUBT_PICKED,
    DOUBT_STOPPED,
    DOUBT_FAILED,
    DOUBT_DIED,
    DOUBT_EMPTY,
    DOUBT_HANDSHAKE,
    DOUBT_LIST,
    DOUBT_UNANSWERED,
    DOUBT_NO_PROTOCOL,
    DOUBT_NO_EFFECTS,
    DOUBT_UNSEEN,
    DOUBT_UNCHECKED,
    DOUBT_TASK,
    DOUBT_NO_SUCCESS,
    DOUBT_UNEXERCISED,
    DOUBT_COUNT,
};

/* A zeroed struct is ready. Each doubt in it is an object with `detail` and `at`, or fewer. */
struct doubt_finder {
    json_t *found[DOUBT_COUNT]; /* each an array, or NULL */

    json_t *manifest;
    struct table servers;
    bool has_calls;
    bool has_success;

    /* The latest call that got as far as a request, and the ids of the failed ones that did. */
    int64_t last_sender;
    struct table senders;

    /* The server's first process and the one that speaks, and how one of them ended badly. */
    int64_t head;
    int64_t speaker;
    json_t *death;
    bool died_first;

    /* Gaps that may be why the coverage is not full. */
    json_t *losses;
    json_t *blind_spots;

    struct buffer text;
};

/* `manifest` may be NULL. */
void doubt_finder_begin(struct doubt_finder *finder, json_t *manifest);
void doubt_finder_take(struct doubt_finder *finder, struct step *step);

/* `end` is the `end` step, and `own` the part of it that has this server's coverage. */
void doubt_finder_end(struct doubt_finder *finder, const json_t *end, const json_t *own);

/* Leaves it zeroed. */
void doubt_finder_free(struct doubt_finder *finder);

/* Takes `finder->text` as the detail. `step` gives the place, and may be NULL. */
void doubt_finder_note(struct doubt_finder *finder, enum doubt_kind kind, struct step *step);

/* The doubt in `list` that has the same kind, server and detail, or NULL. */
json_t *doubt_find_alike(const json_t *list, const json_t *doubt);

#endif
