/*
 * OpenTelemetry traces in OTLP/JSON. Spans are exported as they end and grouped by service, so each
 * is held back: to sort it, to meet the other side's span of the same call, and to learn its
 * ancestors.
 */
#include "base/memory.h"
#include "base/table.h"
#include "input/common/head.h"
#include "input/common/value.h"
#include "input/otlp/span.h"

enum {
    MEMORY_LIMIT = 4 * BACKLOG_COUNT_LIMIT,
    ANCESTOR_LIMIT = 32,
    SERVICE_SIZE_LIMIT = 256,
};

static const struct records_plan plan = {
    .lists = (const char *const[]){"spans", NULL},
    .through =
        (const char *const[]){"resourceSpans", "scopeSpans", "instrumentationLibrarySpans", NULL},
    .members = (const char *const[]){"resource", NULL},
};

/* Shared by its spans, since it may follow them in the file. */
struct otlp_resource {
    size_t users;
    struct buffer service;
};

struct held_span {
    struct buffer text;
    uint64_t line;
    uint64_t serial;
    struct otlp_resource *resource;
    struct held_span *twin;
    bool emitted; /* with its twin */
};

/* What is remembered of any span. `call` is empty unless it is of MCP. */
struct ancestry {
    struct span_id parent;
    struct span_id call;
};

/* Left by a span for its twin to find. */
struct twin_clue {
    struct span_id trace;
    struct span_id id;
    uint64_t serial;
    int64_t start;
    int64_t end;
};

struct otlp_state {
    struct otlp_resource *resource;
    struct backlog backlog;
    struct table held; /* by serial number */
    struct table ancestry;
    struct table clues;
    uint64_t serial;
    bool any_other_span;
};

static bool is_export(const struct wire *first)
{
    return wire_type_of(wire_get(first, "resourceSpans")) == WIRE_ARRAY;
}

static enum likeness otlp_recognise(struct bytes head)
{
    return head_has_records(head, is_export) ? LIKENESS_CERTAIN : LIKENESS_NONE;
}

static void resource_release(struct otlp_resource *resource)
{
    if (!resource || --resource->users)
        return;

    buffer_free(&resource->service);
    free(resource);
}

static void begin_resource(struct otlp_state *state)
{
    resource_release(state->resource);
    state->resource = memory_new(sizeof *state->resource);
    state->resource->users = 1;
}

static void held_free(void *thing)
{
    struct held_span *held = thing;

    resource_release(held->resource);
    buffer_free(&held->text);
    free(held);
}

/* The two tables of recent spans are keyed by a hash, so that an entry's size is fixed. */
static void *remember(struct table *table, struct bytes key, size_t size)
{
    uint64_t hash = table_hash(key);

    if (table->count >= MEMORY_LIMIT)
        free(table_remove(table, table->oldest));

    struct table_entry *entry = table_put(table, TABLE_KEY(hash));

    if (!entry->value)
        entry->value = memory_new(size);
    return entry->value;
}

static void *recall(const struct table *table, struct bytes key)
{
    uint64_t hash = table_hash(key);

    return table_get(table, TABLE_KEY(hash));
}

static struct bytes ancestry_key(struct reader *reader, const struct span_id *trace,
                                 const struct span_id *id)
{
    return arena_printf(&reader->arena, "%s %s", trace->text, id->text);
}

/* The nearest ancestor that is a call, or else the declared parent. */
static struct span_id find_calling_ancestor(struct reader *reader, const struct span *span)
{
    const struct otlp_state *state = reader->state;
    const struct ancestry *ancestry = &(struct ancestry){.parent = span->parent};

    for (int step = 0; step < ANCESTOR_LIMIT && ancestry && ancestry->parent.text[0]; step++) {
        ancestry = recall(&state->ancestry, ancestry_key(reader, &span->trace, &ancestry->parent));
        if (ancestry && ancestry->call.text[0] && strcmp(ancestry->call.text, span->id.text) != 0)
            return ancestry->call;
    }
    return span->parent;
}

/* What the two spans of a call have in common, from the surest on. */
enum twin_link {
    TWIN_BY_PARENT,
    TWIN_BY_TRACE,
    TWIN_BY_SESSION,
    TWIN_LINK_COUNT,
};

/* The key under which the span of that side leaves its clue. Absent if it lacks a part. */
static struct bytes clue_key(struct reader *reader, const struct span *span, enum twin_link link,
                             bool of_receiver)
{
    const struct span_id *sender = span->is_receiver ? &span->parent : &span->id;
    struct bytes scope = link == TWIN_BY_SESSION ? span->session : bytes_of(span->trace.text);
    struct bytes id = link == TWIN_BY_PARENT ? bytes_of(sender->text) : span->request_id;
    struct bytes tool = link == TWIN_BY_PARENT ? BYTES_ABSENT : span->tool;

    if (!scope.size || !id.size)
        return BYTES_ABSENT;
    return arena_printf(&reader->arena, "%d %d %.*s %.*s %.*s %.*s", link, of_receiver,
                        BYTES_PRINTF(scope), BYTES_PRINTF(id), BYTES_PRINTF(span->method),
                        BYTES_PRINTF(tool));
}

static const struct twin_clue *find_clue(struct reader *reader, const struct span *span)
{
    const struct otlp_state *state = reader->state;

    for (enum twin_link link = 0; link < TWIN_LINK_COUNT; link++) {
        struct bytes key = clue_key(reader, span, link, !span->is_receiver);
        const struct twin_clue *clue = key.data ? recall(&state->clues, key) : NULL;
        const struct held_span *other =
            clue ? table_get(&state->held, TABLE_KEY(clue->serial)) : NULL;

        if (!clue || (other && (other->twin || other->emitted)))
            continue;

        /* Request ids start again with each connection. */
        if (link == TWIN_BY_PARENT ||
            (clue->start <= span->end.nanoseconds && span->start.nanoseconds <= clue->end))
            return clue;
    }
    return NULL;
}

