/*
 * AgentSight's event log, the bare output of its probes, and its audit rows as JSON or in SQLite.
 * `report audit` lists the newest row first, and summaries are logged late, so events are sorted.
 */
#include <unistd.h>

#include "base/table.h"
#include "base/utf8.h"
#include "input/common/backlog.h"
#include "input/common/head.h"
#include "input/common/rows.h"
#include "input/common/value.h"
#include "input/syscalls/syscalls.h"

/* What the eBPF probes print, which each log wraps in its own way */

struct observation {
    const struct wire *details; /* the probe's own object */
    int64_t pid;

    /* An audit row's account, for one whose details are missing. */
    struct bytes action;
    struct bytes target;
};

/* A zeroed struct is of no interest. */
struct probe_reading {
    bool has_event;
    enum aspect aspect;
    const char *loss;    /* what the probe admits to have missed, or NULL */
    struct bytes unread; /* the kind of an event that steps have no word for */
};

/* The probes' buffers hold this much of a path. */
enum {
    LONGEST_PATH = 126,
};

/* Changes and connections come in summaries, one for each kind, process and directory or peer. */
static const struct {
    const char *type;
    enum system_action action;
    const char *path_key; /* NULL for an address */
} summaries[] = {
    {"FILE_DELETE", SYSTEM_DELETE, "extra"}, {"FILE_RENAME", SYSTEM_RENAME, "extra"},
    {"DIR_CREATE", SYSTEM_MKDIR, "extra"},   {"NET_CONNECT", SYSTEM_CONNECT, NULL},
    {"NET_BIND", SYSTEM_BIND, NULL},         {"NET_LISTEN", SYSTEM_LISTEN, NULL},
    {"CHDIR", SYSTEM_CHDIR, "detail"},
};

static struct probe_reading reading_of(enum aspect aspect)
{
    return (struct probe_reading){.has_event = true, .aspect = aspect};
}

static struct bytes find_path(struct reader *reader, const struct observation *observation)
{
    static const char *const keys[] = {"filepath", "path", "filename", NULL};
    struct bytes path = wire_text(wire_get_any(observation->details, keys), &reader->arena);

    return path.size ? path : observation->target;
}

static struct probe_reading read_path(struct reader *reader, const struct observation *observation,
                                      struct system_event *system, enum aspect aspect)
{
    struct probe_reading reading = reading_of(aspect);

    system->path.name = find_path(reader, observation);
    if (!system->path.name.size)
        return (struct probe_reading){.loss = "an event names no path"};
    if (system->path.name.size == LONGEST_PATH)
        reading.loss = "a path fills AgentSight's buffer, and may have been longer";
    return reading;
}

/* The words of a command line are joined by spaces, so one that had a space is split here. */
static struct probe_reading read_exec(struct reader *reader, const struct observation *observation,
                                      struct system_event *system)
{
    struct bytes command = bytes_trim(value_text(reader, observation->details, "full_command"));
    char *words = arena_new(&reader->arena, command.size + 1);

    for (size_t index = 0; index < command.size; index++) {
        if (command.data[index] != ' ')
            words[index] = command.data[index];
    }

    system->action = SYSTEM_EXEC;
    system->argv = command.size ? (struct bytes){words, command.size + 1} : BYTES_ABSENT;
    return read_path(reader, observation, system, ASPECT_PROCESS);
}

/* An audit row calls every file event a write, so the flags decide where there are any. */
static struct probe_reading read_open(struct reader *reader, const struct observation *observation,
                                      struct system_event *system)
{
    const struct wire *details = observation->details;
    int64_t flags = value_integer(details, "flags", -1);

    /* These count repeats of an open that was logged before, and carry the time of counting. */
    if (wire_get(details, "window_expired") || wire_is(wire_get(details, "reason"), "process_exit"))
        return (struct probe_reading){0};

    system->action = SYSTEM_OPEN;
    system->flags = SYSTEM_NO_RESULT;
    if (flags >= 0)
        system->flags |= syscall_open_flags((uint64_t)flags);
    else
        system->flags |= bytes_is(observation->action, "write") ? SYSTEM_WRITES : SYSTEM_READS;

    return read_path(reader, observation, system, ASPECT_FILE);
}

/* HOST:PORT or [ADDRESS]:PORT. Other families are "family=N". */
static struct probe_reading read_address(struct bytes text, struct system_event *system)
{
    size_t colon = text.size;
    int64_t port;

    while (colon && text.data[colon - 1] != ':')
        colon--;

