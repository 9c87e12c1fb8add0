/* Calls against the tool list: unknown-tool, input-schema and output-schema. */
#include "judge/rules/checker.h"
#include "step/placeholder.h"
#include "json/number.h"

/*
 * Steps replace what strict JSON or privacy cannot keep: a base64 block becomes an object, a
 * number that no double holds becomes a string, and a secret becomes a placeholder.
 */
static bool is_stand_in(const struct wire *value)
{
    static const char *const not_finite[] = {"NaN", "Infinity", "-Infinity", NULL};

    if (value->type == WIRE_OBJECT)
        return value->count == 3 && wire_is(wire_get(value, "type"), "base64") &&
               wire_get(value, "digest");

    if (value->type != WIRE_STRING)
        return false;

    struct bytes text = wire_inside(value);
    struct wire_scanner scanner = {0};
    struct number_text room;
    bool is_inexact = text.size && strchr("-123456789", text.data[0]) &&
                      wire_type_of(wire_parse(&scanner, text)) == WIRE_NUMBER &&
                      !number_respell(text, &room).data;

    wire_scanner_free(&scanner);
    return is_inexact || bytes_among(text, not_finite) || placeholder_in(text);
}

static void validate(struct checker *checker, struct finding finding, const struct buffer *slot,
                     const struct wire *value)
{
    const char *subject = finding.rule == RULE_INPUT_SCHEMA ? "arguments" : "result";
    struct bytes tool = finding.location.tool;
    struct finding unchecked = finding_at(finding.location, finding.rule);
    struct schema_report *report = &checker->report;
    struct schema *schema = schema_store_compile(&checker->schemas, slot);

    if (!schema) {
        finding_unchecked(checker, unchecked, "The schemas are too large to apply to every call.");
        return;
    }

    report->is_stand_in = is_stand_in;

    enum schema_verdict verdict = schema_validate(schema, value, report);

    finding.path = buffer_bytes(&report->path);

    if (verdict == SCHEMA_INVALID)
        finding_raise(checker, finding, "In the %s of %.*s, %s %s.%s", subject, BYTES_PRINTF(tool),
                      buffer_string(&report->path), buffer_string(&report->reason),
                      finding.is_minor ? " The schema may not apply to this call." : "");
    else if (verdict == SCHEMA_UNDECIDED)
        finding_unchecked(checker, unchecked, "In the %s of %.*s, %s could not be validated: %s.",
                          subject, BYTES_PRINTF(tool), buffer_string(&report->path),
                          buffer_string(&report->reason));
    else if (report->unknown_keyword.data)
        finding_unchecked(checker, minor_if(true, unchecked),
                          "The schema for the %s of %.*s has the unsupported keyword %.*s.",
                          subject, BYTES_PRINTF(tool), BYTES_PRINTF(report->unknown_keyword));
}

static void check_input(struct checker *checker, const struct tracked_call *call,
                        struct listed_item *tool, bool is_minor)
{
    const struct wire *arguments = tool->input.size ? checker_arguments(checker) : NULL;

    if (arguments)
        validate(checker, minor_if(is_minor, at_request(call, RULE_INPUT_SCHEMA)), &tool->input,
                 arguments);
}

static void check_output(struct checker *checker, const struct tracked_call *call, bool is_refusal)
{
    const struct listed_item *tool = listing_find_tool(checker, call->server, call->name);
    const struct wire *result = tool && tool->output.size ? checker_result(checker) : NULL;

    if (!result || checker->current->content.data ||
        wire_type_of(wire_get(result, "isError")) == WIRE_TRUE)
        return;

    const struct wire *structured = wire_get(result, "structuredContent");
    struct finding finding = at_reply(checker, call, RULE_OUTPUT_SCHEMA);

    /* Pairing puts a task's result in place of its promise, but release 1.0.0 did not. */
    if (!structured && (outcome_task_id(result) || wire_get(wire_get(result, "task"), "taskId"))) {
        finding.is_minor = true;
        finding_unchecked(checker, finding,
                          "The steps hold only the promise of a task, and not its result.");
        return;
    }

    finding.is_minor = call->has_stale_list || is_refusal;
    if (structured)
        validate(checker, finding, &tool->output, structured);
    else if (!server_is_before(call->server, "2025-06-18"))
        finding_raise(
            checker, finding,
            "The result of %s has no structuredContent, though the tool has an output schema.",
            call->name.data);
}

static void raise_unknown(struct checker *checker, const struct tracked_call *call)
{
    if (call->server->lists[LIST_TOOLS].is_whole && !checker->is_picked &&
        !checker->current->audit.data)
        finding_raise(checker, at_request(call, RULE_UNKNOWN_TOOL),
                      "The client called %s, which is not in the server's list of tools.",
                      call->name.data);
}

static bool lacks_payload(const struct checker *checker, const struct tracked_call *call,
                          enum outcome outcome)
{
    const struct call *current = checker->current;
    bool lacks_result =
        outcome == OUTCOME_ANSWERED || (outcome == OUTCOME_OK && !current->result.data);

    return !current->audit.data && (lacks_result || current->content.data ||
                                    (call->work == WORK_TOOL && !checker_knows_arguments(checker)));
}

static void on_request(struct checker *checker, struct tracked_call *call)
{
    if (call->work != WORK_TOOL)
        return;

    const struct contract_list *tools = &call->server->lists[LIST_TOOLS];
    struct listed_item *tool = listing_find_tool(checker, call->server, call->name);

    call->has_stale_list = tools->is_whole && tools->announced > tools->listed;
    call->claims = tool ? tool->claims : 0;
    call->is_controlled = tool && tool->takes_idempotency_key;

    if (call->has_stale_list)
        return;

    if (tool)
        check_input(checker, call, tool, false);
    else
        raise_unknown(checker, call);
}

static void on_reply(struct checker *checker, struct tracked_call *call, enum outcome outcome)
{
    if (call->work != WORK_NONE && lacks_payload(checker, call, outcome))
        finding_unchecked(
            checker, minor_if(true, at_request(call, SEVERAL_RULES)),
            "The log left out or altered the payloads of some calls, so the rules that "
            "read arguments and results could miss something.");

    if (call->work != WORK_TOOL)
        return;

    /* A list that may be out of date is believed only if the server turned the call down too. */
    if (call->has_stale_list) {
        struct listed_item *tool = listing_find_tool(checker, call->server, call->name);

        if (tool)
            check_input(checker, call, tool, !outcome_is_failure(outcome));
        else if (outcome_is_failure(outcome))
            raise_unknown(checker, call);
    }

    if (outcome == OUTCOME_OK || outcome == OUTCOME_REFUSED)
        check_output(checker, call, outcome == OUTCOME_REFUSED);
}

const struct rule_group conformance_group = {.request = on_request, .reply = on_reply};
