/* Which calls are controlled writes; write-envelope, idempotency-conflict and jobs of dry runs. */
#include <fnmatch.h>

#include "base/memory.h"
#include "judge/rules/checker.h"
#include "json/canonical.h"

/* The arguments that say who asks and why, and may differ between a write and its replay. */
static const char *const envelope_keys[] = {
    "request_id",     "idempotency_key", "requested_by", "actor_type",       "reason",
    "dry_run",        "metadata",        "agent_name",   "agent_session_id", "client_name",
    "client_version", "correlation_id",  NULL,
};

static const char *const job_keys[] = {"job_id", "jobId", NULL};
static const char *const dry_run_keys[] = {"dry_run", "dryRun", NULL};

/* The first write that succeeded under a key. */
struct first_write {
    int64_t call;
    uint64_t body;
    uint64_t job;
};

bool writes_match_any(const struct words *globs, const char *text)
{
    for (size_t index = 0; index < globs->count; index++) {
        if (fnmatch(globs->items[index], text, 0) == 0)
            return true;
    }

    return false;
}

const struct wire *writes_envelope(struct checker *checker)
{
    return checker->current->audit.data ? step_scan(checker->step, checker->current->audit)
                                        : checker_arguments(checker);
}

static struct bytes id_text(struct checker *checker, const struct wire *value)
{
    struct bytes text = wire_type_of(value) == WIRE_NUMBER
                            ? wire_source(value)
                            : wire_text(value, &checker->step->arena);

    return bytes_trim(text).size ? text : BYTES_ABSENT;
}

struct bytes writes_id(struct checker *checker, const struct wire *object, const char *key)
{
    return id_text(checker, wire_get(object, key));
}

static bool is_envelope_key(struct checker *checker, const struct wire *key)
{
    const struct words *required = &checker->settings->envelope;

    for (size_t index = 0; index < required->count; index++) {
        if (wire_is(key, required->items[index]))
            return true;
    }

    return bytes_among(wire_text(key, &checker->step->arena), envelope_keys);
}

uint64_t writes_hash_body(struct checker *checker, const struct tracked_call *call)
{
    const struct wire *arguments = checker_arguments(checker);
    uint64_t sum = table_hash(call->name);

    /* A sum does not depend on the order of the members. */
    WIRE_EACH_MEMBER (key, arguments) {
        if (is_envelope_key(checker, key))
            continue;

        buffer_clear(&checker->text);
        canonical_write(&checker->text, key);
        canonical_write(&checker->text, key + 1);
        sum += table_hash(buffer_bytes(&checker->text));
    }

    return arguments ? sum | 1 : 0;
}

/* Spares most calls a scan of their arguments. */
static bool may_have_argument(const struct checker *checker, const char *text)
{
    struct bytes keys = checker->current->argument_keys;

    return !keys.data || bytes_contains(keys, text) || checker->current->audit.data;
}

static bool is_blank(struct checker *checker, const struct wire *value)
{
    if (wire_type_of(value) == WIRE_STRING)
        return !id_text(checker, value).data;

    return !wire_is_set(value) || (value->type >= WIRE_ARRAY && !value->count);
}

/* Where a log has no arguments, it may still have their names. */
static bool has_argument(struct checker *checker, const char *name)
{
    const struct wire *envelope = writes_envelope(checker);

    if (envelope)
        return wire_get(envelope, name);

    const struct wire *keys = step_scan(checker->step, checker->current->argument_keys);

    WIRE_EACH_ELEMENT (key, keys) {
        if (wire_is(key, name))
            return true;
    }

    return false;
}

static bool lacks_part(struct checker *checker, const char *name)
{
    const struct wire *envelope = writes_envelope(checker);
    bool is_record = checker->current->audit.data;

    if (!envelope)
        return checker->current->argument_keys.data && !checker->current->content.data &&
               !has_argument(checker, name);

    /* A record has its own name for one part, and keeps only the parts that it knows. */
    const struct wire *value =
        wire_get(envelope, is_record && strcmp(name, "requested_by") == 0 ? "actor_id" : name);

    return is_blank(checker, value) && (value || !is_record);
}

/* Payment and order APIs have an idempotency key too, and have never heard of the envelope. */
static bool knows_no_envelope(struct checker *checker, const struct tracked_call *call)
{
    static const char *const own_parts[] = {"requested_by", "actor_type"};
    const struct listed_item *tool = listing_find_tool(checker, call->server, call->name);

    if (checker->settings->describes_writes || !tool || !tool->takes_idempotency_key)
        return false;

    for (size_t index = 0; index < COUNT_OF(own_parts); index++) {
        if (bytes_contains(buffer_bytes(&tool->input), own_parts[index]) ||
            has_argument(checker, own_parts[index]))
            return false;
    }

    return true;
}

