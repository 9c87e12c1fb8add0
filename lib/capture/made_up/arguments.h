/* Arguments that a JSON Schema accepts. */
#ifndef CAPTURE_MADE_UP_ARGUMENTS_H
#define CAPTURE_MADE_UP_ARGUMENTS_H

#include "capture/made_up/choices.h"
#include "capture/made_up/values.h"

struct arguments_request {
    json_t *schema;
    struct parameter tool; /* with no name or description */
    const char *seed;
};

/*
 * A new object as a task has it, with placeholders. NULL if our own validator rejects all that was
 * tried. It notes in `choices` what it made.
 */
json_t *arguments_make(const struct materials *materials, const struct arguments_request *request,
                       struct argument_choices *choices);

/* The values of the enum that chooses what a tool does, and its `name`; or NULL. Free the array. */
json_t *arguments_actions(json_t *schema, struct arena *arena, const char **name);

#endif
