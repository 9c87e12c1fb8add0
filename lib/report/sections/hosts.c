/* Each host that the server turned to: its role, the tools that use it, and what it gets. */
#include "judge/compare/wording.h"
#include "report/builder.h"
#include "report/sections.h"
#include "step/brief.h"
#include "step/request.h"

enum {
    NAMES_SHOWN = 8,
    GETS_WIDTH = 48,
};

/* Members of a host that are sets while it is gathered. */
static const char *const set_names[] = {"tools", "sends", "carries", NULL};

static void take_effect(json_t *hosts, const struct compared *effect, const json_t *tree)
{
    struct bytes name = network_target_host(tree_get_text(tree, "target"));
    json_t *host = name.size ? json_object_getn(hosts, name.data, name.size) : NULL;

    if (!name.size)
        return;

    if (!host) {
        host = json_pack("{s:o, s:o, s:b, s:b, s:{}, s:{}, s:{}}", "host", tree_string(name),
                         "role", tree_string(tree_get_text(tree, "host_role")), "review", false,
                         "opened", false, "tools", "sends", "carries");
        tree_set_text(host, "at", tree_get_text(tree, "at"));
        json_object_set_new(host, "setup_only", json_true());
        json_object_setn_new(hosts, name.data, name.size, host);
    }

    if (effect->phase != PHASE_INSTALL)
        json_object_del(host, "setup_only");

    if (effect->verdict == VERDICT_REVIEW)
        json_object_set_new(host, json_object_get(tree, "accepted") ? "accepted" : "review",
                            json_true());
    if (effect->op == OP_REQUEST)
        json_object_set_new(host, "opened", json_true());
    if (effect->call)
        builder_add_to_set(json_object_get(host, "tools"), compared_call_label(effect->call));
    builder_add_all_to_set(json_object_get(host, "sends"), json_object_get(tree, "sends"));
    builder_add_all_to_set(json_object_get(host, "carries"), json_object_get(tree, "carries"));
}

/* A key is in `carries` too, under its variable's name. */
static void write_gets(struct buffer *out, const json_t *host)
{
    const json_t *carries = json_object_get(host, "carries");
    bool is_opened = json_is_true(json_object_get(host, "opened"));
    size_t written = 0;

    request_write_sends(out, json_object_get(host, "sends"));
    for (size_t index = 0; index < json_array_size(carries) && written < NAMES_SHOWN; index++) {
        struct bytes source = tree_text(json_array_get(carries, index));

        if (is_opened && !bytes_contains(source, "/"))
            continue;
        buffer_printf(out, "%s%s", out->size ? " and " : "", source.data);
        written++;
    }

    if (!out->size)
        buffer_add_string(out, is_opened ? "no known value" : "no request was seen");
}

static void note_made_up_reply(struct builder *builder, json_t *tools,
                               const struct compared *effect)
{
    json_t *call = effect->call ? builder->calls[effect->call->index] : NULL;

    if (call) {
        json_object_set_new(call, "made_up_reply", json_true());
        builder_add_to_set(tools, compared_call_label(effect->call));
    }
}

static void build_hosts(struct builder *builder)
{
    const struct compared_list *effects = &builder->comparison->effects;
    json_t *hosts = json_object();
    json_t *answered = json_object();
    bool has_made_up_reply = false;
    const char *name;
    json_t *host;

    for (size_t index = 0; index < effects->count; index++) {
        const json_t *tree = builder->effects[index];

        if (tree_get_text(tree, "host_role").size)
            take_effect(hosts, effects->items[index], tree);
        if (bytes_is(tree_get_text(tree, "replied"), "stand-in")) {
            has_made_up_reply = true;
            note_made_up_reply(builder, answered, effects->items[index]);
        }
    }

    json_object_foreach (hosts, name, host) {
        for (const char *const *set = set_names; *set; set++)
            json_object_set_new(host, *set,
                                builder_list_set(json_incref(json_object_get(host, *set))));
        write_gets(&builder->text, host);
        wording_set(host, "gets", &builder->text);
        json_array_append(json_object_get(builder->report, "hosts"), host);
    }

    if (has_made_up_reply)
        json_object_set_new(json_object_get(builder->report, "scope"), "made_up_replies",
                            builder_list_set(json_incref(answered)));
    json_decref(answered);
    json_decref(hosts);
}

static const struct grid host_grid = {
    4,
    {
        {"Host", CELL_SUBJECT},
        {"Role", CELL_PLAIN},
        {"Used by", CELL_PLAIN},
        {"Gets", CELL_REASON},
    },
};

static void write_host(struct layout *layout, const json_t *host, size_t index)
{
    size_t tools = json_array_size(json_object_get(host, "tools"));
    bool for_review = json_is_true(json_object_get(host, "review"));
    struct bytes role = tree_get_text(host, "role");
    struct bytes user = json_object_get(host, "setup_only") ? BYTES("set-up") : BYTES("no call");
    struct bytes cells[] = {tree_get_text(host, "host"), role, user, role};

    buffer_printf(&layout->draft, "%s%s", bytes_is(role, "own") ? "own service" : role.data,
                  for_review                          ? ", to review"
                  : json_object_get(host, "accepted") ? ", accepted"
                                                      : "");
    cells[1] = layout_take_draft(layout);
    if (tools) {
        brief_count(&layout->draft, tools, "tool");
        cells[2] = layout_take_draft(layout);
    }
    buffer_printf(&layout->draft, "%s%s",
                  json_is_true(json_object_get(host, "opened")) ||
                          json_array_size(json_object_get(host, "carries"))
                      ? "gets "
                      : "",
                  tree_get_text(host, "gets").data);
    cells[3] = layout_take_draft(layout);

    /* A note is wrapped, and a cell is not. */
    json_t *notes = cells[3].size > GETS_WIDTH ? json_pack("[o]", tree_string(cells[3])) : NULL;

    if (notes)
        cells[3] = BYTES("");

    layout_put(layout, &(struct element){ELEMENT_ROW, .style = for_review ? STYLE_RED : STYLE_GREEN,
                                         .index = index, .grid = &host_grid, .cells = cells,
                                         .notes = notes});
    json_decref(notes);
}

static void write_hosts(struct layout *layout)
{
    const json_t *hosts = json_object_get(layout->report, "hosts");
    const json_t *answered =
        json_object_get(json_object_get(layout->report, "scope"), "made_up_replies");

    if (!json_array_size(hosts))
        return;

    for (size_t index = 0; index < layout_shown(layout, LIST_LINES, hosts); index++)
        write_host(layout, json_array_get(hosts, index), index);
    layout_end(layout, LIST_LINES, hosts);

    if (!answered)
        return;
    buffer_add_string(&layout->draft, "The stand-in made up the replies");
    buffer_add_string(&layout->draft, json_array_size(answered) ? " for " : "");
    wording_list(&layout->draft, answered, NAMES_SHOWN);
    buffer_add_string(&layout->draft, ". What the server does with a real reply was not seen.");
    layout_item(layout, NULL, layout_take_draft(layout));
    layout_end(layout, LIST_LINES, NULL);
}

const struct section hosts_section = {"hosts", "Hosts", build_hosts, write_hosts, false};
