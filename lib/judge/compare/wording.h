/* Compared things in words, so that diff and report say the same. The text still needs escaping. */
#ifndef JUDGE_COMPARE_WORDING_H
#define JUDGE_COMPARE_WORDING_H

#include "judge/compare/compared.h"

/* What goes before item `index` of `count`: nothing, ", " or " and ". */
const char *wording_separator(size_t index, size_t count);

/* Appends "a, b and c" from an array of strings, or "a, b and 5 more" past `limit`. */
void wording_list(struct buffer *out, const json_t *strings, size_t limit);

/* Appends "a or b". */
void wording_choices(struct buffer *out, const json_t *strings);

/* Appends an array of strings as a shell command. `with_places` says that it was normalised. */
void wording_command(struct buffer *out, const json_t *words, bool with_places);

/* Appends "files 0.2.0" for a server of the contract, as one run saw it. */
void wording_server(struct buffer *out, const struct compared *server,
                    const struct sighting *sighting);

/* Appends `#4 echo {"text": "hi"}`, with the arguments shortened. */
void wording_heading(struct buffer *out, const struct comparison *comparison,
                     const struct compared *call);

/* The outcome of an answer, which may be NULL, and the op of an effect. Or else "unknown". */
const char *wording_outcome(const struct compared_value *answer);
const char *wording_operation(enum operation op);

/* "Start-up". */
const char *wording_phase_label(enum phase phase);

/* Appends "in call #4 (echo)" or "at start-up". */
void wording_where(struct buffer *out, const struct compared *item);

/* Appends the target of an effect's tree, with its source and why it failed. */
void wording_target(struct buffer *out, const json_t *effect);

/* Appends "142 bytes, sha256 0123456789ab", or as much of that as is known. */
void wording_answer(struct buffer *out, const struct compared_value *answer);

/* Each moves the buffer's text into a tree, and leaves the buffer empty. */
void wording_set(json_t *object, const char *key, struct buffer *text);
void wording_append(json_t *array, struct buffer *text);

#endif
