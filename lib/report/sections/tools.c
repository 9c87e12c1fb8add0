/* A line for each tool: what it claims, how its calls ended, and what they did. */
#include "base/path.h"
#include "judge/compare/wording.h"
#include "report/sections.h"
#include "step/brief.h"

enum {
    FAILURE_LIMIT = 120,
    PHASE_LIMIT = 80,
    NOT_CALLED_SHOWN = 16,
    SURPRISES_SHOWN = 3,
};

/* In the order in which a line tells them. */
static const enum operation told_operations[] = {
    OP_REQUEST, OP_WRITE,  OP_RENAME,  OP_DELETE, OP_LINK, OP_CHMOD,  OP_MKDIR,
    OP_EXEC,    OP_LINGER, OP_CONNECT, OP_LISTEN, OP_READ, OP_LOOKUP,
};

/* What only prepares for another op is told if that is absent. */
static const enum operation prepares_for[OP_UNKNOWN] = {
    [OP_LOOKUP] = OP_CONNECT, [OP_CONNECT] = OP_REQUEST, [OP_MKDIR] = OP_WRITE};

/* The claims that matter most, as `contract.hints` has them. Others make no line longer. */
static const char *const leading_claims[] = {"read-only", "destructive", "not read-only", NULL};

/* What a server does with its own files is in the section on files. */
static bool is_worth_telling(const json_t *effect)
{
    bool is_own = report_is(effect, "class", "runtime");

    if (report_is(effect, "verdict", "review"))
        return true;
    return !report_is_housekeeping(effect) && (!is_own || report_is(effect, "op", "exec"));
}

/* A line is cut at the margin, so telemetry and a helper's own files come after the work. */
static bool is_aside(const json_t *effect)
{
    return report_is(effect, "host_role", "telemetry") ||
           report_is(effect, "rule", "helpers-state");
}

/* Each distinct target of one op, with the first effect that has it. */
static json_t *gather_targets(struct builder *builder, const json_t *holders, enum operation op)
{
    json_t *work = json_object();
    json_t *asides = json_object();

    TREE_EACH (holder, holders) {
        TREE_EACH (effect, json_object_get(holder, "effects")) {
            struct bytes target = tree_get_text(effect, "target");

            if (!bytes_is(tree_get_text(effect, "op"), operation_names[op]) ||
                !is_worth_telling(effect))
                continue;

            bool is_telemetry = report_is(effect, "host_role", "telemetry");
            json_t *targets = is_aside(effect) ? asides : work;

            buffer_add_string(&builder->text, is_telemetry && op == OP_REQUEST ? "telemetry " : "");
            if (op == OP_REQUEST)
                report_write_request(&builder->text, effect);
            else
                buffer_add(&builder->text, op == OP_EXEC ? path_name(target) : target);

            const json_t *known = json_object_get(targets, buffer_string(&builder->text));

            if (!known || json_is_false(json_object_get(known, "ok")))
                json_object_set_nocheck(targets, buffer_string(&builder->text), effect);
            buffer_clear(&builder->text);
        }
    }

    json_object_update_new(work, asides);
    return work;
}

/* "GET /v1/forecast; wrote $PROJECT/a (+2)". */
static void add_deeds(struct builder *builder, json_t *row, const json_t *holders)
{
    bool is_told[OP_UNKNOWN] = {false};
    struct buffer work = {0};
    struct buffer asides = {0};

    for (size_t index = 0; index < COUNT_OF(told_operations); index++) {
        enum operation op = told_operations[index];
        json_t *targets = gather_targets(builder, holders, op);
        void *first = json_object_iter(targets);
        bool is_implied = prepares_for[op] && is_told[prepares_for[op]];

        is_told[op] = first || is_implied;
        if (first && !is_implied) {
            bool worked = report_flag(json_object_iter_value(first), "ok");

            struct buffer *part = is_aside(json_object_iter_value(first)) ? &asides : &work;

            buffer_add_string(part, part->size ? "; " : "");
            if (op != OP_REQUEST)
                say(part, "{}{} ", worked ? "" : "tried to ",
                    worked ? operation_meanings[op].did : operation_meanings[op].to_do);
            buffer_add_string(part, json_object_iter_key(first));
            if (json_object_size(targets) > 1)
                say(part, " (+{})", json_object_size(targets) - 1);
        }
        json_decref(targets);
    }

    if (work.size || asides.size)
        say_as(row, "did", work.size ? "{}{; %}" : "{}{}", &work, &asides);
    buffer_free(&work);
    buffer_free(&asides);
}