    if (bytes_is(text, "family=16") || bytes_is(text, "family=0"))
        return (struct probe_reading){0};
    if (colon < 2 || !bytes_to_integer(bytes_from(text, colon), &port) || port != (uint16_t)port)
        return (struct probe_reading){.loss =
                                          "AgentSight logs no address for IPv6 and Unix sockets"};

    struct bytes host = bytes_head(text, colon - 1);

    if (bytes_skip(&host, "["))
        host = bytes_cut(&host, ']');
    system->address = (struct address){ADDRESS_INTERNET, (uint16_t)port, host};
    return reading_of(ASPECT_NETWORK);
}

static struct probe_reading read_connect(const struct observation *observation,
                                         struct system_event *system)
{
    system->action = SYSTEM_CONNECT;
    system->flags = SYSTEM_NO_RESULT;
    return read_address(observation->target, system);
}

static struct probe_reading unread(struct bytes kind)
{
    return (struct probe_reading){.unread = kind.size ? kind : BYTES("unnamed")};
}

/* Writes are summed up by descriptor, which is named only if it is still open by then. */
static struct probe_reading read_writes(struct reader *reader, const struct wire *details,
                                        struct system_event *system)
{
    struct bytes target = value_text(reader, details, "detail");
    int64_t number = value_integer(details, "fd", -1);
    bool is_unnamed = bytes_starts(target, "fd=");

    if (is_unnamed)
        bytes_to_integer(bytes_from(target, strlen("fd=")), &number);

    bool is_standard = number == STDOUT_FILENO || number == STDERR_FILENO;

    if (is_unnamed && !is_standard)
        return (struct probe_reading){.loss = "AgentSight does not name what a process wrote to"};
    if (!bytes_starts(target, "/") || (is_standard && bytes_starts(target, "/dev/")))
        return (struct probe_reading){0};

    system->action = SYSTEM_OPEN;
    system->flags = SYSTEM_WRITES | SYSTEM_NO_RESULT;
    return read_path(reader, &(struct observation){.target = target}, system, ASPECT_FILE);
}

/* Some builds log each change by itself. A rename has the new name second. */
static struct probe_reading read_change(struct reader *reader,
                                        const struct observation *observation,
                                        struct system_event *system, enum system_action action)
{
    struct probe_reading reading = read_path(reader, observation, system, ASPECT_FILE);
    struct bytes new_name = value_text(reader, observation->details, "filepath2");

    system->action = action;
    system->flags = SYSTEM_NO_RESULT;
    if (new_name.size) {
        system->source = system->path;
        system->path.name = new_name;
    }
    return reading;
}

static struct probe_reading read_summary(struct reader *reader,
                                         const struct observation *observation,
                                         struct system_event *system)
{
    const struct wire *details = observation->details;
    struct bytes type = value_text(reader, details, "type");
    size_t index = 0;

    if (bytes_is(type, "WRITE"))
        return read_writes(reader, details, system);

    while (index < COUNT_OF(summaries) && !bytes_is(type, summaries[index].type))
        index++;
    if (index == COUNT_OF(summaries))
        return unread(type);

    system->action = summaries[index].action;
    system->flags = SYSTEM_NO_RESULT;
    if (!summaries[index].path_key)
        return read_address(value_text(reader, details, "detail"), system);

    struct observation last = {.target = value_text(reader, details, summaries[index].path_key)};
    struct probe_reading reading = read_path(reader, &last, system, ASPECT_FILE);

    if (value_integer(details, "count", 1) > 1 && system->action != SYSTEM_CHDIR)
        reading.loss = "AgentSight names only the last of several changes in one directory";
    return reading;
}

/* The system half takes bytes as strace prints them. */
static struct bytes as_literal(struct reader *reader, struct bytes data)
{
    char *start = arena_reserve(&reader->arena, 2 * data.size + 2);
    char *end = start;

    *end++ = '"';
    for (size_t index = 0; index < data.size; index++) {
        if (data.data[index] == '"' || data.data[index] == '\\')
            *end++ = '\\';
        *end++ = data.data[index];
    }
    *end++ = '"';
    return bytes_between(start, end);
}

static struct probe_reading read_stdio(struct reader *reader, const struct observation *observation,
                                       struct event *event)
{
    const struct wire *details = observation->details;
    struct bytes data = value_text(reader, details, "data");
    int64_t number = value_integer(details, "fd", -1);
    int64_t lost = value_integer(details, "bytes_lost", 0);

    if (number < 0 || number > INT32_MAX || lost < 0 || lost > INT32_MAX || (lost && !data.size))
        return (struct probe_reading){.loss = "a capture of input or output cannot be read"};
    if (!data.size)
        return (struct probe_reading){0};

