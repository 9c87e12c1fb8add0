/* Each call with its contract and its result. */
#include "judge/compare/abridge.h"
#include "judge/compare/divergence.h"
#include "report/sections.h"

enum {
    DESCRIPTION_LIMIT = 120,
    CAUSES_SHOWN = 3,
    METHODS_SHOWN = 12,
    OUTCOME_COUNT = OUTCOME_UNKNOWN + 1,
};

/* An annotation is what the server claims. */
static const struct {
    const char *key;
    const char *if_true;
    const char *if_false;
} hints[] = {
    {"readOnlyHint", "read-only", "not read-only"},
    {"destructiveHint", "destructive", "not destructive"},
    {"idempotentHint", "idempotent", NULL},
    {"openWorldHint", "open-world", "closed-world"},
};

static json_t *describe_contract(struct builder *builder, const struct compared *tool)
{
    const struct compared_value *value = tool->sightings->answer;
    json_t *declared = tree_parse(value->json);
    json_t *contract = json_object();
    struct buffer line = {0};

    abridge_line(&line, tree_get_text(declared, "description"), DESCRIPTION_LIMIT);
    builder_write(builder, tool->origin, buffer_bytes(&line));
    if (builder->text.size)
        wording_set(contract, "description", &builder->text);

    for (size_t index = 0; index < COUNT_OF(hints); index++) {
        const json_t *hint =
            json_object_get(json_object_get(declared, "annotations"), hints[index].key);
        const char *word = json_is_true(hint) ? hints[index].if_true : hints[index].if_false;

        if (json_is_boolean(hint) && word)
            say(&builder->text, "{}{}", builder->text.size ? ", " : "", word);
    }
    if (builder->text.size)
        wording_set(contract, "hints", &builder->text);

    tree_set_text(contract, "digest", value->digest);
    file_line_set(contract, "at", tool->sightings->at);
    buffer_free(&line);
    json_decref(declared);
    return contract;
}

static struct bytes tool_key(struct builder *builder, const struct compared *item)
{
    buffer_clear(&builder->text);
    say(&builder->text, "{} {}{}", item->server.size, item->server, item->name);
    return buffer_bytes(&builder->text);
}

static bool has_alike_answers(const struct comparison *comparison, const struct compared *call)
{
    struct divergence divergence = divergence_find(comparison, call, PART_ANSWER);

    divergence_free(&divergence);
    return !divergence.differs && !divergence.unsteady;
}

static void add_failure_lines(struct builder *builder, json_t *result,
                              const struct sighting *sighting)
{
    struct call_place place = {(int64_t)sighting->run, sighting->call};
    struct bytes text = tree_text(table_get(&builder->failures, TABLE_KEY(place)));

    builder_write(builder, sighting->run, text);
    if (text.size && !bytes_equal(buffer_bytes(&builder->text), tree_get_text(result, "failure")))
        json_object_set_new(result, "failure_lines", brief_lines(buffer_bytes(&builder->text)));
    buffer_clear(&builder->text);
}

/* The client stopped waiting, and the recording went on. */
static bool has_timed_out(const struct sighting *sighting)
{
    return report_is(sighting->unmet, "outcome", "unanswered") && sighting->answer &&
           sighting->answer->outcome != OUTCOME_UNANSWERED;
}

/* The reply to a call that the client has cancelled is a gap. */
static bool came_too_late(const struct builder *builder, const struct sighting *sighting)
{
    const json_t *ids = json_object_get(sighting->unmet, "ids");
    struct call_place place = {(int64_t)sighting->run,
                               json_integer_value(json_array_get(ids, json_array_size(ids) - 1))};

    return has_timed_out(sighting) && (sighting->answer->outcome != OUTCOME_CANCELLED ||
                                       table_find(&builder->late_replies, TABLE_KEY(place)));
}

