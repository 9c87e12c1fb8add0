#include "base/memory.h"
#include "judge/compare/draft.h"
#include "step/outcome.h"
#include "step/request.h"
#include "step/step.h"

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

void draft_take_task(struct draft *draft, struct bytes server, const json_t *manifest)
{
    TREE_EACH (step, json_object_get(json_object_get(manifest, "task"), "steps")) {
        begin_expectation_key(draft, server);
        if (task_step_write_id(&draft->key, step))
            table_put(&draft->expectations, buffer_bytes(&draft->key))->value = step;
    }
}

static enum side side_of(const struct step *step)
{
    return step_call(step)->from == SIDE_SERVER ? SIDE_SERVER : SIDE_CLIENT;
}

static const struct callee *callee_of(struct draft *draft, struct step *step, enum call_kind kind,
                                      struct bytes tool)
{
    struct callee callee = {
        kind, side_of(step), step_head(step)->server, tool, step_call(step)->method,
    };
    struct bytes *texts[] = {&callee.server, &callee.tool, &callee.method};

    key_begin(&draft->key, STEP_REQUEST);
    key_add_number(&draft->key, callee.kind);
    key_add_number(&draft->key, callee.from);
    for (size_t index = 0; index < COUNT_OF(texts); index++) {
        key_add_number(&draft->key, texts[index]->data != NULL);
        key_add_text(&draft->key, texts[index]->data ? *texts[index] : BYTES(""));
    }

    struct table_entry *entry = table_put(&draft->by_key, buffer_bytes(&draft->key));

    if (!entry->value) {
        for (size_t index = 0; index < COUNT_OF(texts); index++)
            *texts[index] = arena_copy(&draft->arena, *texts[index]);
        entry->value = memcpy(arena_take(&draft->arena, sizeof callee), &callee, sizeof callee);
    }
    return entry->value;
}

static struct drafted_call *add_call(struct draft *draft, struct step *step, enum call_kind kind,
                                     struct bytes tool)
{
    struct drafted_call *call = arena_new(&draft->arena, sizeof *call);

    call->callee = callee_of(draft, step, kind, tool);
    call->number = step_head(step)->call;
    call->index = draft->calls.count;
    LIST_ADD(&draft->calls, call);
    return call;
}

/* The calls with this step's tool or method and this answer, which is NULL for a success. */
static struct drafted_call *find_group(struct draft *draft, struct step *step, enum call_kind kind,
                                       const struct compared_value *failure)
{
    struct bytes tool = step_head(step)->tool;

    key_begin(&draft->key, STEP_CALL);
    key_add_number(&draft->key, kind);
    key_add_number(&draft->key, side_of(step));
    key_add_number(&draft->key, (uintptr_t)failure);

    size_t unnamed = draft->key.size;

    key_add_text(&draft->key, step_head(step)->server);
    key_add_text(&draft->key, tool.data ? tool : step_call(step)->method);

    if (!draft_find(draft) && draft->calls.count >= draft->calls_by_number.count + GROUP_LIMIT) {
        draft->key.size = unnamed;
        tool = BYTES("(other tools)");
    }

    struct table_entry *group = table_put(&draft->by_key, buffer_bytes(&draft->key));

    if (!group->value)
        group->value = add_call(draft, step, kind, tool);
    return group->value;
}

/* The call that the step names, made now if this is the first step to name it. */
static struct drafted_call *find_call(struct draft *draft, struct step *step)
{
    int64_t number = step_head(step)->call;
    uint64_t hash = table_hash(TABLE_KEY(number));
    struct drafted_call *call = hash_map_get(&draft->calls_by_number, hash);

    if (!call)
        call = table_get(&draft->recent_overflow, TABLE_KEY(number));
    if (call)
        return call;

    if (draft->calls_by_number.count >= draft->comparison->options.call_limit) {
        call = find_group(draft, step, CALL_OVERFLOW, NULL);
        if (step->type != STEP_CALL)
            table_put(&draft->recent_overflow, TABLE_KEY(number))->value = call;
        if (draft->recent_overflow.count > RECENT_LIMIT)
            table_remove(&draft->recent_overflow, draft->recent_overflow.oldest);

        return call;
    }

    call = add_call(draft, step, CALL_WORK, step_head(step)->tool);
    *hash_map_put(&draft->calls_by_number, hash) = call;
    return call;
}

static struct compared *handle_of(struct draft *draft, struct drafted_call *call)
{
    if (!call->handle) {
        call->handle = arena_new(&draft->arena, sizeof *call->handle);
        call->handle->type = STEP_CALL;
        call->handle->index = call->index;
    }
    return call->handle;
}

