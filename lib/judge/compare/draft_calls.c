#include "judge/compare/draft.h"

#include "base/memory.h"

enum {
    RECENT_LIMIT = 4096,
    GROUP_LIMIT = 2000,
    TOOL_LIMIT = 20000,
};

static void begin_expectation_key(struct draft *draft, struct bytes server)
{
    key_begin(&draft->key, STEP_CALL);
    key_add_text(&draft->key, draft_merged_server(draft, server));
}

/* Of the requests that one step of the task made, the last decides. */
void draft_take_task(struct draft *draft, struct bytes server, const json_t *manifest)
{
    size_t index;
    json_t *step;

    json_array_foreach (json_object_get(json_object_get(manifest, "task"), "steps"), index, step) {
        const json_t *ids = json_object_get(step, "ids");

        if (!json_array_size(ids))
            continue;

        begin_expectation_key(draft, server);
        tree_write(&draft->key, json_array_get(ids, json_array_size(ids) - 1), 0);
        table_put(&draft->expectations, buffer_bytes(&draft->key))->value = step;
    }
}

static enum side side_of(struct step *step)
{
    return step_is(step, "from", "server") ? SIDE_SERVER : SIDE_CLIENT;
}

static struct compared *add_call(struct draft *draft, struct step *step, enum call_kind kind,
                                 struct bytes tool)
{
    struct compared *call = draft_add(draft, &draft->calls, STEP_CALL, tool);

    call->kind = kind;
    call->phase = PHASE_CALL;
    call->from = side_of(step);
    call->server = arena_copy(&draft->arena, step_text(step, "server"));
    call->method = arena_copy(&draft->arena, step_text(step, "method"));
    call->sightings->call = step_integer(step, "call", 0);
    return call;
}

/* The calls with this step's tool or method and this answer, which is NULL for a success. */
static struct compared *find_group(struct draft *draft, struct step *step, enum call_kind kind,
                                   const struct compared_value *failure)
{
    struct bytes tool = step_text(step, "tool");

    key_begin(&draft->key, STEP_CALL);
    key_add_number(&draft->key, kind);
    key_add_number(&draft->key, side_of(step));
    key_add_number(&draft->key, (uintptr_t)failure);

    size_t unnamed = draft->key.size;

    key_add_text(&draft->key, step_text(step, "server"));
    key_add_text(&draft->key, tool.data ? tool : step_text(step, "method"));

    if (!draft_find(draft) && draft->calls.count >= draft->calls_by_number.count + GROUP_LIMIT) {
        draft->key.size = unnamed;
        tool = BYTES("(other tools)");
    }

    struct compared *group = draft_find(draft);

    return group ? group : add_call(draft, step, kind, tool);
}

static void remember_group(struct draft *draft, int64_t number, struct compared *group)
{
    table_put(&draft->recent_overflow, TABLE_KEY(number))->value = group;
    if (draft->recent_overflow.count > RECENT_LIMIT)
        table_remove(&draft->recent_overflow, draft->recent_overflow.oldest);
}

/* The call that the step names, made now if this is the first step to name it. */
static struct compared *find_call(struct draft *draft, struct step *step)
{
    int64_t number = step_integer(step, "call", 0);
    struct compared *call = table_get(&draft->calls_by_number, TABLE_KEY(number));

    if (!call)
        call = table_get(&draft->recent_overflow, TABLE_KEY(number));
    if (call)
        return call;

    if (draft->calls_by_number.count >= draft->comparison->options.call_limit) {
        call = find_group(draft, step, CALL_OVERFLOW, NULL);
        if (step->type != STEP_CALL)
            remember_group(draft, number, call);
        return call;
    }

    key_begin(&draft->key, STEP_REQUEST);
    call = add_call(draft, step, CALL_WORK, step_text(step, "tool"));
    table_put(&draft->calls_by_number, TABLE_KEY(number))->value = call;
    return call;
}

