/* What the struct of every step begins with. */
#ifndef STEP_HEAD_H
#define STEP_HEAD_H

#include <math.h>

#include "step/vocabulary.h"
#include "json/number.h"

/* A time or a duration, with every digit that was recorded. */
struct seconds {
    struct bytes literal;
};

/* NAN if it is absent. */
static inline double seconds_value(struct seconds seconds)
{
    return seconds.literal.data ? number_value(seconds.literal) : NAN;
}

static inline double seconds_or(struct seconds seconds, double otherwise)
{
    return seconds.literal.data ? seconds_value(seconds) : otherwise;
}

/* For a field that says something when it is false, and nothing when it is missing. */
enum truth {
    TRUTH_UNSTATED,
    TRUTH_FALSE,
    TRUTH_TRUE,
};

static inline enum truth truth_of(bool value)
{
    return value ? TRUTH_TRUE : TRUTH_FALSE;
}

/* What steps of several types have. Text is absent, and a number is 0, where a step lacks it. */
struct step_head {
    struct bytes run;
    struct bytes at;
    struct seconds time;

    struct bytes server;
    struct bytes tool;
    int64_t call;

    enum phase phase;
    int64_t after;
    int64_t during;
    struct bytes calls; /* JSON */

    struct bytes carries; /* JSON */
    struct bytes flows;   /* JSON */
};

#endif
