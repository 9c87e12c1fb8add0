/*
 * The stage that keeps the steps that a selector matches, with what a reader needs around them:
 * always `run`, `context` and `end`; and, unless the selector names types, servers, gaps, and the
 * calls and processes that a kept step refers to. `run` gains `picked` and `end` gains `left_out`,
 * so that nothing downstream takes the stream for a whole one.
 */
#ifndef STEP_PICKER_H
#define STEP_PICKER_H

#include "step/selector.h"

/* Borrows its arguments. `picked` says `description`. With `invert`, matches are dropped. */
struct sink *picker_new(struct selector *selector, bool invert, struct bytes description,
                        struct sink *next, struct error *error);

#endif