static json_t *describe_result(struct builder *builder, const struct compared *call)
{
    const struct compared_value *answer = call->sightings->answer;
    bool same = compared_has_one_answer(call);
    bool alike = same || has_alike_answers(builder->comparison, call);
    json_t *result = json_pack("{s:b, s:b}", "same", same, "alike", alike);

    if (answer) {
        wording_answer(&builder->text, answer);
        tree_set_text(result, "digest", answer->digest);
        if (answer->size >= 0)
            json_object_set_new(result, "size", json_integer(answer->size));
    }

    if (!builder->text.size && call->kind == CALL_OVERFLOW)
        buffer_add_string(&builder->text, "not compared, since there are so many calls");
    else if (!builder->text.size && answer &&
             (answer->outcome == OUTCOME_UNANSWERED || answer->outcome == OUTCOME_CANCELLED))
        buffer_add_string(&builder->text,
                          came_too_late(builder, call->sightings) ? "not read" : "no reply seen");
    else if (!builder->text.size)
        buffer_add_string(&builder->text, "not in the recording as it was sent");
    wording_set(result, "summary", &builder->text);

    if (answer && answer->failure.size) {
        builder_write(builder, call->origin, answer->failure);
        wording_set(result, "failure", &builder->text);
        add_failure_lines(builder, result, call->sightings);
    }

    /* Results that the log does not hold cannot be called the same. */
    if (call->seen > 1 && answer && (answer->digest.size || answer->size >= 0))
        tree_set_text(result, "agreement",
                      bytes_of(same    ? "same result"
                               : alike ? "results alike"
                                       : "results differ"));

    return result;
}

static void note_outcomes(json_t *tree, const struct compared *call)
{
    size_t counts[OUTCOME_COUNT] = {0};
    json_t *outcomes = json_array();

    for (size_t index = 0; index < call->seen; index++) {
        const struct compared_value *answer = call->sightings[index].answer;

        counts[answer ? answer->outcome : OUTCOME_UNKNOWN]++;
    }
    for (unsigned outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        if (counts[outcome])
            say_among(outcomes, "{} in {}",
                      outcome < OUTCOME_UNKNOWN ? outcome_names[outcome] : "unknown",
                      counted(counts[outcome], "run"));
    }

    if (json_array_size(outcomes) > 1)
        say_detail(tree, "The outcome was {}.", listed(outcomes, OUTCOME_COUNT));
    json_decref(outcomes);
}

static void write_surprise(struct builder *builder, const struct sighting *sighting)
{
    struct buffer *out = &builder->text;
    struct bytes problem = tree_get_text(sighting->unmet, "problem");

    if (came_too_late(builder, sighting)) {
        say(out, "The reply came too late{, after %}: the client had timed out.",
            sighting->duration >= 0 ? lasting(sighting->duration) : NOTHING);
    } else if (has_timed_out(sighting)) {
        buffer_add_string(out, "The client timed out, and cancelled the call.");
    } else if (problem.size) {
        buffer_add_string(out, "The task's step was not met: ");
        builder_write(builder, sighting->run, problem);
        buffer_add_byte(out, '.');
    } else {
        say(out, "The task expected {}, and got {}.",
            written(wording_choices, json_object_get(sighting->unmet, "expected")),
            wording_outcome(sighting->answer));
    }
}

static void note_expectation(struct builder *builder, json_t *tree, const struct compared *call)
{
    if (came_too_late(builder, call->sightings))
        json_object_set_new(json_object_get(tree, "result"), "late", json_true());

    for (size_t index = 0; index < call->seen; index++) {
        if (call->sightings[index].unmet) {
            write_surprise(builder, &call->sightings[index]);
            tree_set_text(tree, "surprise", buffer_bytes(&builder->text));
            builder_add_detail(builder, tree);
            return;
        }
    }
}

static void note_causes(json_t *tree)
{
    const json_t *causes = json_object_get(tree, "causes");

    for (size_t index = 0; index < json_array_size(causes) && index < CAUSES_SHOWN; index++) {
        const json_t *cause = json_array_get(causes, index);

        say_detail(tree, "Follows from call #{} ({}): {}.", member(cause, "call"),
                   member(cause, "grade"), member(cause, "evidence"));
    }
}

static json_t *describe_call(struct builder *builder, const struct compared *call)
{
    json_t *tree = builder_claim(builder, call, 'c', call->index + 1);
    json_t *result = describe_result(builder, call);

    tree_set_text(tree, "label", compared_call_label(call));
    wording_heading(&builder->text, builder->comparison, call);
    wording_set(tree, "heading", &builder->text);
    tree_set_text(tree, "outcome", bytes_of(wording_outcome(call->sightings->answer)));
    json_object_set_new(tree, "result", result);
    json_object_del(tree, "failure");

    if (!compared_has_one_input(call))
        say_detail(tree, "The arguments differ between runs; these are the first.");
    if (!report_flag(result, "same") && report_flag(result, "alike"))
        say_detail(tree, "The results vary only in times or ids, which mcpsift diff --all shows.");
    note_outcomes(tree, call);
    note_expectation(builder, tree, call);
    note_causes(tree);
    builder_add_flows(builder, tree, call);
    return tree;
}

