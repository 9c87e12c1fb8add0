#include "input/agentsight/probes.h"

#include "input/common/open_flags.h"
#include "input/common/value.h"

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
};

static struct reading reading_of(enum aspect aspect)
{
    return (struct reading){.has_event = true, .aspect = aspect};
}

static struct bytes find_path(struct reader *reader, const struct observation *observation)
{
    static const char *const keys[] = {"filepath", "path", "filename", NULL};
    struct bytes path = wire_text(wire_get_any(observation->details, keys), &reader->arena);

    return path.size ? path : observation->target;
}

static struct reading read_path(struct reader *reader, const struct observation *observation,
                                struct system_event *system, enum aspect aspect)
{
    struct reading reading = reading_of(aspect);

    system->path.name = find_path(reader, observation);
    if (!system->path.name.size)
        return (struct reading){.loss = "an event names no path"};
    if (system->path.name.size == LONGEST_PATH)
        reading.loss = "a path fills AgentSight's buffer, and may have been longer";
    return reading;
}

/* The words of a command line are joined by spaces, so one that had a space is split here. */
static struct reading read_exec(struct reader *reader, const struct observation *observation,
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
static struct reading read_open(struct reader *reader, const struct observation *observation,
                                struct system_event *system)
{
    const struct wire *details = observation->details;
    int64_t flags = value_integer(details, "flags", -1);

    /* These count repeats of an open that was logged before, and carry the time of counting. */
    if (wire_get(details, "window_expired") || wire_is(wire_get(details, "reason"), "process_exit"))
        return (struct reading){0};

    system->action = SYSTEM_OPEN;
    system->flags = SYSTEM_NO_RESULT;
    if (flags >= 0)
        system->flags |= open_flags_decode((uint64_t)flags);
    else
        system->flags |= bytes_is(observation->action, "write") ? SYSTEM_WRITES : SYSTEM_READS;

    return read_path(reader, observation, system, ASPECT_FILE);
}

/* HOST:PORT or [ADDRESS]:PORT. Other families are "family=N". */
static struct reading read_address(struct bytes text, struct system_event *system)
{
    size_t colon = text.size;
    int64_t port;

    while (colon && text.data[colon - 1] != ':')
        colon--;

    if (bytes_is(text, "family=16") || bytes_is(text, "family=0"))
        return (struct reading){0};
    if (colon < 2 || !bytes_to_integer(bytes_from(text, colon), &port) || port != (uint16_t)port)
        return (struct reading){.loss = "AgentSight logs no address for IPv6 and Unix sockets"};

    struct bytes host = bytes_head(text, colon - 1);

    if (bytes_skip(&host, "["))
        host = bytes_cut(&host, ']');
    system->address = (struct address){ADDRESS_INTERNET, (uint16_t)port, host};
    return reading_of(ASPECT_NETWORK);
}

static struct reading read_connect(const struct observation *observation,
                                   struct system_event *system)
{
    system->action = SYSTEM_CONNECT;
    system->flags = SYSTEM_NO_RESULT;
    return read_address(observation->target, system);
}

static struct reading read_summary(struct reader *reader, const struct observation *observation,
                                   struct system_event *system)
{
    const struct wire *details = observation->details;
    size_t index = 0;

    while (index < COUNT_OF(summaries) &&
           !wire_is(wire_get(details, "type"), summaries[index].type))
        index++;
    if (index == COUNT_OF(summaries))
        return (struct reading){0};

    system->action = summaries[index].action;
    system->flags = SYSTEM_NO_RESULT;
    if (!summaries[index].path_key)
        return read_address(value_text(reader, details, "detail"), system);

    struct observation last = {.target = value_text(reader, details, summaries[index].path_key)};
    struct reading reading = read_path(reader, &last, system, ASPECT_FILE);

    if (value_integer(details, "count", 1) > 1)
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

static struct reading read_stdio(struct reader *reader, const struct observation *observation,
                                 struct event *event)
{
    const struct wire *details = observation->details;
    struct bytes data = value_text(reader, details, "data");
    int64_t number = value_integer(details, "fd", -1);
    int64_t lost = value_integer(details, "bytes_lost", 0);

    if (!data.size || number < 0 || number > INT32_MAX || lost < 0 || lost > INT32_MAX)
        return (struct reading){0};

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

static struct reading read_system(struct reader *reader, const struct observation *observation,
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
    if (bytes_is(name, "SUMMARY"))
        return read_summary(reader, observation, system);
    if (bytes_is(name, "WARNING"))
        return (struct reading){.loss = "AgentSight dropped events because a table was full"};
    if (!bytes_is(name, "EXIT"))
        return (struct reading){0};

    system->action = SYSTEM_EXIT;
    system->number = value_integer(details, "exit_code", 0);
    return reading_of(ASPECT_PROCESS);
}

struct reading probe_read(struct reader *reader, const struct observation *observation,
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

    struct reading reading = read_system(reader, observation, &event->system);

    if (wire_get(details, "rate_limit_warning"))
        reading.loss = "AgentSight dropped file events of a process that made too many in a second";
    return reading;
}
