/*
 * The tool calls in an agent's session file, which logs a model's request and its result as
 * separate records under one id. A reader keeps the open ones here, and gives each
 * to reader_hold when it has ended, so that they leave in the order in which they began.
 */
#ifndef INPUT_COMMON_TOOL_USES_H
#define INPUT_COMMON_TOOL_USES_H

#include "base/table.h"
#include "input/reader.h"

/* For `reader->uses`. */
struct tool_uses *tool_uses_new(void);
void tool_uses_free(struct tool_uses *uses);

/* Text that a client writes itself when no reply is coming. A list of them ends with zeros. */
struct own_result {
    const char *pattern; /* as for fnmatch */
    enum outcome outcome;
    const char *error_type;
};

/* A client's `tools/call` that has no reply yet, for the format to fill in. */
struct event tool_use_event(const struct reader *reader, uint64_t line, struct moment when);

/* Sets the server and tool from "mcp__SERVER__TOOL". False for any other name. */
bool tool_use_set_name(struct event *event, struct bytes name);

/* Makes it the `resources/read` that a built-in tool sends when given these arguments. */
void tool_use_set_resource(struct event *event, struct reader *reader,
                           const struct wire *arguments);

/* Sets the outcome from the first of `results` that `text` fits. False if none does. */
bool tool_use_explain(struct event *event, struct bytes text, const struct own_result *results);

/* Sets an error whose code the log does not have. */
void tool_use_set_error(struct event *event, struct reader *reader, struct bytes message);

/* A set of the most recent keys, for telling that a record repeats another. */
void tool_uses_remember(struct reader *reader, struct bytes key);
bool tool_uses_recall(struct reader *reader, struct bytes key);

void tool_uses_begin(struct reader *reader, struct bytes id, const struct event *event);

/* Takes out the call that began under `id`, with its parts in the reader's arena. */
bool tool_uses_take(struct reader *reader, struct bytes id, struct event *event);

/* For a log without ids, whose calls of one kind wait in a queue. A place is more than 0. */
struct bytes tool_uses_id(struct reader *reader, struct bytes queue, int64_t place);
void tool_uses_queue(struct reader *reader, struct bytes queue, const struct event *event);

/* Takes out the oldest call of the queue, and returns its place, or 0 if there is none. */
int64_t tool_uses_take_first(struct reader *reader, struct bytes queue, struct event *event);

/* The id of the newest call that is open, in the reader's arena. Absent if there is none. */
struct bytes tool_uses_newest_id(struct reader *reader);

/* Ends the oldest call as unanswered. False if there is none. */
bool tool_uses_abandon_oldest(struct reader *reader);

/* Whether the record can be of a session file. Reports it if not. */
bool tool_uses_accept(struct reader *reader, const struct record *record);

#endif