void draft_place(struct draft *draft, struct compared *item, struct step *step)
{
    bool numbered = step_integer(step, "call", 0) > 0;

    item->server = draft_merged_server(draft, step_text(step, "server"));
    item->phase = vocabulary_find(phase_names, step_text(step, "phase"));
    if (item->phase > PHASE_UNKNOWN)
        item->phase = numbered ? PHASE_CALL : PHASE_UNKNOWN;

    if (item->phase == PHASE_CALL && numbered)
        item->call = find_call(draft, step);
    else if (item->phase == PHASE_CALL)
        item->phase = PHASE_UNKNOWN;
}

static void tally(struct draft *draft, struct step *step, bool exercised)
{
    struct table *tools = &draft->comparison->tools;
    struct bytes server = step_text(step, "server");
    struct bytes tool = step_text(step, "tool");

    draft_run(draft)->exercised_calls += exercised;
    if (!tool.data)
        return;

    key_begin(&draft->key, STEP_TOOL);
    key_add_text(&draft->key, server);
    key_add_text(&draft->key, tool);

    struct tool_tally *counts = table_get(tools, buffer_bytes(&draft->key));

    if (!counts && tools->count >= TOOL_LIMIT)
        return;

    if (!counts) {
        struct table_entry *entry = table_put(tools, buffer_bytes(&draft->key));
        struct bytes names = bytes_from(entry->key, 1 + sizeof(uintptr_t));

        counts = entry->value = memory_new(sizeof *counts);
        counts->server = bytes_head(names, server.size);
        counts->tool = bytes_from(names, names.size - tool.size);
    }
    counts->calls++;
    counts->exercised += exercised;
}

static void judge_outcome(struct draft *draft, struct compared *call, struct step *step)
{
    begin_expectation_key(draft, step_text(step, "server"));
    buffer_add(&draft->key, step_json(step, "id"));

    const json_t *planned = table_get(&draft->expectations, buffer_bytes(&draft->key));
    const json_t *met = json_object_get(planned, "met");

    if (call->from == SIDE_SERVER)
        return;

    if (json_is_false(met))
        call->sightings->unmet = planned;
    tally(draft, step, met ? json_is_true(met) : step_is(step, "outcome", "ok"));
}

/* A server's requests for roots, samples and input are always worth seeing. */
static bool is_routine(struct step *step)
{
    struct bytes method = step_text(step, "method");

    return side_of(step) == SIDE_SERVER ? bytes_is(method, "ping") : !method_does_work(method);
}

static struct compared *count_in_group(struct draft *draft, struct step *step, enum call_kind kind)
{
    const struct compared_value *answer = values_take_outcome(draft->values, step);
    struct compared *group =
        find_group(draft, step, kind, answer->outcome == OUTCOME_OK ? NULL : answer);

    if (group->sightings->count++ == 0) {
        group->sightings->answer = answer;
        draft_keep_step(draft, group, step);
    }
    draft_keep_flows(draft, group, step);
    return group;
}

static void describe_call(struct draft *draft, struct compared *call, struct step *step)
{
    const struct places *places = draft_run(draft)->places;

    call->name = arena_copy(&draft->arena, step_text(step, "tool"));
    call->method = arena_copy(&draft->arena, step_text(step, "method"));
    call->from = side_of(step);
    call->sightings->count = 1;
    call->sightings->input = values_take_input(draft->values, places, step);
    if (step->type == STEP_CALL)
        call->sightings->answer = values_take_answer(draft->values, places, step);

    draft_keep_step(draft, call, step);
}

void draft_take_call(struct draft *draft, struct step *step)
{
    if (is_routine(step)) {
        if (step->type == STEP_CALL)
            count_in_group(draft, step, CALL_ROUTINE);
        return;
    }

    struct compared *call = find_call(draft, step);

    if (call->kind == CALL_WORK) {
        draft_keep_flows(draft, call, step);
        describe_call(draft, call, step);
    }
    if (step->type != STEP_CALL)
        return;

    if (call->kind == CALL_OVERFLOW)
        call = count_in_group(draft, step, CALL_OVERFLOW);

    judge_outcome(draft, call, step);
}
