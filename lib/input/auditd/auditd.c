/*
 * Linux audit logs, raw or enriched. The records of an event share a stamp. auditd may interleave
 * events and ausearch prints records backwards, so they are gathered here, in bounded memory, and
 * libauparse is given one whole event at a time.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "base/table.h"
#include "input/auditd/calls.h"
#include "input/common/head.h"

enum {
    OPEN_EVENT_LIMIT = 256,
    GATHERED_SIZE_LIMIT = 16 << 20,
    RECORD_SIZE_LIMIT = 16 << 10,
    STAMP_SIZE_LIMIT = 64,

    /* libauparse is quadratic in an event's records. A command line of 6 MiB takes 1,700. */
    RECORD_COUNT_LIMIT = 2048,
};

static const char *const useful_types[] = {
    "SYSCALL", "URINGOP", "EXECVE", "CWD", "PATH", "SOCKADDR", "OPENAT2", NULL,
};

struct gathering {
    struct buffer lines;
    struct moment when;
    uint64_t line;
    size_t record_count;
    bool has_call;
    bool has_last_record;
};

struct auditd_state {
    struct audit_parser *parser;
    struct table open; /* by stamp */
    size_t gathered_size;
    bool any_record;
};

/* [node=NAME] type=TYPE msg=audit(SECONDS:SERIAL): FIELDS */
struct audit_line {
    struct bytes type;
    struct bytes stamp;
    struct bytes fields;
};

static bool parse_line(struct bytes text, struct audit_line *line)
{
    if (bytes_skip(&text, "node="))
        bytes_cut(&text, ' ');
    if (!bytes_skip(&text, "type="))
        return false;

    line->type = bytes_cut(&text, ' ');
    if (!bytes_skip(&text, "msg=audit("))
        return false;

    line->stamp = bytes_cut(&text, ')');
    line->fields = bytes_trim(bytes_from(text, 1));
    return true;
}

static bool is_audit_line(struct bytes text)
{
    struct audit_line line;

    return parse_line(text, &line);
}

static enum likeness auditd_recognise(struct bytes head)
{
    return head_has_lines(head, is_audit_line) ? LIKENESS_CERTAIN : LIKENESS_NONE;
}

static void gathering_free(void *gathering)
{
    buffer_free(&((struct gathering *)gathering)->lines);
    free(gathering);
}

static void emit_event(struct reader *reader, const struct gathering *gathering)
{
    struct auditd_state *state = reader->state;
    struct event event = reader_event(reader, EVENT_SYSTEM, gathering->line);
    struct audit_fields fields =
        audit_parser_read(state->parser, &reader->arena, buffer_bytes(&gathering->lines));
    enum aspect aspect;

    event.when = gathering->when;
    if ((!fields.call.data && !fields.is_ring_operation) || fields.pid <= 0) {
        reader_lose(reader, gathering->line, "truncated", BYTES_ABSENT,
                    "an audit event has no whole SYSCALL record");
        return;
    }

    switch (audit_call_decode(&fields, &reader->arena, &event.system, &aspect)) {
    case AUDIT_READ:
        reader->coverage.of[aspect] = EXTENT_PARTIAL;
        reader_emit(reader, &event);
        break;
    case AUDIT_INCOMPLETE:
        reader_lose(reader, gathering->line, "unseen", BYTES_ABSENT,
                    "an audit event lacks the PATH or SOCKADDR record that names its target");
        break;
    case AUDIT_UNKNOWN:
        reader_lose(reader, gathering->line, "unseen", BYTES_ABSENT,
                    "this version of libauparse does not know an event's system call");
        break;
    case AUDIT_OF_NO_INTEREST:
        break;
    }
}

static bool oldest_is_due(const struct auditd_state *state)
{
    const struct gathering *oldest = state->open.count ? state->open.oldest->value : NULL;

    return oldest &&
           ((oldest->has_call && oldest->has_last_record) || state->open.count > OPEN_EVENT_LIMIT ||
            state->gathered_size > GATHERED_SIZE_LIMIT);
}