static void leave_clues(struct reader *reader, const struct span *span, uint64_t serial)
{
    struct otlp_state *state = reader->state;
    struct twin_clue clue = {
        span->trace, span->id, serial, span->start.nanoseconds, span->end.nanoseconds,
    };

    for (enum twin_link link = 0; link < TWIN_LINK_COUNT; link++) {
        struct bytes key = clue_key(reader, span, link, span->is_receiver);

        if (key.data)
            *(struct twin_clue *)remember(&state->clues, key, sizeof clue) = clue;
    }
}

static struct held_span *hold(struct reader *reader, const struct span *span)
{
    struct otlp_state *state = reader->state;
    struct held_span *held = memory_new(sizeof *held);

    buffer_set(&held->text, wire_source(span->record));
    held->line = span->line;
    held->serial = ++state->serial;
    held->resource = state->resource;
    held->resource->users++;

    table_put(&state->held, TABLE_KEY(held->serial))->value = held;
    backlog_add(&state->backlog, span->start, held, held->text.capacity);
    return held;
}

/* A span that is older than calls already written may be the twin of one that is forgotten. */
static void warn_of_distance(struct reader *reader, const struct span *span)
{
    struct otlp_state *state = reader->state;

    if (state->clues.count >= MEMORY_LIMIT && backlog_is_late(&state->backlog, span->start))
        reader_gap_once(
            reader, span->line, "limit",
            "spans are too far out of order to pair, so a call may be counted twice; export "
            "a shorter time, or one service");
}

/* A call goes by its sender's span, unless the receiver's has already left. */
static void hold_call(struct reader *reader, const struct span *span, struct ancestry *ancestry)
{
    struct otlp_state *state = reader->state;
    const struct twin_clue *clue = find_clue(reader, span);
    struct held_span *other = clue ? table_get(&state->held, TABLE_KEY(clue->serial)) : NULL;

    ancestry->call = clue && (span->is_receiver || !other) ? clue->id : span->id;
    if (!clue) {
        warn_of_distance(reader, span);
        leave_clues(reader, span, hold(reader, span)->serial);
    }
    if (!other)
        return;

    struct ancestry *others_ancestry =
        recall(&state->ancestry, ancestry_key(reader, &clue->trace, &clue->id));

    if (others_ancestry)
        others_ancestry->call = ancestry->call;
    other->twin = hold(reader, span);
    other->twin->twin = other;
}

static void take_span(struct reader *reader, const struct record *record)
{
    struct otlp_state *state = reader->state;
    struct span span = span_read(reader, record->value);
    struct ancestry *ancestry =
        remember(&state->ancestry, ancestry_key(reader, &span.trace, &span.id), sizeof *ancestry);

    span.line = record->line;
    *ancestry = (struct ancestry){.parent = span.parent};
    if (span.method.data)
        hold_call(reader, &span, ancestry);
    else
        state->any_other_span = true;
}

static struct span reread(struct reader *reader, const struct held_span *held)
{
    struct span span = span_read(reader, value_parse(reader, buffer_bytes(&held->text)));

    span.line = held->line;
    span.service = buffer_bytes(&held->resource->service);
    return span;
}

static void emit_held(struct reader *reader, const struct held_span *held)
{
    struct span span = reread(reader, held);
    struct span twin = held->twin ? reread(reader, held->twin) : span;
    struct span *sender = span.is_receiver ? &twin : &span;

    sender->parent = find_calling_ancestor(reader, sender);
    if (!held->twin) {
        span_emit(reader, sender, NULL);
        return;
    }

    span_emit(reader, sender, span.is_receiver ? &span : &twin);
    held->twin->emitted = true;
}

static bool release_earliest(struct reader *reader)
{
    struct otlp_state *state = reader->state;
    struct held_span *held = backlog_take(&state->backlog);

    if (!held)
        return false;

    if (!held->emitted)
        emit_held(reader, held);
    table_forget(&state->held, TABLE_KEY(held->serial));
    held_free(held);
    return true;
}

static bool finish(struct reader *reader)
{
    const struct otlp_state *state = reader->state;

    if (!state->serial && state->any_other_span)
        reader_gap(reader, 1, "unseen", BYTES_ABSENT,
                   "no span has the attribute mcp.method.name, so none is read as an MCP call");
    return release_earliest(reader);
}

static void take_record(struct reader *reader, const struct record *record)
{
    struct otlp_state *state = reader->state;

    if (!state->resource || strcmp(record->key, "resourceSpans") == 0)
        begin_resource(state);

    if (strcmp(record->key, "resource") == 0) {
        struct bytes service = span_attribute(reader, record->value, "service.name");

        buffer_set(&state->resource->service, bytes_head(service, SERVICE_SIZE_LIMIT));
    } else if (record->value) {
        take_span(reader, record);
    }

    while (backlog_is_due(&state->backlog, source_is_followed(reader->source)))
        release_earliest(reader);
}

static void otlp_close(struct reader *reader)
{
    struct otlp_state *state = reader->state;

    backlog_free(&state->backlog, held_free);
    resource_release(state->resource);
    table_free(&state->held, NULL);
    table_free(&state->ancestry, free);
    table_free(&state->clues, free);
}

const struct format otlp_format = {
    .name = "otlp",
    .summary = "OpenTelemetry spans of MCP, in OTLP/JSON",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_PARTIAL}},
    .recognise = otlp_recognise,
    .state_size = sizeof(struct otlp_state),
    .take_record = take_record,
    .plan = &plan,
    .finish = finish,
    .close = otlp_close,
};
