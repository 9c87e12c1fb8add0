/* Each host that the server turned to: its role, the tools that use it, and what it gets. */
#include "judge/compare/wording.h"
#include "report/builder.h"
#include "report/sections.h"
#include "step/request.h"

enum {
    NAMES_SHOWN = 8,
    GETS_WIDTH = 48,
};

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
        set_add(json_object_get(host, "tools"), compared_call_label(effect->call));
    set_add_all(json_object_get(host, "sends"), json_object_get(tree, "sends"));
    set_add_all(json_object_get(host, "carries"), json_object_get(tree, "carries"));
}

/* A key is in `carries` too, under its variable's name. */
static void write_gets(struct buffer *out, const json_t *host)
{
    bool is_opened = report_flag(host, "opened");
    json_t *carried = json_array();

    TREE_EACH (source, json_object_get(host, "carries")) {
        struct bytes name = tree_text(source);
        bool is_file = bytes_contains(name, "/");

        if (!is_file)
            bytes_skip(&name, "$");
        if (is_file || !is_opened)
            json_array_append_new(carried, tree_string(name));
    }

    request_write_sends(out, json_object_get(host, "sends"));
    say(out, out->size ? "{; also %}" : "{}", listed(carried, NAMES_SHOWN));
    if (!out->size)
        buffer_add_string(out, is_opened ? "no known value" : "no request was seen");
    json_decref(carried);
}

static void note_made_up_reply(struct builder *builder, json_t *tools,
                               const struct compared *effect)
{
    json_t *call = effect->call ? builder->calls[effect->call->index] : NULL;

    if (call) {
        json_object_set_new(call, "made_up_reply", json_true());
        set_add(tools, compared_call_label(effect->call));
    }
}

static void build_hosts(struct builder *builder)
{
    const struct compared_list *effects = &builder->comparison->effects;
    json_t *hosts = json_object();
    json_t *answered = json_object();
    bool has_made_up_reply = false;

    for (size_t index = 0; index < effects->count; index++) {
        const json_t *tree = builder->effects[index];

        if (tree_get_text(tree, "host_role").size)
            take_effect(hosts, effects->items[index], tree);
        if (report_is(tree, "replied", "stand-in")) {
            has_made_up_reply = true;
            note_made_up_reply(builder, answered, effects->items[index]);
        }
    }

    TREE_EACH_MEMBER (name, host, hosts) {
        set_finish(host, "tools");
        set_finish(host, "sends");
        set_finish(host, "carries");
        write_gets(&builder->text, host);
        wording_set(host, "gets", &builder->text);
        json_array_append(json_object_get(builder->report, "hosts"), host);
    }

    if (has_made_up_reply)
        json_object_set_new(json_object_get(builder->report, "scope"), "made_up_replies",
                            set_to_list(json_incref(answered)));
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
    size_t tools = report_size(host, "tools");
    bool for_review = report_flag(host, "review");
    bool gets = report_flag(host, "opened") || report_size(host, "carries");
    const char *standing = for_review                      ? "to review"
                           : report_flag(host, "accepted") ? "accepted"
                                                           : "";
    const char *user = report_flag(host, "setup_only") ? "set-up" : "no call";
    struct bytes cells[] = {
        tree_get_text(host, "host"),
        layout_text(layout, "{}{}{, %}", member(host, "role"),
                    report_is(host, "role", "own") ? " service" : "", standing),
        tools ? layout_text(layout, "{}", counted(tools, "tool")) : bytes_of(user),
        layout_text(layout, gets ? "gets {}" : "{}", member(host, "gets")),
    };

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

    layout_each(layout, LIST_LINES, hosts, write_host);
    if (answered && json_array_size(hosts))
        layout_item(layout, NULL,
                    layout_text(layout,
                                "The stand-in made up the replies{ for %}. What the server does "
                                "with a real reply was not seen.",
                                listed(answered, NAMES_SHOWN)));
}

const struct section hosts_section = {"hosts", "Hosts", build_hosts, write_hosts, false};
