#include "judge/compare/draft.h"

#include <math.h>

#include "base/memory.h"
#include "judge/compare/names.h"
#include "step/servers.h"
#include "step/step.h"

enum {
    SOURCE_LIMIT = 32,
    CONTRACT_LIMIT = 20000,
    FINDINGS_PER_RULE = 100,
    RULE_LIMIT = 200,
    NOTE_LIMIT = 200,
    NOTE_KIND_LIMIT = 50, /* beyond NOTE_LIMIT */

    /* More than a report shows of a command. */
    ARGUMENTS_COMPARED = 1000,
};

/* What a kept step does not need: payloads, and what `struct compared_value` holds. */
static const char *const bulky_fields[] = {
    "arguments", "params",       "result",        "error",       "payload",
    "meta",      "input_schema", "output_schema", "environment", "description",
};

struct bytes draft_merged_server(const struct draft *draft, struct bytes label)
{
    const struct table_entry *entry = table_find(&draft->merged_servers, label);

    return entry ? entry->key : BYTES("");
}

struct compared *draft_find(const struct draft *draft)
{
    return table_get(&draft->by_key, buffer_bytes(&draft->key));
}

struct compared *draft_add(struct draft *draft, struct compared_list *list, enum step_type type,
                           struct bytes name)
{
    struct compared *item = arena_new(&draft->arena, sizeof *item);
    struct sighting *sighting = arena_new(&draft->arena, sizeof *sighting);

    *sighting = (struct sighting){.run = draft->number, .time = NAN, .duration = NAN};
    *item = (struct compared){
        .type = type,
        .index = list->count,
        .origin = draft->number,
        .phase = PHASE_UNKNOWN,
        .name = arena_copy(&draft->arena, name),
        .sightings = sighting,
        .seen = 1,
    };

    LIST_ADD(list, item);
    table_put(&draft->by_key, buffer_bytes(&draft->key))->value = item;
    return item;
}

struct bytes draft_pack_step(struct draft *draft, struct step *step, enum phase phase)
{
    struct compared_run *run = draft->run;
    double time = seconds_value(step_head(step)->time);
    double duration = seconds_value(step_call(step)->duration);

    /* The set-up was recorded once, some time before the run. */
    if (phase != PHASE_INSTALL) {
        run->first_time = fmin(run->first_time, time);
        run->last_time = fmax(run->last_time, time + fmax(duration, 0));
    }

    for (size_t index = 0; index < COUNT_OF(bulky_fields); index++)
        step_remove(step, bulky_fields[index]);

    return arena_copy(&draft->arena, packer_pack(draft->packer, step));
}

void draft_read_sighting(const struct draft *draft, struct sighting *sighting,
                         const struct step *step)
{
    sighting->at = comparison_locate(draft->comparison, step_head(step)->at);
    sighting->call = step_head(step)->call;
    sighting->time = seconds_value(step_head(step)->time);
    sighting->pid = step->type == STEP_EFFECT ? step_effect(step)->pid : step_process(step)->pid;
    sighting->reply_at = comparison_locate(draft->comparison, step_call(step)->reply_at);
    sighting->duration = seconds_value(step_call(step)->duration);
}

void draft_keep_step(struct draft *draft, struct compared *item, struct step *step)
{
    draft_read_sighting(draft, item->sightings, step);
    item->server = arena_copy(&draft->arena, step_head(step)->server);
    item->line = draft_pack_step(draft, step, item->phase);
}

static void keep_flow(struct draft *draft, struct compared *item, struct step *step,
                      struct bytes source, json_t *flow)
{
    if (!item->flows)
        item->flows = json_object();
    if (json_object_getn(item->flows, source.data, source.size))
        return;

    if (json_object_size(item->flows) < SOURCE_LIMIT) {
        json_object_setn_nocheck(item->flows, source.data, source.size, flow);
        return;
    }

    /* What reaches the client is to be reviewed. An effect has a verdict of its own. */
    struct compared within = {
        .phase = PHASE_UNKNOWN,
        .verdict = item->type == STEP_EFFECT ? item->verdict : VERDICT_REVIEW,
    };

    draft_count_past_limit(draft, &within, "carried files", source, step);
}

void draft_keep_flows(struct draft *draft, struct compared *item, struct step *step)
{
    if (!step_head(step)->carries.data)
        return;

    json_t *carries = tree_parse(step_head(step)->carries);
    json_t *flows = tree_parse(step_head(step)->flows);

    TREE_EACH (value, flows) {
        if (tree_get_text(value, "source").data)
            keep_flow(draft, item, step, tree_get_text(value, "source"), value);
    }
    TREE_EACH (value, carries) {
        if (json_is_string(value))
            keep_flow(draft, item, step, tree_text(value), json_null());
    }

    json_decref(carries);
    json_decref(flows);
}

/* The contract */

static struct bytes listed_name(struct step *step)
{
    static const char *const fields[] = {"tool", "prompt", "resource", "uri", "name"};

    for (size_t index = 0; step->type != STEP_SERVER && index < COUNT_OF(fields); index++) {
        if (step_has(step, fields[index]))
            return step_text(step, fields[index]);
    }
    return BYTES("");
}

