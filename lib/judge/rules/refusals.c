/* hidden-refusal and futile-retry. */
#include "base/memory.h"
#include "judge/rules/checker.h"
#include "step/brief.h"

enum {
    ERROR_RESULT_LIMIT = 16 << 10,
};

/* A call that the server said no retry would help. */
struct dead_end {
    int64_t call;
    uint64_t position;
};

/* What makes two calls the same. Absent if the step does not say. */
static struct bytes key_of(struct checker *checker, const struct tracked_call *call)
{
    struct bytes digest = checker->current->arguments_digest;
    uint64_t body = call->is_controlled ? writes_hash_body(checker, call) : 0;

    /* A controlled write has a new request id each time. */
    if (body)
        return memo_key(checker, call->server, (int64_t)(body ^ (call->claims & CLAIM_DRY_RUN)),
                        BYTES(""));

    if (!digest.data && !checker_knows_arguments(checker))
        return BYTES_ABSENT;

    return memo_key(checker, call->server, (int64_t)table_hash(call->name), digest);
}

static bool forbids_retry(struct checker *checker, enum outcome outcome)
{
    const struct call *call = checker->current;
    struct bytes reply = outcome == OUTCOME_PROTOCOL_ERROR ? call->error : call->result;

    if (!outcome_is_failure(outcome) || !bytes_contains(reply, "retry_with"))
        return false;

    const struct wire *value = step_scan(checker->step, reply);
    const struct wire *data = outcome == OUTCOME_PROTOCOL_ERROR
                                  ? wire_get(value, "data")
                                  : outcome_data(value, &checker->outcome);
    const struct wire *advice = wire_get(wire_get(data, "error"), "retry_with");

    return wire_type_of(advice ? advice : wire_get(data, "retry_with")) == WIRE_NULL;
}

static void check_retry(struct checker *checker, const struct tracked_call *call,
                        enum outcome outcome)
{
    struct table *dead_ends = &checker->memos[MEMO_DEAD_ENDS];
    bool is_dead_end = forbids_retry(checker, outcome);
    struct bytes key = is_dead_end || dead_ends->count || checker->forgotten.count
                           ? key_of(checker, call)
                           : BYTES_ABSENT;

    if (!key.data)
        return;

    struct table_entry *entry = table_find(dead_ends, key);
    struct dead_end *known = entry ? entry->value : NULL;

    /* A call that was already on its way could not heed the refusal. */
    if (known && known->position < call->begun) {
        bool worked = outcome == OUTCOME_OK;

        finding_raise(
            checker, minor_if(worked, at_request(call, RULE_FUTILE_RETRY)),
            "The call to %s repeats call %lld, whose refusal said that no retry would help.%s",
            call->name.data, (long long)known->call, worked ? " This time it worked." : "");

        if (worked)
            free(table_remove(dead_ends, entry));
    }
    if (known)
        return;

    memo_report_if_forgotten(checker, MEMO_DEAD_ENDS, key);
    if (is_dead_end) {
        known = memory_new(sizeof *known);
        *known = (struct dead_end){call->number, checker->position};
        memo_put(checker, MEMO_DEAD_ENDS, key, known);
    }
}

/* The text of a result that has nothing else. */
static const struct wire *only_text(const struct wire *result)
{
    const struct wire *content = wire_get(result, "content");

    return wire_type_of(content) == WIRE_ARRAY && content->count == 1
               ? wire_get(wire_first(content, WIRE_ARRAY), "text")
               : NULL;
}

/* {"success": false, "message": ...}, which has no `error` and so is no envelope. */
static bool denies_success(const struct wire *data)
{
    bool is_flagged = wire_type_of(wire_get(data, "success")) == WIRE_FALSE ||
                      wire_type_of(wire_get(data, "ok")) == WIRE_FALSE ||
                      wire_type_of(wire_get(data, "isError")) == WIRE_TRUE ||
                      wire_is(wire_get(data, "status"), "error");

    return is_flagged && wire_type_of(wire_get(data, "message")) == WIRE_STRING;
}

/* A tool that returns its argument has not failed, whatever that says. */
static bool is_error_in_disguise(struct checker *checker)
{
    const struct call *call = checker->current;
    const struct wire *result =
        call->result.size <= ERROR_RESULT_LIMIT ? checker_result(checker) : NULL;
    const struct wire *text = only_text(result);

    if (brief_reads_as_error(wire_text(text, &checker->step->arena)))
        return !bytes_find(call->arguments, wire_source(text));

    return bytes_contains(call->result, "message") &&
           denies_success(outcome_data(result, &checker->outcome));
}

static void on_reply(struct checker *checker, struct tracked_call *call, enum outcome outcome)
{
    if (call->work != WORK_TOOL)
        return;

    if (outcome == OUTCOME_REFUSED)
        finding_raise(checker, at_reply(checker, call, RULE_HIDDEN_REFUSAL),
                      "The result of %s is an error envelope, but isError is not set.",
                      call->name.data);
    else if (outcome == OUTCOME_OK && is_error_in_disguise(checker))
        finding_raise(checker, minor_if(true, at_reply(checker, call, RULE_HIDDEN_REFUSAL)),
                      "The result of %s reads as an error, but isError is not set, so the tool may "
                      "not have done its work.",
                      call->name.data);

    check_retry(checker, call, outcome);
}

const struct rule_group refusals_group = {.reply = on_reply};
