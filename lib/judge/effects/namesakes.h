/*
 * A domain with the server's name is its own service only if calls use it. An effect from outside
 * any call may come before that is known, so it waits here with a verdict for either answer.
 */
#ifndef JUDGE_EFFECTS_NAMESAKES_H
#define JUDGE_EFFECTS_NAMESAKES_H

#include "judge/effects/expectations.h"

/* A zeroed struct is empty. */
struct namesakes {
    struct waiting_effect **items;
    size_t count;
    size_t capacity;
};

/* Keeps copies of the steps. With no room left, it passes `if_unused` on at once. */
void namesakes_hold(struct namesakes *waiting, struct bytes domain, const struct step *if_used,
                    struct step *if_unused, struct expectations *next);

/* Passes on those of a domain that a call has now used. */
void namesakes_release(struct namesakes *waiting, struct bytes domain, struct expectations *next);

/* Passes on the rest, as unused, and leaves it zeroed. */
void namesakes_end(struct namesakes *waiting, struct expectations *next);

#endif
