/*
 * ${NAME} and ${NAME/JSON/POINTER} in the strings of a task; "$${" is a plain "${". The names are
 * an object that holds, for each name, an array of the values in which a pointer is looked up.
 */
#ifndef CAPTURE_TASK_PLACEHOLDERS_H
#define CAPTURE_TASK_PLACEHOLDERS_H

#include "json/tree.h"

/* The names that every task has. */
json_t *placeholders_new(const char *project, const char *home, const char *unique);

/* Whether `value`, which may be NULL, uses only those names. */
bool placeholders_check(const json_t *value, const json_t *names, struct error *error);

/* A copy with its placeholders filled in, or NULL if one has no value. */
json_t *placeholders_fill(const json_t *value, const json_t *names, struct error *error);

/* What an RFC 6901 pointer names in the first of `sources` that has it, or NULL. Borrowed. */
json_t *placeholders_look_up(const json_t *sources, struct bytes pointer);

/* A copy in which nothing is a placeholder. */
json_t *placeholders_quote(const json_t *value);

/* Appends a value as it stands inside a longer string. */
void placeholders_write_value(struct buffer *out, const json_t *value);

/* Replies. Each is an array of its structured data, if it has any, and its result or error. */

/* Appends its text blocks, or its error's message. */
void placeholders_write_text(struct buffer *out, const json_t *reply);

/* A new string of the first group that the pattern matches in the text, or NULL. */
json_t *placeholders_take(struct bytes pattern, struct bytes text);

/* If the step has a name, makes it stand for the reply and for what the step takes from it. */
void placeholders_name_reply(json_t *names, const json_t *step, json_t *reply);

#endif
