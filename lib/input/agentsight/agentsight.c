/*
 * AgentSight's event log, the bare output of its probes, and its audit rows as JSON or in SQLite.
 * `report audit` lists the newest row first, and summaries are logged late, so events are sorted.
 */
#include "input/agentsight/probes.h"
#include "input/common/backlog.h"
#include "input/common/head.h"
#include "input/common/rows.h"
#include "input/common/value.h"

/* About thirty years, in nanoseconds. */
#define LONGEST_UPTIME INT64_C(1000000000000000000)

enum {
    SORTED_EVENT_LIMIT = 10000,
};

/* Streams that tell nothing of files, programs or sockets. */
static const char *const other_sources[] = {"ssl", "http_parser", "sse_processor", "system", NULL};

static const char *const list_keys[] = {"audit_events", "rows", NULL};

struct agentsight_state {
    struct rows rows;
    struct backlog backlog;
    struct coverage seen;
    bool told_of_disorder;
};

static bool is_row(const struct wire *record)
{
    return wire_get(record, "audit_type") && wire_get(record, "timestamp_ms");
}

static bool names_process(const struct wire *object)
{
    return wire_get(object, "comm") && wire_get(object, "pid");
}

/* Early collectors leave the process to the probe's own object. */
static bool is_event(const struct wire *record)
{
    const struct wire *data = wire_get(record, "data");

    return wire_get(record, "source") && wire_type_of(data) == WIRE_OBJECT &&
           (names_process(record) || names_process(data));
}

static bool is_probe_output(const struct wire *record)
{
    return names_process(record) && ((wire_get(record, "event") && wire_get(record, "timestamp")) ||
                                     wire_get(record, "timestamp_ns"));
}

static bool is_record(const struct wire *record)
{
    return is_row(record) || is_event(record) || is_probe_output(record);
}

static bool is_snapshot(const struct wire *first)
{
    return wire_get(first, "audit_events") || wire_get(first, "token_summary") ||
           is_record(wire_first(wire_get_any(first, list_keys), WIRE_ARRAY));
}

static const struct rows_plan plan = {
    .json =
        {
            .lists = list_keys,
            .is_document = is_snapshot,
            .confidential = true, /* the log has decrypted HTTP too */
        },
    .table = "audit_events",
    .time_column = "timestamp_ms",
};

static enum likeness agentsight_recognise(struct bytes head)
{
    bool fits = rows_in_database(head)
                    ? bytes_contains(head, "audit_events") && bytes_contains(head, "timestamp_ms")
                    : head_has_records(head, is_record) || head_opens_with(head, is_snapshot);

    return fits ? LIKENESS_CERTAIN : LIKENESS_NONE;
}

/* The probes count nanoseconds since boot. Older collectors copy that; newer ones give the date. */
static struct moment find_time(struct reader *reader, const struct wire *record,
                               const struct wire *details, uint64_t line)
{
    int64_t since_boot =
        value_integer(details, "timestamp_ns", value_integer(details, "timestamp", -1));
    const struct wire *stated = wire_get(record, is_row(record) ? "timestamp_ms" : "timestamp");
    bool is_copy = !stated || value_integer(record, "timestamp", -1) == since_boot;

    if (is_copy && since_boot >= 0 && since_boot < LONGEST_UPTIME)
        return (struct moment){since_boot, 1, CLOCK_KIND_RELATIVE};
    return value_time(reader, stated, line);
}

static void hold(struct reader *reader, const struct event *event)
{
    struct agentsight_state *state = reader->state;

    if (backlog_is_late(&state->backlog, event->when) && !state->told_of_disorder &&
        !source_is_followed(reader->source)) {
        state->told_of_disorder = true;
        reader_gap(reader, event->at.line, "limit", BYTES_ABSENT,
                   "events are too far out of order to sort, so some may be in the wrong call; "
                   "read the database, or sort the rows by time");
    }

    state->backlog.count_limit = SORTED_EVENT_LIMIT;
    backlog_hold(&state->backlog, reader, event);
}

static void read_record(struct reader *reader, const struct wire *record, uint64_t line)
{
    struct agentsight_state *state = reader->state;
    struct event event = reader_event(reader, EVENT_SYSTEM, line);
    struct observation observation = {
        .details = record,
        .action = value_text(reader, record, "action"),
        .target = value_text(reader, record, "target"),
    };

    if (is_row(record))
        observation.details = value_unwrap(reader, wire_get(record, "details"));
    else if (is_event(record))
        observation.details = wire_get(record, "data");

    observation.pid = value_integer(record, "pid", value_integer(observation.details, "pid", 0));

    struct reading reading = probe_read(reader, &observation, &event);

    if (reading.loss)
        reader_gap(reader, line, "unseen", BYTES_ABSENT, "%s", reading.loss);
    if (!reading.has_event)
        return;
    if (observation.pid <= 0) {
        records_lose(reader, line, "not-understood", BYTES_ABSENT, "an event has no process id");
        return;
    }

    event.when = find_time(reader, record, observation.details, line);
    state->seen.of[reading.aspect] = EXTENT_PARTIAL;
    hold(reader, &event);
}

/* The log does not say which probes ran, so only the kinds of event that appear count. */
static bool finish(struct reader *reader)
{
    struct agentsight_state *state = reader->state;

    if (!state->backlog.added)
        reader_gap(reader, 1, "unseen", BYTES_ABSENT,
                   "the log has no event of a process, a file, a socket or standard input and "
                   "output; decrypted HTTP is not read");

    for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
        coverage_lower(&reader->coverage, aspect, state->seen.of[aspect]);
    return backlog_emit(&state->backlog, reader);
}

static bool agentsight_advance(struct reader *reader)
{
    struct agentsight_state *state = reader->state;
    struct record record;

    if (!rows_next(&state->rows, reader, &plan, &record))
        return !error_is_set(reader->error) && finish(reader);

    if (!is_record(record.value))
        records_lose(reader, record.line, "not-understood", BYTES_ABSENT,
                     "a record is neither an event nor an audit row");
    else if (!value_among(wire_get(record.value, "source"), other_sources))
        read_record(reader, record.value, record.line);
    return true;
}

static void agentsight_close(struct reader *reader)
{
    struct agentsight_state *state = reader->state;

    rows_free(&state->rows);
    backlog_free(&state->backlog, kept_event_free);
}

const struct format agentsight_format = {
    .name = "agentsight",
    .summary = "AgentSight's event log, audit JSON or SQLite database",
    .coverage = {{EXTENT_PARTIAL, EXTENT_PARTIAL, EXTENT_PARTIAL, EXTENT_PARTIAL}},
    .whole_machine = true,
    .recognise = agentsight_recognise,
    .state_size = sizeof(struct agentsight_state),
    .advance = agentsight_advance,
    .close = agentsight_close,
};
