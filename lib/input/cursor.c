/*
 * Cursor's MCP output. It holds no messages, but says when a call begins and how it ends. All of
 * the server's standard error is there too, at the level "error".
 */
#include "input/common/head.h"
#include "input/common/remark.h"
#include "input/common/tool_uses.h"
#include "input/common/value.h"

enum {
    TAG_SIZE_LIMIT = 128,
};

struct cursor_state {
    bool any_call;
    bool is_stdio;
};

/* Each phrase is followed by the name of what was asked for. */
struct cursor_action {
    const char *method;
    const char *key; /* under which the params have that name, or NULL for a tool */
    const char *begins;
    const char *succeeds;
    const char *fails;
};

static const struct cursor_action actions[] = {
    {"tools/call", NULL, "Calling tool '", "Successfully called tool '", "Error calling tool '"},
    {"prompts/get", "name", "Getting prompt '", "Successfully retrieved prompt '",
     "Error getting prompt '"},
    {"resources/read", "uri",
     "Reading resource: ", "Successfully read resource: ", "Error reading resource '"},
};

static const char *const own_phrases[] = {
    "Handling CallTool action",
    "Handling CreateClient action",
    "Handling DeleteClient action",
    "Handling ListOfferings action",
    "Handling ReloadClient action",
    "Starting new stdio process",
    "getOrCreateClient for ",
    "CreateClient completed",
    "Calling tool '",
    "Successfully called tool '",
    "Error calling tool '",
    "Client error for command ",
    "Client closed for command",
    "[V2 FSM] ",
    NULL,
};

static const struct own_result own_failures[] = {
    {"MCP error -32000: Connection closed*", OUTCOME_UNANSWERED, "connection closed"},
    {"Not connected*", OUTCOME_UNANSWERED, "connection closed"},
    {"MCP error -32001: Request timed out*", OUTCOME_UNANSWERED, "timeout"},
    {0},
};

/* Older versions keep one log for all servers, and put "TAG: " in front of each remark. */
static struct bytes take_tag(struct bytes *text)
{
    struct bytes rest = *text;
    struct bytes tag = bytes_cut(&rest, ':');

    if (tag.size > TAG_SIZE_LIMIT || remark_is_among(*text, own_phrases) ||
        bytes_starts(*text, "Client error: ") || !bytes_skip(&rest, " "))
        return BYTES_ABSENT;

    for (const struct cursor_action *action = actions; action < actions + COUNT_OF(actions);
         action++) {
        const char *const phrases[] = {action->begins, action->succeeds, action->fails, NULL};

        if (remark_is_among(*text, phrases))
            return BYTES_ABSENT;
    }

    *text = rest;
    return tag;
}

static bool is_cursor_line(struct bytes line)
{
    struct log_remark remark = remark_parse(line);

    if (!remark.level.data)
        return false;

    take_tag(&remark.text);
    return remark_is_among(remark.text, own_phrases);
}

static enum likeness cursor_recognise(struct bytes head)
{
    return head_has_lines(head, is_cursor_line) ? LIKENESS_CERTAIN : LIKENESS_NONE;
}

/* Takes a phrase and the name after it, which is absent if the text starts otherwise. */
static struct bytes take_name(struct bytes *text, const char *phrase)
{
    if (!bytes_skip(text, phrase))
        return BYTES_ABSENT;
    return bytes_ends(bytes_of(phrase), "'") ? bytes_cut(text, '\'') : bytes_take(text, text->size);
}

static struct event describe(struct reader *reader, const struct event *like,
                             const struct cursor_action *action, struct bytes name)
{
    struct event event = tool_use_event(reader, like->at.line, like->when);
    struct buffer params = {0};

    event.call.server = like->message.server;
    event.call.method = bytes_of(action->method);
    event.call.content = CONTENT_OMITTED;

    if (action->key)
        value_add_text(&params, action->key, name);
    else
        event.call.tool = name;
    event.call.arguments = value_close(reader, &params);
    event.call.arguments_altered = action->key != NULL;
    return event;
}