const struct compared *draft_call_numbered(struct draft *draft, int64_t number)
{
    struct drafted_call *call =
        hash_map_get(&draft->calls_by_number, table_hash(TABLE_KEY(number)));

    return call ? handle_of(draft, call) : NULL;
}

void draft_place(struct draft *draft, struct compared *item, struct step *step)
{
    const struct step_head *head = step_head(step);

    item->server = draft_merged_server(draft, head->server);
    item->phase = head->phase;

    if (head->phase == PHASE_CALL || head->phase == PHASE_UNKNOWN)
        item->phase = head->call > 0 ? PHASE_CALL : PHASE_UNKNOWN;
    if (item->phase != PHASE_CALL)
        return;

    struct drafted_call *call = find_call(draft, step);

    call->sent_request |= request_does_work(step_effect(step));
    item->call = handle_of(draft, call);
}

static void tally(struct draft *draft, struct step *step, bool exercised)
{
    struct table *tools = &draft->comparison->tools;
    struct bytes server = step_head(step)->server;
    struct bytes tool = step_head(step)->tool;

    draft->run->exercised_calls += exercised;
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

static void judge_outcome(struct draft *draft, struct drafted_call *call, struct step *step)
{
    begin_expectation_key(draft, step_head(step)->server);
    buffer_add(&draft->key, step_call(step)->id);

    const json_t *planned = table_get(&draft->expectations, buffer_bytes(&draft->key));
    const json_t *met = json_object_get(planned, "met");

    if (call->callee->from == SIDE_SERVER)
        return;

    if (json_is_false(met) && !json_object_get(planned, "made_up"))
        call->unmet = planned;
    tally(draft, step,
          met ? task_step_exercised(planned, call->sent_request)
              : step_call(step)->outcome == OUTCOME_OK);
}

/* A server's requests for roots, samples and input are always worth seeing. */
static bool is_routine(const struct step *step)
{
    struct bytes method = step_call(step)->method;

    return side_of(step) == SIDE_SERVER ? bytes_is(method, "ping") : !method_does_work(method);
}

static void keep_flows(struct draft *draft, struct drafted_call *call, struct step *step)
{
    if (step_head(step)->carries.data)
        draft_keep_flows(draft, handle_of(draft, call), step);
}

static struct drafted_call *count_in_group(struct draft *draft, struct step *step,
                                           enum call_kind kind)
{
    const struct compared_value *answer =
        values_of_outcome(draft->values, step_call(step)->outcome);
    struct drafted_call *group =
        find_group(draft, step, kind, answer->outcome == OUTCOME_OK ? NULL : answer);

    if (group->count++ == 0) {
        group->answer = answer;
        group->number = step_head(step)->call;
        group->line = draft_pack_step(draft, step, PHASE_CALL);
    }
    keep_flows(draft, group, step);
    return group;
}

static void describe_call(struct draft *draft, struct drafted_call *call, struct step *step)
{
    const struct places *places = draft->run->places;

    call->callee = callee_of(draft, step, CALL_WORK, step_head(step)->tool);
    call->count = 1;
    call->input = values_take_input(draft->values, places, step);
    if (step->type == STEP_CALL)
        call->answer = values_take_answer(draft->values, places, step);

    call->line = draft_pack_step(draft, step, PHASE_CALL);
}

void draft_take_call(struct draft *draft, struct step *step)
{
    if (is_routine(step)) {
        if (step->type == STEP_CALL)
            count_in_group(draft, step, CALL_ROUTINE);
        return;
    }

    struct drafted_call *call = find_call(draft, step);

    if (call->callee->kind == CALL_WORK) {
        keep_flows(draft, call, step);
        describe_call(draft, call, step);
    }
    if (step->type != STEP_CALL)
        return;

    if (call->callee->kind == CALL_OVERFLOW)
        call = count_in_group(draft, step, CALL_OVERFLOW);

    judge_outcome(draft, call, step);
}

void draft_expand_call(const struct draft *draft, const struct drafted_call *call,
                       struct expanded_call *expanded)
{
    expanded->item = (struct compared){
        .type = STEP_CALL,
        .line = call->line,
        .origin = draft->number,
        .phase = PHASE_CALL,
        .server = call->callee->server,
        .name = call->callee->tool,
        .method = call->callee->method,
        .from = call->callee->from,
        .kind = call->callee->kind,
        .flows = call->handle ? call->handle->flows : NULL,
        .sightings = &expanded->sighting,
        .seen = 1,
    };
    expanded->sighting = (struct sighting){
        .run = draft->number,
        .count = call->count,
        .input = call->input,
        .answer = call->answer,
        .unmet = call->unmet,
    };

    packed_read(&expanded->step, call->line);
    draft_read_sighting(draft, &expanded->sighting, &expanded->step);
    expanded->sighting.call = call->number;
}
