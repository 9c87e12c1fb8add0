#include "input/common/tool_uses.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/memory.h"
#include "input/common/value.h"

enum {
    OWN_RESULT_SIZE = 512,
    OPEN_LIMIT = 4096,
    OPEN_SIZE_LIMIT = 16 << 20,
    SEEN_LIMIT = 4096,
};

struct tool_uses {
    struct table open; /* of struct kept_event */
    size_t open_size;
    struct table seen;
    int64_t queued;
};

struct tool_uses *tool_uses_new(void)
{
    return memory_new(sizeof(struct tool_uses));
}

struct event tool_use_event(const struct reader *reader, uint64_t line, struct moment when)
{
    struct event event = reader_event(reader, EVENT_CALL, line);

    event.when = when;
    event.call.from = SIDE_CLIENT;
    event.call.method = BYTES("tools/call");
    event.call.outcome = OUTCOME_UNANSWERED;
    return event;
}

bool tool_use_set_name(struct event *event, struct bytes name)
{
    const char *separator = bytes_skip(&name, "mcp__") ? bytes_find(name, BYTES("__")) : NULL;

    if (!separator)
        return false;

    event->call.server = bytes_between(name.data, separator);
    event->call.tool = bytes_from(name, event->call.server.size + 2);
    return true;
}

void tool_use_set_resource(struct event *event, struct reader *reader, const struct wire *arguments)
{
    struct buffer params = {0};

    value_add_json(&params, "uri", wire_source(wire_get(arguments, "uri")));
    event->call.server = value_text(reader, arguments, "server");
    event->call.method = BYTES("resources/read");
    event->call.tool = BYTES_ABSENT;
    event->call.arguments = value_close(reader, &params);
}

bool tool_use_explain(struct event *event, struct bytes text, const struct own_result *results)
{
    char start[OWN_RESULT_SIZE];

    snprintf(start, sizeof start, "%.*s", BYTES_PRINTF(bytes_head(text, sizeof start)));
    while (results->pattern && fnmatch(results->pattern, start, FNM_NOESCAPE) != 0)
        results++;
    if (!results->pattern)
        return false;

    event->call.outcome = results->outcome;
    event->call.content = CONTENT_OMITTED;
    event->call.error_type = bytes_of(results->error_type);
    return true;
}

void tool_use_set_error(struct event *event, struct reader *reader, struct bytes message)
{
    struct buffer error = {0};

    value_add_text(&error, "message", message);
    event->call.error = value_close(reader, &error);
    event->call.outcome = OUTCOME_PROTOCOL_ERROR;
}

void tool_uses_remember(struct reader *reader, struct bytes key)
{
    uint64_t hash = table_hash(key);

    table_put(&reader->uses->seen, TABLE_KEY(hash));
    if (reader->uses->seen.count > SEEN_LIMIT)
        table_remove(&reader->uses->seen, reader->uses->seen.oldest);
}

bool tool_uses_recall(struct reader *reader, struct bytes key)
{
    uint64_t hash = table_hash(key);

    return table_find(&reader->uses->seen, TABLE_KEY(hash)) != NULL;
}

static struct kept_event *remove_open(struct reader *reader, struct table_entry *entry)
{
    struct kept_event *kept = table_remove(&reader->uses->open, entry);

    reader->uses->open_size -= kept->size;
    return kept;
}

static void abandon(struct reader *reader, struct table_entry *entry)
{
    struct kept_event *kept = remove_open(reader, entry);

    reader_hold(reader, &kept->event);
    kept_event_free(kept);
}

void tool_uses_begin(struct reader *reader, struct bytes id, const struct event *event)
{
    struct table_entry *same_id = table_find(&reader->uses->open, id);
    struct kept_event *kept = kept_event_new(event);

    if (same_id)
        abandon(reader, same_id);

    while (reader->uses->open.count >= OPEN_LIMIT || reader->uses->open_size > OPEN_SIZE_LIMIT) {
        reader_gap(reader, event->at.line, "limit", BYTES_ABSENT,
                   "too many calls are open at once; the oldest is taken to be unanswered");
        abandon(reader, reader->uses->open.oldest);
    }

    table_put(&reader->uses->open, id)->value = kept;
    reader->uses->open_size += kept->size;
}

bool tool_uses_take(struct reader *reader, struct bytes id, struct event *event)
{
    struct table_entry *entry = table_find(&reader->uses->open, id);

    if (!entry)
        return false;

    struct kept_event *kept = remove_open(reader, entry);

    *event = kept->event;
    event_keep(event, &reader->arena);
    kept_event_free(kept);
    return true;
}

struct queued_id {
    uint64_t queue; /* a hash of its name */
    int64_t place;
};

struct bytes tool_uses_id(struct reader *reader, struct bytes queue, int64_t place)
{
    struct queued_id id = {table_hash(queue), place};

    return arena_copy(&reader->arena, TABLE_KEY(id));
}

void tool_uses_queue(struct reader *reader, struct bytes queue, const struct event *event)
{
    tool_uses_begin(reader, tool_uses_id(reader, queue, ++reader->uses->queued), event);
}

int64_t tool_uses_take_first(struct reader *reader, struct bytes queue, struct event *event)
{
    uint64_t wanted = table_hash(queue);
    struct queued_id id;

    TABLE_EACH (entry, &reader->uses->open) {
        if (entry->key.size != sizeof id)
            continue;

        memcpy(&id, entry->key.data, sizeof id);
        if (id.queue == wanted)
            return tool_uses_take(reader, TABLE_KEY(id), event) ? id.place : 0;
    }
    return 0;
}

struct bytes tool_uses_newest_id(struct reader *reader)
{
    const struct table_entry *newest = reader->uses->open.newest;

    return newest ? arena_copy(&reader->arena, newest->key) : BYTES_ABSENT;
}

bool tool_uses_abandon_oldest(struct reader *reader)
{
    if (!reader->uses->open.count)
        return false;

    abandon(reader, reader->uses->open.oldest);
    return true;
}

/* A server's banner may have passed for a session, and must not hide what follows it. */
bool tool_uses_accept(struct reader *reader, const struct record *record)
{
    if (!wire_get(record->value, "jsonrpc"))
        return true;

    reader_lose(reader, record->line, "not-understood", wire_source(record->value),
                "a session file holds no bare messages; try --from jsonrpc");
    return false;
}

void tool_uses_free(struct tool_uses *uses)
{
    table_free(&uses->open, kept_event_free);
    table_free(&uses->seen, NULL);
    free(uses);
}