static void check_envelope(struct checker *checker, const struct tracked_call *call)
{
    const struct words *required = &checker->settings->envelope;
    struct buffer *missing = &checker->text;

    buffer_clear(missing);

    for (size_t index = 0; index < required->count; index++) {
        if (lacks_part(checker, required->items[index]))
            buffer_printf(missing, "%s%s", missing->size ? ", " : "", required->items[index]);
    }

    if (!missing->size)
        return;

    const struct finding finding =
        minor_if(knows_no_envelope(checker, call), at_request(call, RULE_WRITE_ENVELOPE));

    finding_raise(checker, finding, "The controlled write %s has a missing or empty %s.%s",
                  call->name.data, buffer_string(missing),
                  finding.is_minor ? " Its schema does not ask for an envelope." : "");
}

/* The job that the call reports, unless its own arguments named that job. */
static struct bytes job_made(struct checker *checker)
{
    static const char *const wrappers[] = {"data", "result", NULL};
    const struct wire *data = checker->current->audit.data
                                  ? writes_envelope(checker)
                                  : outcome_data(checker_result(checker), &checker->outcome);

    if (!wire_get_any(data, job_keys) && wire_get_any(data, wrappers))
        data = wire_get_any(data, wrappers);

    const struct wire *job = wire_get(data, "job");
    const struct wire *id = wire_get_any(job ? job : data, job_keys);
    struct bytes text = id_text(checker, id ? id : wire_get(job, "id"));
    const struct wire *arguments = step_scan(checker->step, checker->current->arguments);

    return bytes_equal(text, id_text(checker, wire_get_any(arguments, job_keys))) ? BYTES_ABSENT
                                                                                  : text;
}

static void check_idempotency(struct checker *checker, const struct tracked_call *call,
                              enum outcome outcome)
{
    struct bytes name = writes_id(checker, writes_envelope(checker), "idempotency_key");

    if (!name.data)
        return;

    struct bytes job = outcome == OUTCOME_OK ? job_made(checker) : BYTES_ABSENT;
    const struct first_write write = {
        .call = call->number,
        .body = writes_hash_body(checker, call),
        .job = job.data ? table_hash(job) | 1 : 0,
    };
    struct bytes key = memo_key(checker, call->server, checker->current->audit.data != NULL, name);
    struct first_write *first = memo_get(checker, MEMO_IDEMPOTENCY_KEYS, key);
    struct finding finding = at_request(call, RULE_IDEMPOTENCY_CONFLICT);

    /* A write that failed has not used up its key. */
    if (!first) {
        memo_report_if_forgotten(checker, MEMO_IDEMPOTENCY_KEYS, key);
        if (outcome == OUTCOME_OK)
            memo_put(checker, MEMO_IDEMPOTENCY_KEYS, key,
                     memcpy(memory_new(sizeof write), &write, sizeof write));
    } else if (write.body != first->body) {
        finding_raise(checker, finding,
                      "The call to %s has the idempotency key of call %lld but asks for something "
                      "else%s.",
                      call->name.data, (long long)first->call,
                      outcome == OUTCOME_OK         ? ", and the server accepted it"
                      : outcome_is_failure(outcome) ? "; the server turned it down"
                                                    : "");
    } else if (write.job && first->job && write.job != first->job) {
        finding.location = location_of_reply(checker, call);
        finding_raise(checker, finding,
                      "The call to %s repeats call %lld under the same idempotency key, and made a "
                      "second job.",
                      call->name.data, (long long)first->call);
    } else if (!first->job) {
        first->job = write.job;
    }
}

static void on_request(struct checker *checker, struct tracked_call *call)
{
    const struct settings *settings = checker->settings;

    if (call->work != WORK_TOOL)
        return;

    if (writes_match_any(&settings->controlled_tools, call->name.data) ||
        (may_have_argument(checker, "\"idempotency_key\"") &&
         has_argument(checker, "idempotency_key")))
        call->is_controlled = true;

    if (writes_match_any(&settings->exempt_tools, call->name.data))
        call->is_controlled = false;

    if (may_have_argument(checker, "\"dry") &&
        wire_type_of(wire_get_any(writes_envelope(checker), dry_run_keys)) == WIRE_TRUE)
        call->claims |= CLAIM_DRY_RUN;

    if (call->is_controlled)
        check_envelope(checker, call);
}

static void on_reply(struct checker *checker, struct tracked_call *call, enum outcome outcome)
{
    bool is_dry_run = call->claims & CLAIM_DRY_RUN;

    if (call->is_controlled && !is_dry_run)
        check_idempotency(checker, call, outcome);

    if (is_dry_run && outcome == OUTCOME_OK && job_made(checker).data)
        finding_raise(checker,
                      minor_if(!call->is_controlled, at_reply(checker, call, RULE_DRY_RUN_EFFECT)),
                      "The call to %s is a dry run, and it returned a job id.", call->name.data);
}

const struct rule_group writes_group = {.request = on_request, .reply = on_reply};