static void set_failure(struct reader *reader, struct event *event, struct bytes text)
{
    bytes_skip(&text, ":");
    text = bytes_trim(text);
    if (tool_use_explain(event, text, own_failures))
        return;

    event->call.content = CONTENT_ALTERED;
    event->call.error = value_printed_error(reader, text, "MCP error ");
    event->call.outcome = OUTCOME_PROTOCOL_ERROR;
    if (!event->call.error)
        tool_use_set_error(event, reader, text);
}

static void read_action(struct reader *reader, const struct event *like, struct log_remark remark,
                        const struct cursor_action *action)
{
    struct cursor_state *state = reader->state;
    bool is_failure = bytes_is(remark.level, "error");
    bool begins = !is_failure && bytes_starts(remark.text, action->begins);
    const char *ending = is_failure ? action->fails : action->succeeds;
    struct bytes name = take_name(&remark.text, begins ? action->begins : ending);

    if (!name.data)
        return;

    struct event event = describe(reader, like, action, name);
    struct bytes queue =
        arena_printf(&reader->arena, "%.*s %s %.*s", BYTES_PRINTF(event.call.server),
                     action->method, BYTES_PRINTF(name));

    if (begins) {
        state->any_call = true;
        tool_uses_queue(reader, queue, &event);
        return;
    }

    /* An excerpt may lack the beginning. Later on, such a failure is the server's own remark. */
    if (tool_uses_take_first(reader, queue, &event))
        event.call.ended = like->when;
    else if (is_failure && state->any_call)
        return;

    state->any_call = true;
    event.call.outcome = OUTCOME_ANSWERED;
    if (is_failure)
        set_failure(reader, &event, remark.text);
    reader_hold(reader, &event);
}

/* At the debug level, these follow the line that begins the call. */
static void read_arguments(struct reader *reader, struct bytes text)
{
    const struct wire *arguments = value_parse(reader, text);
    struct bytes id = tool_uses_newest_id(reader);
    struct event event;

    if (!arguments || !id.data || !tool_uses_take(reader, id, &event))
        return;

    if (event.call.tool.data)
        event.call.arguments = arguments;
    tool_uses_begin(reader, id, &event);
}

/* "Client error: " is also what a remote server's bad reply gives. */
static void read_complaint(struct reader *reader, const struct event *like, struct bytes text)
{
    struct cursor_state *state = reader->state;
    bool names_command = bytes_skip(&text, "Client error for command ");

    if (!names_command && !bytes_skip(&text, "Client error: "))
        return;

    struct bytes complaint = remark_find_parse_error(text);

    if (complaint.data && (names_command || state->is_stdio))
        remark_emit_stray(reader, like, complaint);
    else
        reader_gap(reader, like->at.line, "not-understood", text,
                   "Cursor reports trouble with the connection, or with what came over it");
}

static void take_line(struct reader *reader, struct event *like, struct bytes line)
{
    struct cursor_state *state = reader->state;
    struct log_remark remark = remark_parse(line);

    if (!remark.level.data)
        return;

    if (bytes_is(remark.level, "debug") && bytes_skip(&remark.text, "Tool arguments: ")) {
        read_arguments(reader, remark.text);
        return;
    }

    like->when = remark.when;
    like->message.server = take_tag(&remark.text);
    if (bytes_is(remark.level, "error"))
        read_complaint(reader, like, remark.text);
    else
        state->is_stdio |= bytes_contains(remark.text, " stdio ");

    for (size_t index = 0; index < COUNT_OF(actions); index++)
        read_action(reader, like, remark, &actions[index]);
}

static bool finish(struct reader *reader)
{
    reader_gap(reader, 1, "unseen", BYTES_ABSENT,
               "Cursor logs no results, so a tool's own error cannot be seen; to record them, "
               "put `mcpsift record -o DIR --` before the server's command");
    return false;
}

const struct format cursor_format = {
    .name = "cursor",
    .summary = "Cursor's MCP output",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_PARTIAL}},
    .recognise = cursor_recognise,
    .state_size = sizeof(struct cursor_state),
    .take_line = take_line,
    .finish = finish,
};
