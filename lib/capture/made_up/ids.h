/* Ids and names from earlier calls, which later ones can use through placeholders. */
#ifndef CAPTURE_MADE_UP_IDS_H
#define CAPTURE_MADE_UP_IDS_H

#include <jansson.h>

#include "base/arena.h"
#include "capture/made_up/meanings.h"

/* A zeroed struct is empty. */
struct ids {
    struct arena arena;
    size_t steps_named;

    struct earlier_id *items;
    size_t count;
    size_t capacity;
};

struct earlier_id {
    json_t *value;
    struct bytes key;     /* a phrase, as is the next */
    struct bytes context; /* the tool's name, and the keys above */
    bool was_created;
    bool was_removed;

    /* Where it lies in the reply to `step`. With neither, it is one of that step's arguments. */
    const char *pointer;
    const char *pattern;
    json_t *step;
    json_t *reply;
};

/* A step that succeeded. `reply` is as placeholders.h has it, and `tool` is a phrase. */
void ids_learn(struct ids *ids, json_t *step, json_t *reply, struct bytes tool, enum verb verb);

/* What has been removed is used only as a last resort. NULL stands for all. */
void ids_note_removal(struct ids *ids, const json_t *value);

enum {
    ID_MATCH_LIMIT = 3,
};

struct id_matches {
    const struct earlier_id *items[ID_MATCH_LIMIT]; /* the best first; they last until ids_learn */
    size_t count;
    size_t likely;  /* so many are better than a new value */
    size_t related; /* and so many have a word in common with the parameter */
};

struct id_matches ids_match(const struct ids *ids, const struct parameter *parameter);

/*
 * What stands for it in a later step, as a number or as text. This gives its own step the `name`
 * and `take` that the placeholder needs, and adds them to `names`.
 */
json_t *ids_refer(struct ids *ids, const struct earlier_id *id, bool as_number, json_t *names);

void ids_free(struct ids *ids);

#endif
