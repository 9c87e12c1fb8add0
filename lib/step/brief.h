/*
 * The parts of a step in a few words, for views that give it one line. Each appends recorded text
 * that still needs escaping.
 */
#ifndef STEP_BRIEF_H
#define STEP_BRIEF_H

#include "step/step.h"

/* At most `limit` bytes of `text`, and an ellipsis if there were more. */
void brief_text(struct buffer *out, struct bytes text, size_t limit);

/* "0.4 ms", "12 ms", "3.20 s", "2 min 5 s". */
void brief_seconds(struct buffer *out, double seconds);

/* "1 call", "2 calls". `noun` takes a plain s. */
void brief_count(struct buffer *out, size_t count, const char *noun);

/* The same from a label in the plural: "1 vain search", "1 further directory to review". */
void brief_tally(struct buffer *out, size_t count, struct bytes label);

/* A call's arguments or params. A text of several lines may be a file, and is given as its size. */
void brief_input(struct buffer *out, struct step *call, size_t limit);

/* failure.c */

/* Why a call failed, as one short line, if it said anything. */
void brief_failure(struct buffer *out, struct step *call);

/* All that it said, with its line breaks, up to 16 KB. */
void brief_failure_text(struct buffer *out, struct step *call);

/* Whether a text is an error message and no more, such as "Error: no such city". */
bool brief_reads_as_error(struct bytes text);

/* The lines of a text. A new array. */
json_t *brief_lines(struct bytes text);

/* The last lines of the server's standard error that a manifest keeps, if any. A new array. */
json_t *brief_last_words(const json_t *manifest);

#endif