    event->kind = EVENT_BYTES;
    event->bytes = (struct bytes_event){
        .pid = observation->pid,
        .descriptor = {true, (int32_t)number, value_text(reader, details, "fd_target")},
        .written = wire_is(wire_get(details, "direction"), "WRITE"),
        .size = data.size + (size_t)lost,
        .printed = as_literal(reader, data),
    };
    return reading_of(ASPECT_PROTOCOL);
}

static struct probe_reading read_system(struct reader *reader,
                                        const struct observation *observation,
                                        struct system_event *system)
{
    const struct wire *details = observation->details;
    struct bytes name = value_text(reader, details, "event");
    struct bytes action = name.size ? BYTES_ABSENT : observation->action;

    if (bytes_is(name, "FILE_OPEN") || bytes_is(action, "write") || bytes_is(action, "read") ||
        bytes_is(action, "open"))
        return read_open(reader, observation, system);
    if (bytes_is(name, "EXEC") || bytes_is(action, "exec"))
        return read_exec(reader, observation, system);
    if (bytes_is(action, "connect"))
        return read_connect(observation, system);
    if (bytes_is(name, "FILE_DELETE"))
        return read_change(reader, observation, system, SYSTEM_DELETE);
    if (bytes_is(name, "FILE_RENAME"))
        return read_change(reader, observation, system, SYSTEM_RENAME);
    if (bytes_is(name, "FILE_TRUNCATE"))
        return read_change(reader, observation, system, SYSTEM_TRUNCATE);
    if (bytes_is(name, "SUMMARY"))
        return read_summary(reader, observation, system);
    if (bytes_is(name, "WARNING"))
        return (struct probe_reading){.loss = "AgentSight dropped events because a table was full"};
    if (!bytes_is(name, "EXIT") && !bytes_is(action, "exit"))
        return unread(name.size ? name : action);

    system->action = SYSTEM_EXIT;
    system->number = value_integer(details, "exit_code", 0);
    return reading_of(ASPECT_PROCESS);
}

/* Fills in the kind and body of `event`, with text in the reader's arena. */
static struct probe_reading probe_read(struct reader *reader, const struct observation *observation,
                                       struct event *event)
{
    const struct wire *details = observation->details;

    if (wire_get(details, "fd") && wire_get(details, "direction"))
        return read_stdio(reader, observation, event);

    event->kind = EVENT_SYSTEM;
    event->system = (struct system_event){
        .pid = observation->pid,
        .parent = value_integer(details, "ppid", 0),
        .cwd = value_text(reader, details, "cwd"),
    };

    struct probe_reading reading = read_system(reader, observation, &event->system);

    if (wire_get(details, "rate_limit_warning"))
        reading.loss = "AgentSight dropped file events of a process that made too many in a second";
    return reading;
}

/* The logs */

/* About thirty years, in nanoseconds. */
#define LONGEST_UPTIME INT64_C(1000000000000000000)

enum {
    SORTED_EVENT_LIMIT = 10000,
    UNREAD_KIND_LIMIT = 64,
    KIND_SIZE_LIMIT = 64,
};

/* Streams that tell nothing of files, programs or sockets. */
static const char *const other_sources[] = {"ssl", "http_parser", "sse_processor", "system", NULL};

static const char *const list_keys[] = {"audit_events", "rows", NULL};

struct agentsight_state {
    struct rows rows;
    struct backlog backlog;
    struct coverage seen;
    bool told_of_disorder;
    struct table unread_kinds;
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

static void report_unread(struct reader *reader, struct bytes kind, uint64_t line)
{
    struct table *told = &((struct agentsight_state *)reader->state)->unread_kinds;

    kind = utf8_head(kind, KIND_SIZE_LIMIT);
    if (told->count == UNREAD_KIND_LIMIT || table_find(told, kind))
        return;

    table_put(told, kind);
    reader_gap(reader, line, "unseen", BYTES_ABSENT,
               "AgentSight's events of the kind \"%.*s\" are not read", BYTES_PRINTF(kind));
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

    struct probe_reading reading = probe_read(reader, &observation, &event);

    if (reading.loss)
        reader_gap(reader, line, "unseen", BYTES_ABSENT, "%s", reading.loss);
    if (reading.unread.data)
        report_unread(reader, reading.unread, line);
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
    else if (value_among(wire_get(record.value, "source"), other_sources))
        report_unread(reader, value_text(reader, record.value, "source"), record.line);
    else
        read_record(reader, record.value, record.line);
    return true;
}

static void agentsight_close(struct reader *reader)
{
    struct agentsight_state *state = reader->state;

    rows_free(&state->rows);
    table_free(&state->unread_kinds, NULL);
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