/* Of several listings in one run, the last one holds. */
static void take_declaration(struct draft *draft, struct step *step)
{
    struct bytes name = listed_name(step);

    key_begin(&draft->key, step->type);
    key_add_text(&draft->key, step_head(step)->server);
    key_add_text(&draft->key, name);

    struct compared *item = draft_find(draft);

    if (!item && draft->contract.count >= CONTRACT_LIMIT) {
        draft_count_past_limit(draft, &(struct compared){.phase = PHASE_STARTUP}, "declarations",
                               buffer_bytes(&draft->key), step);
        return;
    }

    const struct compared_value *declared =
        values_take_contract(draft->values, draft->run->places, step);

    if (!item)
        item = draft_add(draft, &draft->contract, step->type, name);
    if (item->sightings->answer != declared)
        draft_keep_step(draft, item, step);

    item->sightings->answer = declared;
    item->sightings->count = 1;
    if (step->type == STEP_SERVER)
        table_put(&draft->server_labels, item->server)->value = item;
    draft->comparison->has_several_servers |= draft->server_labels.count > 1;
}

/* A log that has no handshake may still label its servers. */
static void take_label(struct draft *draft, struct step *call)
{
    struct bytes label = step_head(call)->server;
    struct step server = {0};

    if (!label.size || bytes_is(label, "server") || table_find(&draft->server_labels, label) ||
        draft->contract.count >= CONTRACT_LIMIT)
        return;

    step_begin(&server, STEP_SERVER, draft->run->name);
    step_set_text(&server, "server", label);
    step_set_text(&server, "at", step_head(call)->at);
    take_declaration(draft, &server);
    step_free(&server);
}

/* Processes */

static void note_command(struct compared_run *run, struct bytes server,
                         const struct process *process)
{
    if (!run->command)
        run->command = tree_parse(process->argv);
    if (server.size && !json_object_get(run->commands, server.data))
        json_object_set_new(run->commands, server.data, tree_parse(process->argv));
}

static void end_process(struct draft *draft, struct sighting *sighting,
                        const struct process *process)
{
    buffer_clear(&draft->line);
    process_write_ending(&draft->line, process);
    sighting->ending = arena_copy(&draft->arena, buffer_bytes(&draft->line));
    sighting->duration = seconds_value(process->head.time) - sighting->time;
}

static void describe_process(struct draft *draft, struct compared *item, struct step *step)
{
    const struct process *process = step_process(step);

    buffer_clear(&draft->line);
    places_write(draft->run->places, &draft->line, process->argv);
    item->sightings->arguments =
        arena_copy(&draft->arena, bytes_head(buffer_bytes(&draft->line), ARGUMENTS_COMPARED));
    item->name = arena_copy(&draft->arena, process_program(process));
    item->forked = process->forked;
    item->speaks |= process->speaks;

    process_table_put(&draft->family, process, item);
    draft_keep_step(draft, item, step);
}

/* A program is shown under the one that it replaces, or else under its parent. */
static void begin_process(struct draft *draft, struct step *step, const struct compared *starter)
{
    const struct process *process = step_process(step);
    struct compared within = {0};

    draft_place(draft, &within, step);
    if (draft->processes.count >= draft->comparison->options.effect_limit) {
        draft_count_past_limit(draft, &within, "processes", BYTES_ABSENT, step);
        return;
    }

    if (within.phase != PHASE_INSTALL)
        note_command(draft->run, within.server, process);
    table_put(&draft->run->pids, TABLE_KEY(process->pid));
    key_begin(&draft->key, STEP_PROCESS);

    struct compared *item = draft_add(draft, &draft->processes, STEP_PROCESS, BYTES_ABSENT);

    item->parent = starter;
    item->call = within.call;
    item->phase = within.phase;
    item->sightings->count = 1;
    describe_process(draft, item, step);
}

static void take_process(struct draft *draft, struct step *step)
{
    struct process_news news = process_table_take(&draft->family, step_process(step));
    struct compared *own = news.own;

    if (news.change == PROCESS_BEGINS || news.change == PROCESS_REPLACES)
        begin_process(draft, step, news.starter);
    else if (news.change == PROCESS_RUNS)
        describe_process(draft, own, step);
    else if (news.change == PROCESS_SPEAKS)
        own->speaks = true;
    else if (own)
        end_process(draft, own->sightings, step_process(step));
}

/* Findings, gaps and notifications */

static bool has_room_for_finding(struct draft *draft, struct bytes rule, enum verdict verdict)
{
    key_begin(&draft->key, STEP_FINDING);
    key_add_number(&draft->key, verdict);
    key_add_text(&draft->key, draft->rule_count < RULE_LIMIT ? rule : BYTES(""));

    size_t count = key_count(&draft->counters, buffer_bytes(&draft->key));

    draft->rule_count += count == 1;
    return count <= FINDINGS_PER_RULE;
}

