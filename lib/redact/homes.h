/*
 * People's names in paths. Only the name is replaced, and in the same way everywhere, so a path
 * that lay under the home or the project still does. A zeroed struct knows no home.
 */
#ifndef REDACT_HOMES_H
#define REDACT_HOMES_H

#include "redact/marks.h"

struct homes {
    struct table paths; /* each value is where the name begins in its key */
    bool knows_user;    /* of the run that is coming in */
};

/* Marks the name after the cue, as in /home/NAME or C:\Users\NAME, and returns it or nothing. */
struct bytes homes_mark(struct marks *marks, struct bytes text, struct bytes cue);

/* Learns the home of a run's user, whose name is then replaced in any path. */
void homes_learn(struct homes *homes, struct bytes home);

/* The same for a name from homes_mark, if the run's home is not known, as in a transcript. */
void homes_assume(struct homes *homes, struct bytes name);

/* Whether a learned name is anywhere in `text`, and the marking of those that are in paths. */
bool homes_are_named_in(const struct homes *homes, struct bytes text);
void homes_mark_learned(const struct homes *homes, struct marks *marks, struct bytes text);

void homes_free(struct homes *homes);

#endif
