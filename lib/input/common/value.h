/*
 * Reading the fields of a record, and making the JSON that a log leaves out. What these return lies
 * in the record or in the reader's arena, so it lasts until the reader next advances.
 */
#ifndef INPUT_COMMON_VALUE_H
#define INPUT_COMMON_VALUE_H

#include "input/reader.h"

#define NANOSECONDS_PER_MILLISECOND INT64_C(1000000)

/* A member's text, or absent. */
struct bytes value_text(struct reader *reader, const struct wire *object, const char *key);

bool value_is_true(const struct wire *object, const char *key);

/* A member that is an integer, or a string of one. */
int64_t value_integer(const struct wire *object, const char *key, int64_t otherwise);

/* Whether the value is one of these strings, a list that ends with NULL. */
bool value_among(const struct wire *value, const char *const *strings);

/* A date and time or a count since the epoch, as a string or a number. No time for the rest. */
struct moment value_moment(struct reader *reader, const struct wire *value);

/* The same for the time of the record at `line`. One that is there and cannot be read is a gap. */
struct moment value_time(struct reader *reader, const struct wire *value, uint64_t line);

/* A number of some unit, given in nanoseconds. False if it is no number, negative or absurd. */
bool value_duration(const struct wire *value, int64_t unit, int64_t *nanoseconds);

/* The value that is all of `text`, or NULL. It borrows `text`. Uses `reader->scanner`. */
const struct wire *value_parse(struct reader *reader, struct bytes text);

/* The same for the contents of a buffer, which is freed. */
const struct wire *value_adopt(struct reader *reader, struct buffer *json);

/* The JSON inside a string, or else the value itself. */
const struct wire *value_unwrap(struct reader *reader, const struct wire *value);

/* A JSON-RPC error object. The message is left out if it is absent. */
const struct wire *value_error(struct reader *reader, int64_t code, struct bytes message);

/* The error that a client printed after `lead`, as in "MCP error -32602: message", or NULL. */
const struct wire *value_printed_error(struct reader *reader, struct bytes text, const char *lead);

/*
 * Each adds a member to an object that is open in `json`, or opens one if `json` is empty. An
 * absent value adds nothing.
 */
void value_add_json(struct buffer *json, const char *key, struct bytes value);
void value_add_text(struct buffer *json, const char *key, struct bytes text);

/* Closes such an object and adopts it. NULL if it has no member. */
const struct wire *value_close(struct reader *reader, struct buffer *json);

#endif
