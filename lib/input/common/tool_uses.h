/*
 * The tool calls in an agent's session file, which logs a model's request and its result as
 * separate records under one id. They leave as finished calls, in the order in which they began. A
 * zeroed struct is ready.
 */
#ifndef INPUT_COMMON_TOOL_USES_H
#define INPUT_COMMON_TOOL_USES_H

#include "base/table.h"
#include "input/common/backlog.h"

struct tool_uses {
    struct table open;
    size_t open_size;
    struct table seen;
    struct backlog ended;
};

/* A client's `tools/call` that has no reply yet, for the format to fill in. */
struct event tool_use_event(const struct reader *reader, uint64_t line, struct moment when);

/* Sets the server and tool from "mcp__SERVER__TOOL". False for any other name. */
bool tool_use_set_name(struct event *event, struct bytes name);

/* A set of the most recent keys, for telling that a record repeats another. */
void tool_uses_remember(struct tool_uses *uses, struct bytes key);
bool tool_uses_recall(const struct tool_uses *uses, struct bytes key);

void tool_uses_begin(struct tool_uses *uses, struct reader *reader, struct bytes id,
                     const struct event *event);

/* Takes out the call that began under `id`, with its parts in the reader's arena. */
bool tool_uses_take(struct tool_uses *uses, struct reader *reader, struct bytes id,
                    struct event *event);

void tool_uses_end(struct tool_uses *uses, struct reader *reader, const struct event *event);

/* At the end of the log, emits some of what is left, open calls too. False when all are gone. */
bool tool_uses_drain(struct tool_uses *uses, struct reader *reader);

void tool_uses_free(struct tool_uses *uses);

#endif
