/* What a run declares: servers, tools, prompts and resources. */
#include "judge/compare/draft.h"
#include "step/servers.h"

enum {
    CONTRACT_LIMIT = 20000,
};

void draft_take_servers(struct draft *draft, const json_t *run)
{
    json_t *servers = servers_of(run);
    size_t index;
    const json_t *server;

    json_array_foreach (servers, index, server) {
        struct bytes label = tree_get_text(server, "server");

        if (server != run && label.size)
            table_put(&draft->merged_servers, label);
        draft_take_task(draft, label, json_object_get(server, "manifest"));
    }
    json_decref(servers);
}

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
void draft_take_contract(struct draft *draft, struct step *step)
{
    struct bytes name = listed_name(step);

    key_begin(&draft->key, step->type);
    key_add_text(&draft->key, step_text(step, "server"));
    key_add_text(&draft->key, name);

    struct compared *item = draft_find(draft);

    if (!item && draft->contract.count >= CONTRACT_LIMIT) {
        draft_count_past_limit(draft, &(struct compared){.phase = PHASE_STARTUP}, "declarations",
                               buffer_bytes(&draft->key), step);
        return;
    }

    const struct compared_value *declared =
        values_take_contract(draft->values, draft_run(draft)->places, step);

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
void draft_take_label(struct draft *draft, struct step *call)
{
    struct bytes label = step_text(call, "server");
    struct step server = {0};

    if (!label.size || bytes_is(label, "server") || table_find(&draft->server_labels, label) ||
        draft->contract.count >= CONTRACT_LIMIT)
        return;

    step_begin(&server, STEP_SERVER, draft_run(draft)->name);
    step_set_text(&server, "server", label);
    step_set_text(&server, "at", step_text(call, "at"));
    draft_take_contract(draft, &server);
    step_free(&server);
}