/* The traffic around the calls: handshakes, lists, pings and notifications. */
static void add_routine(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;
    const struct compared_list *lists[] = {&comparison->calls, &comparison->notifications};
    json_t *counts = json_array();

    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t index = 0; index < lists[list]->count; index++) {
            const struct compared *item = lists[list]->items[index];
            const struct compared_value *answer = item->sightings->answer;

            if (item->type == STEP_CALL && item->kind != CALL_ROUTINE)
                continue;

            say_among(counts, "{} {}{ (%)}", item->sightings->count, compared_call_label(item),
                      answer && answer->outcome != OUTCOME_OK ? wording_outcome(answer) : "");
        }
    }

    if (json_array_size(counts))
        say_as(builder->report, "routine", "{}", listed(counts, METHODS_SHOWN));
    json_decref(counts);
}

void builder_add_calls(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;
    struct table tools = {0};

    for (size_t index = 0; index < comparison->contract.count; index++) {
        struct compared *tool = comparison->contract.items[index];

        if (tool->type == STEP_TOOL)
            table_put(&tools, tool_key(builder, tool))->value = tool;
    }

    for (size_t index = 0; index < comparison->calls.count; index++) {
        const struct compared *call = comparison->calls.items[index];
        const struct compared *tool = table_get(&tools, tool_key(builder, call));

        buffer_clear(&builder->text);
        if (call->kind == CALL_ROUTINE && !call->flows)
            continue;

        json_t *tree = describe_call(builder, call);

        if (tool)
            json_object_set_new(tree, "contract", describe_contract(builder, tool));
        if (tool && !compared_has_one_answer(tool))
            say_detail(tree, "The contract differs between runs; this is the first.");

        builder->calls[index] = tree;
        json_array_append_new(json_object_get(builder->report, call->from == SIDE_SERVER
                                                                   ? "server_requests"
                                                                   : "calls"),
                              tree);
    }

    buffer_clear(&builder->text);
    table_free(&tools, NULL);
    add_routine(builder);
}

/* A contract is shown with the first call that has it. */
static void write_contract(struct layout *layout, const json_t *contract)
{
    struct bytes description = tree_get_text(contract, "description");
    struct digest identity = tree_digest(contract);

    if (json_object_get(layout->introduced, identity.hex))
        return;
    if (!layout->introduced)
        layout->introduced = json_object();
    json_object_set_new(layout->introduced, identity.hex, json_true());

    layout_item(layout, "Contract",
                layout_text(layout, "{\"%\"}{}{ Claims: %.}", description,
                            description.size ? "" : "No description.", member(contract, "hints")));
}

static void write_call(struct layout *layout, const json_t *call, size_t index)
{
    const json_t *result = json_object_get(call, "result");
    struct bytes failure = tree_get_text(result, "failure");
    struct element element = {
        .kind = ELEMENT_CALL,
        .index = index,
        .label = tree_get_text(call, "heading"),
        .text = tree_get_text(result, "summary"),
        .count = report_count(call, "count"),
        .share = layout_share(layout, call),
        .place = layout_place(layout, call, json_object_get(call, "reply_at") ? "reply_at" : "at"),
        .outcome = report_outcome(call),
        .agreement = tree_get_text(result, "agreement"),
    };

    layout_put(layout, &element);
    if (json_object_get(call, "contract"))
        write_contract(layout, json_object_get(call, "contract"));

    element.kind = ELEMENT_REPLY;
    layout_put(layout, &element);
    if (failure.size)
        layout_put(layout,
                   &(struct element){ELEMENT_ITEM, BYTES("Failure"), failure, .is_code = true});
    layout_lines(layout, &(struct element){.kind = ELEMENT_QUOTE},
                 json_object_get(result, "failure_lines"));

    layout_lines(layout, &(struct element){ELEMENT_ITEM, .style = STYLE_CYAN},
                 json_object_get(call, "details"));
    section_write_activity(layout, call);
}

static void write_calls(struct layout *layout)
{
    layout_each(layout, LIST_CALLS, json_object_get(layout->report, "calls"), write_call);
}

static void write_requests(struct layout *layout)
{
    layout_each(layout, LIST_CALLS, json_object_get(layout->report, "server_requests"), write_call);
}

const struct section calls_section = {"calls", "Calls", NULL, write_calls, true};
const struct section requests_section = {"requests", "The server's own requests", NULL,
                                         write_requests, true};
