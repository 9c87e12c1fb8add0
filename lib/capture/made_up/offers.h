/* Tools, resources, templates and prompts in one form: a name, and a schema for its arguments. */
#ifndef CAPTURE_MADE_UP_OFFERS_H
#define CAPTURE_MADE_UP_OFFERS_H

#include "capture/made_up/arguments.h"
#include "json/tree.h"

enum offer_kind {
    OFFER_TOOL,
    OFFER_RESOURCE,
    OFFER_TEMPLATE,
    OFFER_PROMPT,
    OFFER_KIND_COUNT,
};

struct offer {
    enum offer_kind kind;
    json_t *item;      /* as the server listed it */
    struct bytes name; /* or URI */
    json_t *schema;
    struct parameter meaning; /* of the whole, with no name or description */
};

/* A contract's list of that kind, or NULL. */
json_t *offers_listed(const json_t *contract, enum offer_kind kind);

/* The name of an item in that list, or an absent span. */
struct bytes offer_name(enum offer_kind kind, const json_t *item);

/* The key by which a step asks for one. */
const char *offer_action(enum offer_kind kind);

/* For an item that has a name. Phrases lie in `arena`. */
struct offer offer_read(enum offer_kind kind, json_t *item, struct arena *arena);
void offer_free(struct offer *offer);

/* A new step that asks for it. `arguments` may be NULL. */
json_t *offer_step(const struct offer *offer, json_t *arguments);

/* draft.c makes what --list prints: a server's contract, and a task to edit. */

/* A step for each thing in the contract's lists, and all of them skipped. */
json_t *draft_task(const json_t *contract);

/* A task that was made up and played, without the attempts that came to nothing. */
json_t *draft_from_settled(const json_t *draft, const json_t *settled, const json_t *account);

/* Appends one line, with no newline, that introduces a step of such a task. */
void draft_describe(struct buffer *out, const json_t *step);

#endif