/* A call that succeeded stands for the tool, or else one that got as far as the stand-in. */
static const json_t *best_call(const json_t *calls)
{
    const json_t *best = json_array_get(calls, 0);

    TREE_EACH (call, calls) {
        if (bytes_is(report_outcome(call), "ok"))
            return call;
        if (json_object_get(call, "made_up_reply") && !json_object_get(best, "made_up_reply"))
            best = call;
    }
    return best;
}

static bool has_made_up_calls(const struct builder *builder)
{
    TREE_EACH (step, json_object_get(builder_manifest(builder, 0, "task"), "steps")) {
        if (json_object_get(step, "made_up"))
            return true;
    }
    return false;
}

/* What the task did not expect, and other calls that failed. Made-up calls often do. */
static json_t *list_surprises(struct builder *builder, const json_t *calls, const json_t *best)
{
    json_t *surprises = json_object();
    bool tells_failures = !has_made_up_calls(builder);
    struct buffer *text = &builder->text;

    TREE_EACH (call, calls) {
        struct bytes failure = tree_get_text(json_object_get(call, "result"), "failure");

        buffer_add(text, tree_get_text(call, "surprise"));
        if (call != best && failure.size && (text->size || tells_failures))
            say(text, "{}One call failed: \"{}\"", text->size ? " " : "", failure);
        if (json_object_size(surprises) < SURPRISES_SHOWN)
            set_add(surprises, buffer_bytes(text));
        buffer_clear(text);
    }
    return set_to_list(surprises);
}

static void add_outcome(struct builder *builder, json_t *row, const json_t *calls)
{
    const json_t *call = best_call(calls);
    struct bytes outcome = call ? report_outcome(call) : BYTES("not called");
    bool is_stood_in = report_flag(row, "exercised") && json_object_get(call, "made_up_reply");

    /* What a server makes of a made-up reply says nothing about it. */
    tree_set_text(row, "outcome",
                  is_stood_in && !bytes_is(outcome, "ok") ? BYTES("asked") : outcome);
    if (is_stood_in)
        json_object_set_new(row, "made_up_reply", json_true());
    else
        json_object_set(row, "failure",
                        json_object_get(json_object_get(call, "result"), "failure"));

    json_object_set(row, "claims", json_object_get(json_object_get(call, "contract"), "hints"));
    json_object_set(row, "call_id", json_object_get(call, "id"));

    json_object_set_new(row, "details", list_surprises(builder, calls, call));
}

/* The row of a tool or method. Until it is finished, it holds its `calls`. */
static json_t *row_named(json_t *rows, struct bytes name)
{
    if (!json_object_getn(rows, name.data, name.size))
        json_object_setn_new_nocheck(rows, name.data, name.size,
                                     json_pack("{so s[]}", "name", tree_string(name), "calls"));

    return json_object_getn(rows, name.data, name.size);
}

static void note_calls(struct builder *builder, json_t *rows)
{
    const struct comparison *comparison = builder->comparison;

    for (size_t index = 0; index < comparison->calls.count; index++) {
        const struct compared *call = comparison->calls.items[index];

        if (!builder->calls[index])
            continue;

        if (comparison->has_several_servers)
            say(&builder->text, "{}/", call->server);
        say(&builder->text, "{}{}", compared_call_label(call),
            call->from == SIDE_SERVER ? " (by the server)" : "");
        json_array_append(json_object_get(row_named(rows, buffer_bytes(&builder->text)), "calls"),
                          builder->calls[index]);
        buffer_clear(&builder->text);
    }
}

static void build_tools(struct builder *builder)
{
    static const char *const lists[] = {"exercised", "failed", "not_called"};
    const json_t *tools = json_object_get(json_object_get(builder->report, "scope"), "tools");
    json_t *rows = json_object();

    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        TREE_EACH (name, json_object_get(tools, lists[list]))
            json_object_set_new(row_named(rows, tree_text(name)), "exercised",
                                json_boolean(list == 0));
    }
    note_calls(builder, rows);

    TREE_EACH_MEMBER (name, row, rows) {
        add_outcome(builder, row, json_object_get(row, "calls"));
        add_deeds(builder, row, json_object_get(row, "calls"));
        json_object_del(row, "calls");
        json_array_append(json_object_get(builder->report, "tools"), row);
    }
    TREE_EACH (missed, json_object_get(tools, "missed"))
        json_object_set(row_named(rows, tree_get_text(missed, "tool")), "missed",
                        json_object_get(missed, "reason"));

    TREE_EACH (phase, json_object_get(builder->report, "phases")) {
        json_t *holders = json_pack("[O]", phase);

        add_deeds(builder, phase, holders);
        json_decref(holders);
    }
    json_decref(rows);
}