static void gather(struct reader *reader, const struct source_line *line,
                   const struct audit_line *record, struct moment when)
{
    struct auditd_state *state = reader->state;
    bool is_useful = bytes_among(record->type, useful_types);
    bool is_call = bytes_is(record->type, "SYSCALL") || bytes_is(record->type, "URINGOP");
    struct gathering *gathering = table_get(&state->open, record->stamp);

    if (!is_useful && !bytes_is(record->type, "PROCTITLE") &&
        !(gathering && bytes_is(record->type, "EOE")))
        return;

    if (!gathering) {
        gathering = table_put(&state->open, record->stamp)->value = memory_new(sizeof *gathering);
        *gathering = (struct gathering){.when = when, .line = line->number};
    }

    gathering->record_count += is_useful;
    if (is_useful && gathering->record_count > RECORD_COUNT_LIMIT) {
        reader_lose(reader, line->number, "limit", BYTES_ABSENT,
                    "an audit event has more than 2,048 records; the rest are skipped");
        return;
    }

    if (is_useful) {
        buffer_add(&gathering->lines, line->text);
        buffer_add_byte(&gathering->lines, '\n');
        state->gathered_size += line->text.size + 1;
    }
    gathering->line = is_call ? line->number : gathering->line;
    gathering->has_call |= is_call;
    gathering->has_last_record |= !is_useful;
}

/*
 * Two records may have run together. A name with a space is written in hex, so no name can pass for
 * that. libauparse leaks if a CWD record has more than its one field.
 */
static bool is_damaged(struct bytes text, const struct audit_line *record)
{
    if (record->stamp.size > STAMP_SIZE_LIMIT)
        return true;
    if (!bytes_among(record->type, useful_types))
        return false;

    return text.size > RECORD_SIZE_LIMIT || bytes_find(text, BYTES("\0")) ||
           bytes_contains(record->fields, " msg=audit(") ||
           (bytes_is(record->type, "CWD") && bytes_contains(record->fields, " "));
}

static bool take_line(struct reader *reader, struct source_line *line)
{
    struct auditd_state *state = reader->state;
    struct audit_line record;
    struct moment when;

    line->text = bytes_trim(line->text);
    if (!parse_line(line->text, &record)) {
        /* ausearch puts these between events. */
        if (bytes_starts(line->text, "----") || bytes_starts(line->text, "time->"))
            return true;
        if (state->any_record)
            reader_lose(reader, line->number, "not-understood", line->text,
                        "a line is not an audit record");
        else
            reader->lines_not_understood++;
        return true;
    }

    struct bytes stamp = record.stamp;
    bool is_raw = moment_take_seconds(&stamp, CLOCK_KIND_EPOCH, &when) && bytes_starts(stamp, ":");

    if (!is_raw && !state->any_record && bytes_contains(record.stamp, " "))
        return error_set(reader->error,
                         "%s:%" PRIu64 ": `ausearch -i` has rewritten the times and names in this "
                         "log; save it with `ausearch --raw`",
                         source_name(reader->source), line->number);

    state->any_record = true;
    if (!is_raw || is_damaged(line->text, &record))
        reader_lose(reader, line->number, "not-understood", line->text,
                    "an audit record is damaged");
    else
        gather(reader, line, &record, when);
    return true;
}

/* False if no event is open. */
static bool emit_oldest(struct reader *reader)
{
    struct auditd_state *state = reader->state;

    if (!state->open.count)
        return false;

    struct gathering *gathering = table_remove(&state->open, state->open.oldest);

    /* An event of another kind, such as a login, may end with a title too. */
    if (gathering->lines.size)
        emit_event(reader, gathering);
    state->gathered_size -= gathering->lines.size;
    gathering_free(gathering);
    return true;
}

static void begin(struct reader *reader)
{
    ((struct auditd_state *)reader->state)->parser = audit_parser_new(reader);
}

static bool auditd_advance(struct reader *reader)
{
    struct source_line line;

    if (oldest_is_due(reader->state))
        return emit_oldest(reader);
    return reader_next_line(reader, &line) && take_line(reader, &line);
}

static void auditd_close(struct reader *reader)
{
    struct auditd_state *state = reader->state;

    audit_parser_free(state->parser);
    table_free(&state->open, gathering_free);
}

const struct format auditd_format = {
    .name = "auditd",
    .summary = "a Linux audit log, raw or enriched",
    .coverage = {{
        [ASPECT_PROCESS] = EXTENT_PARTIAL,
        [ASPECT_FILE] = EXTENT_PARTIAL,
        [ASPECT_NETWORK] = EXTENT_PARTIAL,
    }},
    .whole_machine = true,
    .recognise = auditd_recognise,
    .state_size = sizeof(struct auditd_state),
    .begin = begin,
    .advance = auditd_advance,
    .finish = emit_oldest,
    .close = auditd_close,
};
