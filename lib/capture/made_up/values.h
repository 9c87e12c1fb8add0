/* One made-up string or number. */
#ifndef CAPTURE_MADE_UP_VALUES_H
#define CAPTURE_MADE_UP_VALUES_H

#include "base/buffer.h"
#include "capture/made_up/ids.h"
#include "capture/made_up/project.h"

/* What values are made from. */
struct materials {
    struct project *project;
    struct ids *ids;
    json_t *names; /* for placeholders */
    struct arena *arena;
};

struct value_request {
    const json_t *schema; /* with no reference or union left at its top */
    struct parameter parameter;
    struct bytes description; /* as it was written */

    /* Whatever differs between two values that should: the tool, the call and the place in it. */
    const char *seed;

    const json_t *suggested; /* forms to try before any other, or NULL */
    size_t choice;           /* 0 for the likeliest value; past the last, it is the last */
    bool avoids_default;
};

/* New references, as a task has them: with placeholders. */
json_t *value_make_text(const struct materials *materials, const struct value_request *request);
json_t *value_make_number(const struct materials *materials, const struct value_request *request,
                          bool is_integer);

/* Ten letters and digits that are plainly no secret. */
struct bytes value_marker(struct arena *arena, const char *seed);

/*
 * Appends a text that the ECMAScript `pattern` is likely to match: look-arounds and references
 * back are passed over, so the caller checks. Where a character is free it comes from `filler`,
 * and a repeat that is free has `stretch` more than its fewest rounds.
 */
void regex_write_sample(struct buffer *out, struct bytes pattern, struct bytes filler,
                        size_t stretch);

#endif
