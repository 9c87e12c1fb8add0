/* Tools, resources, templates and prompts in one form: a name, and a schema for its arguments. */
#ifndef CAPTURE_MADE_UP_OFFERS_H
#define CAPTURE_MADE_UP_OFFERS_H

#include "capture/made_up/arguments.h"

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

#endif