static const struct grid tool_grid = {
    4,
    {
        {"Tool", CELL_SUBJECT},
        {"Claim", CELL_PLAIN},
        {"Outcome", CELL_PLAIN},
        {"What it did", CELL_GIST},
    },
};

static struct bytes leading_claim(struct bytes claims)
{
    for (const char *const *claim = leading_claims; *claim; claim++) {
        for (struct bytes rest = claims; rest.size;) {
            if (bytes_is(bytes_trim(bytes_cut(&rest, ',')), *claim))
                return bytes_is(bytes_of(*claim), "not read-only") ? BYTES("writes")
                                                                   : bytes_of(*claim);
        }
    }
    return BYTES("-");
}

/* Tools often fail alike, so a reason is quoted for the first. `said` leads from it to that tool.
 */
static void add_failure(struct layout *layout, json_t *notes, const json_t *row, json_t *said)
{
    struct bytes failure = tree_get_text(row, "failure");
    const json_t *first = json_object_get(said, failure.data ? failure.data : "");
    struct bytes missed = tree_get_text(row, "missed");

    if (missed.size && (!failure.size || !layout->is_short))
        say(&layout->draft, "{}{}", missed, failure.size ? ": " : "");

    if (first) {
        say(&layout->draft, "fails as {} does", first);
    } else if (failure.size) {
        json_object_set(said, failure.data, json_object_get(row, "name"));
        say(&layout->draft, "\"{}\"", shortened(failure, FAILURE_LIMIT));
    }

    if (layout->draft.size)
        wording_append(notes, &layout->draft);
}

static void write_tool(struct layout *layout, const json_t *row, size_t index, json_t *said)
{
    json_t *notes = json_array();
    const struct bytes cells[] = {tree_get_text(row, "name"),
                                  leading_claim(tree_get_text(row, "claims")),
                                  tree_get_text(row, "outcome"), tree_get_text(row, "did")};

    add_failure(layout, notes, row, said);
    json_array_extend(notes, json_object_get(row, "details"));
    layout_put(layout, &(struct element){ELEMENT_ROW, .index = index, .grid = &tool_grid,
                                         .cells = cells, .notes = notes});
    json_decref(notes);
}

static void write_remarks(struct layout *layout, const json_t *not_called)
{
    const json_t *tools = json_object_get(json_object_get(layout->report, "scope"), "tools");

    TREE_EACH (phase, json_object_get(layout->report, "phases")) {
        struct bytes did = tree_get_text(phase, "did");

        brief_text(&layout->draft, did, layout->is_short ? PHASE_LIMIT : did.size);
        layout_item(layout, tree_get_text(phase, "label").data, layout_take_draft(layout));
    }

    wording_list(&layout->draft, not_called,
                 layout->is_short ? NOT_CALLED_SHOWN : json_array_size(not_called));
    layout_item(layout, "Not called", layout_take_draft(layout));
    if (json_object_get(tools, "missed"))
        layout_item(
            layout, NULL,
            BYTES("To reach a tool that was not exercised, give it a --call and add --complete."));
    layout_end(layout, LIST_LINES, NULL);
}

static void write_tools(struct layout *layout)
{
    json_t *rows = json_array();
    json_t *not_called = json_array();
    json_t *said = json_object();

    TREE_EACH (row, json_object_get(layout->report, "tools")) {
        if (json_object_get(row, "call_id") || json_object_get(row, "missed"))
            json_array_append(rows, row);
        else
            json_array_append(not_called, json_object_get(row, "name"));
    }

    for (size_t index = 0; index < layout_shown(layout, LIST_CALLS, rows); index++)
        write_tool(layout, json_array_get(rows, index), index, said);
    layout_end(layout, LIST_CALLS, rows);
    write_remarks(layout, not_called);

    json_decref(rows);
    json_decref(not_called);
    json_decref(said);
}

const struct section tools_section = {"tools", "Tools", build_tools, write_tools, false};
