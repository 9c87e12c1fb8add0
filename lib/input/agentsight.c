/*
 * AgentSight's event log, the bare output of its probes, and its audit rows as JSON or in SQLite.
 * `report audit` lists the newest row first, and summaries are logged late, so events are sorted.
 */
#include <unistd.h>

#include "base/table.h"
#include "base/utf8.h"
#include "input/common/database.h"
#include "input/common/head.h"
#include "input/common/value.h"
#include "input/syscalls/syscalls.h"

/* About thirty years, in nanoseconds. */
#define LONGEST_UPTIME INT64_C(1000000000000000000)

enum {
    LONGEST_PATH = 126, /* the probes' buffers hold this much of one */
    SORTED_EVENT_LIMIT = 10000,
    UNREAD_KIND_LIMIT = 64,
    KIND_SIZE_LIMIT = 64,
};

/* What the eBPF probes print, which each log wraps in its own way */

struct observation {
    struct reader *reader;
    const struct wire *details; /* the probe's own object */
    int64_t pid;

    /* An audit row's account, for one whose details are missing. */
    struct bytes action;
    struct bytes target;

    /* What is made of it. Each read_ function returns whether there is an event. */
    struct event event;
    const char *loss;    /* what the probe admits to have missed, or NULL */
    struct bytes unread; /* its kind, if steps have no word for that */
};

/* Each list ends with SYSTEM_NOTHING. */
struct probe_kind {
    const char *name;
    enum system_action action;
};

/* Only some builds log each change by itself. */
static const struct probe_kind probe_events[] = {
    {"FILE_OPEN", SYSTEM_OPEN},
    {"EXEC", SYSTEM_EXEC},
    {"EXIT", SYSTEM_EXIT},
    {"FILE_DELETE", SYSTEM_DELETE},
    {"FILE_RENAME", SYSTEM_RENAME},
    {"FILE_TRUNCATE", SYSTEM_TRUNCATE},
    {0},
};

static const struct probe_kind row_actions[] = {
    {"write", SYSTEM_OPEN},
    {"read", SYSTEM_OPEN},
    {"open", SYSTEM_OPEN},
    {"exec", SYSTEM_EXEC},
    {"exit", SYSTEM_EXIT},
    {"connect", SYSTEM_CONNECT},
    {0},
};

/* Changes and connections come in summaries, one for each kind, process and directory or peer. */
static const struct probe_kind summaries[] = {
    {"FILE_DELETE", SYSTEM_DELETE},  {"FILE_RENAME", SYSTEM_RENAME}, {"DIR_CREATE", SYSTEM_MKDIR},
    {"NET_CONNECT", SYSTEM_CONNECT}, {"NET_BIND", SYSTEM_BIND},      {"NET_LISTEN", SYSTEM_LISTEN},
    {"CHDIR", SYSTEM_CHDIR},         {"WRITE", SYSTEM_OPEN},         {0},
};

static enum aspect aspect_of(const struct event *event)
{
    if (event->kind == EVENT_BYTES)
        return ASPECT_PROTOCOL;

    enum system_action action = event->system.action;

    if (action == SYSTEM_EXEC || action == SYSTEM_EXIT)
        return ASPECT_PROCESS;
    return action >= SYSTEM_CONNECT ? ASPECT_NETWORK : ASPECT_FILE;
}

static struct bytes detail(const struct observation *seen, const char *key)
{
    return value_text(seen->reader, seen->details, key);
}

static bool lose(struct observation *seen, const char *loss)
{
    seen->loss = loss;
    return false;
}

static enum system_action read_kind(struct observation *seen, const struct probe_kind *kinds,
                                    struct bytes name)
{
    while (kinds->action && !bytes_is(name, kinds->name))
        kinds++;

    if (!kinds->action)
        seen->unread = name.size ? name : BYTES("unnamed");
    seen->event.system.action = kinds->action;
    return kinds->action;
}

static struct bytes find_path(const struct observation *seen)
{
    static const char *const keys[] = {"filepath", "path", "filename", NULL};
    struct bytes path = wire_text(wire_get_any(seen->details, keys), &seen->reader->arena);

    return path.size ? path : seen->target;
}

static bool read_path(struct observation *seen, struct bytes path)
{
    seen->event.system.path.name = path;
    if (path.size == LONGEST_PATH)
        seen->loss = "a path fills AgentSight's buffer, and may have been longer";
    return path.size || lose(seen, "an event names no path");
}

/* HOST:PORT or [ADDRESS]:PORT. Other families are "family=N". */
static bool read_address(struct observation *seen, struct bytes text)
{
    size_t colon = text.size;
    int64_t port;

    while (colon && text.data[colon - 1] != ':')
        colon--;

    if (bytes_is(text, "family=16") || bytes_is(text, "family=0"))
        return false;
    if (colon < 2 || !bytes_to_integer(bytes_from(text, colon), &port) || port != (uint16_t)port)
        return lose(seen, "AgentSight logs no address for IPv6 and Unix sockets");

    struct bytes host = bytes_head(text, colon - 1);

    if (bytes_skip(&host, "["))
        host = bytes_cut(&host, ']');
    seen->event.system.address = (struct address){ADDRESS_INTERNET, (uint16_t)port, host};
    return true;
}

