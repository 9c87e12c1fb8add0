/* What is open in making a call's arguments, and how a complaint changes it. */
#ifndef CAPTURE_MADE_UP_CHOICES_H
#define CAPTURE_MADE_UP_CHOICES_H

#include <jansson.h>

#include "base/table.h"

/* Which optional parameters get a value. Each has those before it too. */
enum breadth {
    BREADTH_REQUIRED,
    BREADTH_SWITCHES, /* booleans and enums */
    BREADTH_PLACES,   /* paths, URLs and commands */
    BREADTH_ALL,
};

/* For every parameter of one name, at whatever depth. The arguments as a whole have the name "". */
struct argument_choice {
    size_t rank; /* which of its likely values, from 0 */
    bool is_added;
    bool is_dropped;
    json_t *fixed;     /* a value that it must have, or NULL. Borrowed. */
    json_t *suggested; /* forms that a complaint gave, or NULL */

    /* In the arguments that were made last. */
    bool is_optional;
    bool is_present;
    json_t *sent; /* if it was a string or a number */
};

/* A zeroed struct gives the smallest call. */
struct argument_choices {
    struct table by_name;
    enum breadth breadth;
    bool avoids_defaults; /* since an earlier call has tried those */
    size_t guesses;
};

/* It is added if need be. */
struct argument_choice *choices_get(struct argument_choices *choices, struct bytes name);

/* Before arguments are made again. */
void choices_forget_arguments(struct argument_choices *choices);

enum remedy {
    REMEDY_NONE,
    REMEDY_CHANGE,
    REMEDY_ADDITION, /* of an optional parameter that was needed after all */
};

/*
 * Changes what an error message finds fault with. One that may be about a made-up reply
 * has to be plain.
 */
enum remedy choices_heed(struct argument_choices *choices, struct bytes complaint,
                         bool may_blame_reply);

/* The same for what our own validator says: a path and a reason. It always changes something. */
void choices_repair(struct argument_choices *choices, struct bytes fault);

/* For an error that says nothing of use. */
void choices_guess(struct argument_choices *choices);

void choices_free(struct argument_choices *choices);

#endif
