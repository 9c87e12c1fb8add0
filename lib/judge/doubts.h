/*
 * Why runs cannot pass: the one place that decides between exit 0 and exit 3. A tool shows it every
 * step, and is inconclusive if it then has a doubt and nothing to review. mcpsift(1) lists them.
 *
 * A doubt is an object with:
 *   kind      its id
 *   message   a clause in our own words, such as "the server did not shake hands"
 *   detail    recorded text that says more, if there is any; it is as redacted as the steps were
 *   run, at   the first run that has it, and FILE:LINE if it has a place
 *   server    in a merged run, the label of the server that it concerns
 *   seen      how many runs have it
 */
#ifndef JUDGE_DOUBTS_H
#define JUDGE_DOUBTS_H

#include "step/step.h"

/* Each tool needs something else of a run: a transcript is enough for `check`, not for a report. */
enum purpose {
    PURPOSE_REPORT = 1 << 0,
    PURPOSE_CHECK = 1 << 1,
    PURPOSE_DIFF = 1 << 2,
    PURPOSE_LEARN = 1 << 3,
    PURPOSE_LIST = 1 << 4,
};

struct doubts *doubts_new(enum purpose purpose);
void doubts_free(struct doubts *doubts);

/* Does not change the step's fields. */
void doubts_take(struct doubts *doubts, struct step *step);

/* After an `end` step: the doubts of that run, the likeliest cause first. A borrowed array. */
const json_t *doubts_of_last_run(const struct doubts *doubts);

/* After the last step: those of all runs, each once, and at most 20. A borrowed array. */
const json_t *doubts_finish(struct doubts *doubts);

/* Appends "message: detail", with no full stop. It still needs escaping. */
void doubt_write(struct buffer *out, const json_t *doubt);

/* The same after "in run2, " or "in run2 and 3 more runs, ", unless all `runs` have it. */
void doubt_write_among(struct buffer *out, const json_t *doubt, size_t runs);

#endif
