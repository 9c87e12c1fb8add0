/* Reading a report's document, and the plain things that it is made of. */
#ifndef REPORT_DOCUMENT_H
#define REPORT_DOCUMENT_H

#include "base/buffer.h"
#include "report/template.h"
#include "json/tree.h"

/* What a variation with no consequences says. */
#define REPORT_NO_CONSEQUENCE "No result or effect was seen to differ between the sets."

/* A new array of all that has processes and effects, in the order of a run. */
json_t *report_groups(const json_t *report);

/* A new object from each `id` to its call, process, effect or finding. */
json_t *report_index(const json_t *report);

/* FILE:LINE without the directory that all of the report's recordings share. */
struct bytes evidence_shorten(struct bytes directory, struct bytes at);
struct bytes report_short_place(const json_t *report, struct bytes at);

/* That directory, with its slash. Absent if there is none. */
struct comparison;
struct bytes evidence_directory(const struct comparison *comparison);

/* A call's outcome, or "too late" if its client had given up on it. */
struct bytes report_outcome(const json_t *call);

/* Whether an effect is in a cache, or a helper's bookkeeping. */
bool report_is_housekeeping(const json_t *effect);

/* Whether a step of an item is a finding, or the count of those that were too many to list. */
bool report_concerns_findings(const json_t *step);

/* Whether an item to review holds such a step. An accepted item is none. */
bool report_has_open_findings(const json_t *report);

/* Appends a request's method and path. */
void report_write_request(struct buffer *out, const json_t *effect);

/* A member that is a count, or 0. */
size_t report_count(const json_t *object, const char *key);

/* How many elements a member has, whether it is this text, and whether it is true. */
size_t report_size(const json_t *object, const char *key);
bool report_is(const json_t *object, const char *key, const char *text);
bool report_flag(const json_t *object, const char *key);

/* An object serves as a set of texts, in the order in which they came. None is empty. */
void set_add(json_t *set, struct bytes text);
void set_add_all(json_t *set, const json_t *strings);

/* The first takes over a set and gives an array. The second does that to a member. */
json_t *set_to_list(json_t *set);
void set_finish(json_t *object, const char *key);

/* Appends a sentence after a space, and with a full stop, unless it is empty. */
void report_write_sentence(struct buffer *out, const char *opening, struct bytes sentence);

/* Appends "2/3", with the set of runs if only one set has it. */
void report_write_share(struct buffer *out, const json_t *claim);

/* Appends how a process ended and whether its arguments vary, if there is anything to say. */
void report_write_fate(struct buffer *out, const json_t *process);

/* Appends how many of a fold's effects are not among its items, if any. */
void report_write_unlisted(struct buffer *out, const json_t *fold);

#endif