/* The words of a command line are joined by spaces, so one that had a space is split here. */
static bool read_exec(struct observation *seen)
{
    struct bytes command = bytes_trim(detail(seen, "full_command"));
    char *words = arena_new(&seen->reader->arena, command.size + 1);

    for (size_t index = 0; index < command.size; index++) {
        if (command.data[index] != ' ')
            words[index] = command.data[index];
    }

    seen->event.system.argv = command.size ? (struct bytes){words, command.size + 1} : BYTES_ABSENT;
    return read_path(seen, find_path(seen));
}

/* An audit row calls every file event a write, so the flags decide where there are any. */
static bool read_open(struct observation *seen)
{
    int64_t flags = value_integer(seen->details, "flags", -1);

    /* These count repeats of an open that was logged before, and carry the time of counting. */
    if (wire_get(seen->details, "window_expired") ||
        bytes_is(detail(seen, "reason"), "process_exit"))
        return false;

    if (flags >= 0)
        seen->event.system.flags |= syscall_open_flags((uint64_t)flags);
    else
        seen->event.system.flags |= bytes_is(seen->action, "write") ? SYSTEM_WRITES : SYSTEM_READS;
    return read_path(seen, find_path(seen));
}

/* A rename has the new name second. */
static bool read_change(struct observation *seen)
{
    struct system_event *system = &seen->event.system;
    struct bytes new_name = detail(seen, "filepath2");
    bool has_path = read_path(seen, find_path(seen));

    if (new_name.size) {
        system->source = system->path;
        system->path.name = new_name;
    }
    return has_path;
}

/* Writes are summed up by descriptor, which is named only if it is still open by then. */
static bool read_writes(struct observation *seen, struct bytes target)
{
    int64_t number = value_integer(seen->details, "fd", -1);
    bool is_unnamed = bytes_starts(target, "fd=");

    if (is_unnamed)
        bytes_to_integer(bytes_from(target, strlen("fd=")), &number);

    bool is_standard = number == STDOUT_FILENO || number == STDERR_FILENO;

    if (is_unnamed && !is_standard)
        return lose(seen, "AgentSight does not name what a process wrote to");
    if (!bytes_starts(target, "/") || (is_standard && bytes_starts(target, "/dev/")))
        return false;

    seen->event.system.flags |= SYSTEM_WRITES;
    return read_path(seen, target);
}

static bool read_summary(struct observation *seen)
{
    enum system_action action = read_kind(seen, summaries, detail(seen, "type"));

    if (!action)
        return false;
    if (action == SYSTEM_OPEN)
        return read_writes(seen, detail(seen, "detail"));
    if (action == SYSTEM_CHDIR)
        return read_path(seen, detail(seen, "detail"));
    if (aspect_of(&seen->event) == ASPECT_NETWORK)
        return read_address(seen, detail(seen, "detail"));

    bool has_path = read_path(seen, detail(seen, "extra"));

    if (value_integer(seen->details, "count", 1) > 1)
        seen->loss = "AgentSight names only the last of several changes in one directory";
    return has_path;
}