static void take_finding(struct draft *draft, struct step *step)
{
    struct bytes rule = step_text(step, "rule");
    int64_t number = step_head(step)->call;
    enum verdict verdict = step_is(step, "level", "note") ? VERDICT_PLAUSIBLE : VERDICT_REVIEW;

    if (!has_room_for_finding(draft, rule, verdict)) {
        struct compared within = {.phase = PHASE_UNKNOWN, .verdict = verdict};

        draft_count_past_limit(draft, &within, "findings", BYTES_ABSENT, step);
        return;
    }

    struct compared *finding = draft_add(draft, &draft->findings, STEP_FINDING, rule);

    finding->verdict = verdict;
    finding->call = draft_call_numbered(draft, number);
    finding->source = arena_copy(&draft->arena, step_text(step, "message"));
    finding->sightings->count = draft_count_of(step_integer(step, "count", 1));
    draft_keep_step(draft, finding, step);
}

static void make_note_key(struct draft *draft, struct step *step, struct bytes name,
                          struct bytes words)
{
    key_begin(&draft->key, step->type);
    key_add_text(&draft->key, draft_merged_server(draft, step_head(step)->server));
    key_add_text(&draft->key, name);
    names_write_rough(&draft->key, words);
}

/*
 * Notes are counted by their words. Past one limit they are counted by name, so that a flood of one
 * kind hides no other, and past another all together.
 */
static void take_note(struct draft *draft, struct compared_list *list, struct step *step,
                      const char *name_field, const char *words_field)
{
    struct bytes name = step_text(step, name_field);
    struct bytes words = step_text(step, words_field);

    make_note_key(draft, step, name, words);
    if (!draft_find(draft) && list->count >= NOTE_LIMIT) {
        words = BYTES("more, whose messages are too many to list");
        make_note_key(draft, step, name, words);
        step_set_text(step, "message", words);
    }
    if (!draft_find(draft) && list->count >= NOTE_LIMIT + NOTE_KIND_LIMIT) {
        name = BYTES("other");
        make_note_key(draft, step, name, words);
        step_set_text(step, name_field, name);
    }

    struct compared *item = draft_find(draft);

    if (!item) {
        item = draft_add(draft, list, step->type, name);
        item->source = arena_copy(&draft->arena, words);
        item->from = vocabulary_find(side_names, step_text(step, "from"));
        draft_keep_step(draft, item, step);
    }
    item->sightings->count += draft_count_of(step_integer(step, "count", 1));
    draft_keep_flows(draft, item, step);
}

/* The run */

static void take_servers(struct draft *draft, const json_t *run)
{
    json_t *servers = servers_of(run);

    TREE_EACH (server, servers) {
        struct bytes label = tree_get_text(server, "server");

        if (server != run && label.size)
            table_put(&draft->merged_servers, label);
        draft_take_task(draft, label, json_object_get(server, "manifest"));
    }
    json_decref(servers);
}

void draft_begin(struct draft *draft, struct comparison *comparison, struct values *values,
                 struct packer *packer)
{
    *draft = (struct draft){
        .comparison = comparison,
        .values = values,
        .packer = packer,
        .run = &comparison->runs.items[comparison->runs.count - 1],
        .number = comparison->runs.count - 1,
    };

    take_servers(draft, draft->run->begin);
    draft->family.is_merged = draft->merged_servers.count > 0;
}

void draft_take(struct draft *draft, struct step *step)
{
    switch (step->type) {
    case STEP_SERVER:
    case STEP_TOOL:
    case STEP_PROMPT:
    case STEP_RESOURCE:
        take_declaration(draft, step);
        break;
    case STEP_REQUEST:
    case STEP_CALL:
        take_label(draft, step);
        draft_take_call(draft, step);
        break;
    case STEP_PROCESS:
        take_process(draft, step);
        break;
    case STEP_EFFECT:
        draft_take_effect(draft, step);
        break;
    case STEP_FINDING:
        take_finding(draft, step);
        break;
    case STEP_GAP:
        take_note(draft, &draft->gaps, step, "kind", "message");
        break;
    case STEP_NOTIFY:
        take_note(draft, &draft->notifications, step, "method", "from");
        break;
    default:
        break;
    }
}

void draft_free(struct draft *draft)
{
    struct compared_list *lists[] = {
        &draft->contract, &draft->processes, &draft->effects,       &draft->folds,
        &draft->findings, &draft->gaps,      &draft->notifications,
    };
    struct table *tables[] = {
        &draft->by_key,       &draft->recent_overflow, &draft->counters,
        &draft->expectations, &draft->server_labels,   &draft->merged_servers,
    };

    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t index = 0; index < lists[list]->count; index++)
            json_decref(lists[list]->items[index]->flows);
        free(lists[list]->items);
    }
    for (size_t table = 0; table < COUNT_OF(tables); table++)
        table_free(tables[table], NULL);
    process_table_free(&draft->family);
    hash_map_free(&draft->counted);

    for (size_t index = 0; index < draft->calls.count; index++) {
        if (draft->calls.items[index]->handle)
            json_decref(draft->calls.items[index]->handle->flows);
    }
    free(draft->calls.items);
    hash_map_free(&draft->calls_by_number);

    buffer_free(&draft->key);
    buffer_free(&draft->line);
    arena_free(&draft->arena);
    *draft = (struct draft){0};
}
