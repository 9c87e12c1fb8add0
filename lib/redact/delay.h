/*
 * Steps held back, so that a secret which is recognised late also leaves the lines before it. It
 * holds at least the last 8 MB and at most twice that. A zeroed struct is empty.
 */
#ifndef REDACT_DELAY_H
#define REDACT_DELAY_H

#include "step/step.h"

/* What the first look at a step found. */
struct notes {
    uint64_t fields; /* a bit for each field that holds a secret; the last stands for all later */
    bool carries;
};

struct delay {
    /* Called for each step that leaves, oldest first. */
    void (*release)(void *owner, struct step *step, struct notes notes);
    void *owner;

    struct buffer older;
    struct buffer newer;
    struct step step;
};

/* A step that is too large to hold is released at once, after all the others. */
void delay_add(struct delay *delay, struct step *step, struct notes notes);

void delay_drain(struct delay *delay);
void delay_free(struct delay *delay);

#endif