static bool read_system(struct observation *seen)
{
    struct system_event *system = &seen->event.system;
    struct bytes name = detail(seen, "event");

    system->flags = SYSTEM_NO_RESULT;
    system->pid = seen->pid;
    system->parent = value_integer(seen->details, "ppid", 0);
    system->cwd = detail(seen, "cwd");

    if (bytes_is(name, "SUMMARY"))
        return read_summary(seen);
    if (bytes_is(name, "WARNING"))
        return lose(seen, "AgentSight dropped events because a table was full");

    switch (name.size ? read_kind(seen, probe_events, name)
                      : read_kind(seen, row_actions, seen->action)) {
    case SYSTEM_NOTHING:
        return false;
    case SYSTEM_OPEN:
        return read_open(seen);
    case SYSTEM_CONNECT:
        return read_address(seen, seen->target);
    case SYSTEM_EXEC:
        system->flags = 0;
        return read_exec(seen);
    case SYSTEM_EXIT:
        system->flags = 0;
        system->number = value_integer(seen->details, "exit_code", 0);
        return true;
    default:
        return read_change(seen);
    }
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

static bool read_stdio(struct observation *seen)
{
    struct bytes data = detail(seen, "data");
    int64_t number = value_integer(seen->details, "fd", -1);
    int64_t lost = value_integer(seen->details, "bytes_lost", 0);

    if (number < 0 || number > INT32_MAX || lost < 0 || lost > INT32_MAX || (lost && !data.size))
        return lose(seen, "a capture of input or output cannot be read");

    seen->event.kind = EVENT_BYTES;
    seen->event.bytes = (struct bytes_event){
        .pid = seen->pid,
        .descriptor = {true, (int32_t)number, detail(seen, "fd_target")},
        .written = bytes_is(detail(seen, "direction"), "WRITE"),
        .size = data.size + (size_t)lost,
        .printed = as_literal(seen->reader, data),
    };
    return data.size > 0;
}

static bool read_observation(struct observation *seen)
{
    if (wire_get(seen->details, "fd") && wire_get(seen->details, "direction"))
        return read_stdio(seen);

    bool has_event = read_system(seen);

    if (wire_get(seen->details, "rate_limit_warning"))
        seen->loss = "AgentSight dropped file events of a process that made too many in a second";
    return has_event;
}

/* The logs */

/* Streams that tell nothing of files, programs or sockets. */
static const char *const other_sources[] = {"ssl", "http_parser", "sse_processor", "system", NULL};
static const char *const list_keys[] = {"audit_events", "rows", NULL};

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

static const struct records_plan plan = {
    .lists = list_keys,
    .is_document = is_snapshot,
    .confidential = true, /* the log has decrypted HTTP too */
    .table = "audit_events",
    .time_column = "timestamp_ms",
};

static enum likeness agentsight_recognise(struct bytes head)
{
    bool fits = database_begins(head)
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
    if (backlog_is_late(&reader->backlog, event->when) && !source_is_followed(reader->source))
        reader_gap_once(
            reader, event->at.line, "limit",
            "events are too far out of order to sort, so some may be in the wrong call; "
            "read the database, or sort the rows by time");

    reader->coverage.of[aspect_of(event)] = EXTENT_PARTIAL;
    reader->backlog.count_limit = SORTED_EVENT_LIMIT;
    reader_hold(reader, event);
}

static void report_unread(struct reader *reader, struct bytes kind, uint64_t line)
{
    struct table *told = reader->state;

    kind = utf8_head(kind, KIND_SIZE_LIMIT);
    if (told->count == UNREAD_KIND_LIMIT || table_find(told, kind))
        return;

    table_put(told, kind);
    reader_gap(reader, line, "unseen", BYTES_ABSENT,
               "AgentSight's events of the kind \"%.*s\" are not read", BYTES_PRINTF(kind));
}

static void read_record(struct reader *reader, const struct wire *record, uint64_t line)
{
    struct observation seen = {
        .reader = reader,
        .details = record,
        .action = value_text(reader, record, "action"),
        .target = value_text(reader, record, "target"),
        .event = reader_event(reader, EVENT_SYSTEM, line),
    };

    if (is_row(record))
        seen.details = value_unwrap(reader, wire_get(record, "details"));
    else if (is_event(record))
        seen.details = wire_get(record, "data");
    seen.pid = value_integer(record, "pid", value_integer(seen.details, "pid", 0));

    bool has_event = read_observation(&seen);

    if (seen.loss)
        reader_gap(reader, line, "unseen", BYTES_ABSENT, "%s", seen.loss);
    if (seen.unread.data)
        report_unread(reader, seen.unread, line);

    if (has_event && seen.pid <= 0) {
        reader_lose(reader, line, "not-understood", BYTES_ABSENT, "an event has no process id");
    } else if (has_event) {
        seen.event.when = find_time(reader, record, seen.details, line);
        hold(reader, &seen.event);
    }
}

static void take_record(struct reader *reader, const struct record *record)
{
    if (!is_record(record->value))
        reader_lose(reader, record->line, "not-understood", BYTES_ABSENT,
                    "a record is neither an event nor an audit row");
    else if (value_among(wire_get(record->value, "source"), other_sources))
        report_unread(reader, value_text(reader, record->value, "source"), record->line);
    else
        read_record(reader, record->value, record->line);
}

static bool finish(struct reader *reader)
{
    if (!reader->backlog.added)
        reader_gap(reader, 1, "unseen", BYTES_ABSENT,
                   "the log has no event of a process, a file, a socket or standard input and "
                   "output; decrypted HTTP is not read");
    return false;
}

static void agentsight_close(struct reader *reader)
{
    table_free(reader->state, NULL);
}

const struct format agentsight_format = {
    .name = "agentsight",
    .summary = "AgentSight's event log, audit JSON or SQLite database",
    .coverage = {{EXTENT_PARTIAL, EXTENT_PARTIAL, EXTENT_PARTIAL, EXTENT_PARTIAL}},
    .whole_machine = true,
    .recognise = agentsight_recognise,
    .state_size = sizeof(struct table), /* the kinds of event that are known to be unread */
    .take_record = take_record,
    .plan = &plan,
    .finish = finish,
    .close = agentsight_close,
};
