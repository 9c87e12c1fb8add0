/*
 * unaudited-write. A write waits until a record of it is seen, in a lookup's result or in an audit
 * log that was joined with the transcript. It is reported only when something that should hold its
 * record does not.
 */
#include "base/memory.h"
#include "judge/rules/checker.h"

enum {
    /* Kavach returns no more unless the lookup sets a limit. */
    PAGE_SIZE = 100,
};

/* How an id is used, in the key of a memo. */
enum id_kind {
    ID_REQUEST,
    ID_IDEMPOTENCY,
    ID_CORRELATION,
};

static const char *const id_keys[] = {"request_id", "idempotency_key", "correlation_id"};

static const struct {
    const char *suffix;
    enum id_kind kind;
} lookups[] = {
    {"find_by_correlation", ID_CORRELATION},
    {"find_by_request", ID_REQUEST},
};

/* A lookup with one of these arguments sees only some of the records. */
static const char *const filter_keys[] = {"cursor",  "page",  "status", "tool_name", "actor_id",
                                          "dry_run", "since", "until",  NULL};

struct write {
    struct location location;
    struct tracked_server *server;
    uint64_t ended;
    uint64_t ids[COUNT_OF(id_keys)];      /* hashes, or zero */
    uint64_t previous[COUNT_OF(id_keys)]; /* where the last write with the same id ended */
    unsigned looked_up;                   /* by which kinds of id, as bits */
    bool is_settled;
};

struct audit_trail {
    struct table writes; /* by position, oldest first */
    size_t servers;      /* a count, which stops at two */
    const struct tracked_server *server;

    /* Of the audit log's records. */
    bool has_log;
    bool has_forgotten;
    double first_time;
    double last_time;
};

static struct audit_trail *audit_of(struct checker *checker)
{
    if (!checker->audit) {
        checker->audit = memory_new(sizeof *checker->audit);
        checker->audit->first_time = checker->audit->last_time = NAN;
    }

    return checker->audit;
}

static uint64_t hash_id(struct checker *checker, const struct wire *object, enum id_kind kind)
{
    struct bytes id = writes_id(checker, object, id_keys[kind]);

    return id.data ? table_hash(id) | 1 : 0;
}

static struct bytes key_of(struct checker *checker, enum id_kind kind, uint64_t hash)
{
    return memo_key(checker, id_keys[kind], (int64_t)hash, BYTES(""));
}

static void remember_record(struct checker *checker, const struct wire *record)
{
    /* A dry run may have the key that the real write uses later. */
    bool is_dry_run = wire_type_of(wire_get(record, "dry_run")) == WIRE_TRUE;

    for (enum id_kind kind = 0; kind < COUNT_OF(id_keys); kind++) {
        uint64_t hash = hash_id(checker, record, kind);
        bool is_full = checker->memos[MEMO_RECORDS].count == checker->window;

        if (hash && !(is_dry_run && kind == ID_IDEMPOTENCY) &&
            memo_put(checker, MEMO_RECORDS, key_of(checker, kind, hash), NULL) && is_full)
            audit_of(checker)->has_forgotten = true;
    }
}

static bool is_on_record(struct checker *checker, const struct write *write, enum id_kind kind)
{
    return write->ids[kind] &&
           table_find(&checker->memos[MEMO_RECORDS], key_of(checker, kind, write->ids[kind]));
}

static bool has_record(struct checker *checker, const struct write *write)
{
    return is_on_record(checker, write, ID_REQUEST) || is_on_record(checker, write, ID_IDEMPOTENCY);
}

/* Writes with one id form a chain, so that a lookup visits only those that it covers. */
static void link_write(struct checker *checker, struct write *write, enum id_kind kind)
{
    if (!write->ids[kind])
        return;

    struct bytes key = key_of(checker, kind, write->ids[kind]);
    uint64_t *last = memo_get(checker, MEMO_LAST_WRITES, key);

    write->previous[kind] = last ? *last : 0;
    last = memory_new(sizeof *last);
    *last = write->ended;
    memo_put(checker, MEMO_LAST_WRITES, key, last);
}

static void remember_write(struct checker *checker, const struct tracked_call *call)
{
    const struct wire *envelope = checker_arguments(checker);

    if (!hash_id(checker, envelope, ID_REQUEST) && !hash_id(checker, envelope, ID_IDEMPOTENCY))
        return;

    struct audit_trail *audit = audit_of(checker);
    struct write *write = location_keep(sizeof *write, location_of_request(call));

    write->server = call->server;
    write->ended = call->ended;
    for (enum id_kind kind = 0; kind < COUNT_OF(id_keys); kind++)
        write->ids[kind] = hash_id(checker, envelope, kind);
    table_put(&audit->writes, TABLE_KEY(write->ended))->value = write;

    for (size_t index = 0; index < COUNT_OF(lookups); index++)
        link_write(checker, write, lookups[index].kind);

    audit->servers += audit->servers < 2 && audit->server != call->server;
    audit->server = call->server;

    if (audit->writes.count > checker->window) {
        write = table_remove(&audit->writes, audit->writes.oldest);
        audit->has_forgotten |= !write->is_settled;
        free(write);
    }
}

/* The list of records in a lookup's result, or NULL. */
static const struct wire *records_in(const struct wire *data)
{
    static const char *const keys[] = {"records", "items", "data", "result", NULL};

    while (wire_type_of(data) == WIRE_OBJECT)
        data = wire_get_any(data, keys);

    return wire_type_of(data) == WIRE_ARRAY ? data : NULL;
}

