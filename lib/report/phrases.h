/* Parts of the report's document as running text, for the renderers that have no other form. */
#ifndef REPORT_PHRASES_H
#define REPORT_PHRASES_H

#include "json/tree.h"

/* Appends "2/3", with the set of runs if only one set has it. */
void report_write_share(struct buffer *out, const json_t *claim);

/* The heading of an entry of the review. */
void report_write_title(struct buffer *out, const json_t *entry);

/* Appends where a review entry happened and why it is there, as a sentence. */
void report_write_circumstances(struct buffer *out, const json_t *entry);

/* Appends a call's contract, unless the object `introduced` says that its tool has had its turn. */
void report_write_contract(struct buffer *out, const json_t *call, json_t *introduced);

/* Appends how a process ended and whether its arguments vary, if there is anything to say. */
void report_write_fate(struct buffer *out, const json_t *process);

/* Appends how many of a fold's effects are not among its items, if any. */
void report_write_unlisted(struct buffer *out, const json_t *fold);

/* What a variation with no consequences says. */
#define REPORT_NO_CONSEQUENCE "No result or effect was seen to differ between the sets."

/* Each is a new array of sentences. */
json_t *report_notes(const json_t *report);  /* the findings that are only notes */
json_t *report_causes(const json_t *report); /* the causal graph */
json_t *report_limits(const json_t *report); /* gaps, assumptions and the count of lines */

/* A call's outcome, or "too late" if its client had given up on it. */
struct bytes report_outcome(const json_t *call);

#endif