static bool is_complete(const struct checker *checker, const struct wire *arguments,
                        const struct wire *data, const struct wire *records)
{
    static const char *const cursor_keys[] = {"next_cursor", "nextCursor", NULL};
    int64_t limit = PAGE_SIZE;
    int64_t offset = 0;
    int64_t total = 0;

    wire_integer(wire_get(arguments, "limit"), &limit);
    wire_integer(wire_get(arguments, "offset"), &offset);
    wire_integer(wire_get(data, "total"), &total);

    return records->count < limit && records->count != PAGE_SIZE && !offset &&
           total <= records->count && !wire_get_any(arguments, filter_keys) &&
           !wire_get_any(data, cursor_keys) &&
           wire_type_of(wire_get(data, "has_more")) != WIRE_TRUE &&
           records->count * COUNT_OF(id_keys) <= checker->window;
}

struct write_list {
    struct write **items;
    size_t count;
    size_t capacity;
};

/* The writes that had ended when the lookup began and that no such lookup saw, newest first. */
static struct write_list find_covered(struct checker *checker, const struct tracked_call *lookup,
                                      enum id_kind kind)
{
    uint64_t id = hash_id(checker, checker_arguments(checker), kind);
    const uint64_t *place = memo_get(checker, MEMO_LAST_WRITES, key_of(checker, kind, id));
    struct write_list covered = {0};

    if (!place)
        memo_report_if_forgotten(checker, MEMO_LAST_WRITES, key_of(checker, kind, id));

    while (place) {
        struct write *write = table_get(&checker->audit->writes, TABLE_KEY(*place));

        if (!write && *place && checker->audit->has_forgotten)
            memo_report_forgotten(checker, MEMO_LAST_WRITES);
        if (!write || write->looked_up & 1U << kind)
            break;

        if (write->ended < lookup->begun) {
            write->looked_up |= 1U << kind;
            LIST_ADD(&covered, write);
        }
        place = &write->previous[kind];
    }

    return covered;
}

static void take_lookup(struct checker *checker, const struct tracked_call *call, enum id_kind kind)
{
    const struct wire *data = outcome_data(checker_result(checker), &checker->outcome);
    const struct wire *records = records_in(data);
    struct write_list covered = find_covered(checker, call, kind);
    bool proves_absence =
        records && is_complete(checker, checker_arguments(checker), data, records);

    WIRE_EACH_ELEMENT (record, records)
        remember_record(checker, record);

    while (covered.count) {
        struct write *write = covered.items[--covered.count];

        write->is_settled |= has_record(checker, write);

        if (write->is_settled || write->server != call->server)
            continue;

        write->is_settled = proves_absence;

        if (proves_absence)
            finding_raise(
                checker, finding_at(write->location, RULE_UNAUDITED_WRITE),
                "The write %s succeeded, and the lookup in call %lld has no record of it.",
                write->location.tool.data, (long long)call->number);
        else
            finding_unchecked(
                checker, minor_if(true, at_request(call, RULE_UNAUDITED_WRITE)),
                "A lookup may not have returned all of its records, so it cannot show "
                "that one is missing.");
    }

    free(covered.items);
}

static void take_log_record(struct checker *checker, const struct tracked_call *call)
{
    struct audit_trail *audit = audit_of(checker);

    audit->has_log = true;
    audit->first_time = fmin(audit->first_time, call->time);
    audit->last_time = fmax(audit->last_time, call->time);
    remember_record(checker, writes_envelope(checker));
}

static void on_reply(struct checker *checker, struct tracked_call *call, enum outcome outcome)
{
    if (call->work != WORK_TOOL || checker->is_picked)
        return;

    if (checker->current->audit.data) {
        take_log_record(checker, call);
        return;
    }

    if (outcome != OUTCOME_OK)
        return;

    if (call->is_controlled && !(call->claims & CLAIM_DRY_RUN))
        remember_write(checker, call);

    for (size_t index = 0; index < COUNT_OF(lookups); index++) {
        if (bytes_ends(call->name, lookups[index].suffix) && bytes_contains(call->name, "audit"))
            take_lookup(checker, call, lookups[index].kind);
    }
}

static void check_against_log(struct checker *checker, const struct audit_trail *audit)
{
    TABLE_EACH (entry, &audit->writes) {
        const struct write *write = entry->value;

        write->server->is_audited |= has_record(checker, write);
    }

    TABLE_EACH (entry, &audit->writes) {
        const struct write *write = entry->value;

        /* Of several servers, the log is taken to be about those that it mentions. */
        if (write->is_settled || has_record(checker, write) ||
            (audit->servers > 1 && !write->server->is_audited))
            continue;

        bool is_covered =
            is_on_record(checker, write, ID_CORRELATION) ||
            (write->location.time >= audit->first_time && write->location.time <= audit->last_time);

        finding_raise(
            checker, minor_if(!is_covered, finding_at(write->location, RULE_UNAUDITED_WRITE)),
            "The write %s succeeded, and the audit log has no record of it.%s",
            write->location.tool.data, is_covered ? "" : " The log may not cover that time.");
    }
}

static void on_finish(struct checker *checker)
{
    struct audit_trail *audit = checker->audit;

    if (!audit)
        return;

    if (audit->has_log && audit->writes.count && (audit->has_forgotten || checker->is_cut))
        finding_unchecked(checker, finding_at(NOWHERE, RULE_UNAUDITED_WRITE),
                          "Writes were not compared with the audit log, since %s.",
                          checker->is_cut ? "the steps were cut short"
                                          : "they do not fit in the window; raise --window");
    else if (audit->has_log)
        check_against_log(checker, audit);

    table_free(&audit->writes, free);
    free(audit);
}

const struct rule_group audit_group = {.reply = on_reply, .finish = on_finish};
