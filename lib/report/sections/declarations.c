/* All the words that the server gives the model, in full. */
#include "judge/contract.h"

#include "report/sections.h"
#include <string.h>

static json_t *describe_item(const struct builder *builder, const struct compared *item,
                             const struct sighting *sighting)
{
    json_t *declared = tree_parse(sighting->answer->json);
    json_t *tree = json_pack("{ss so}", "type", step_type_names[item->type], "texts",
                             contract_texts(declared));

    if (builder->comparison->has_several_servers)
        tree_set_text(tree, "server", item->server);
    if (item->name.size)
        tree_set_text(tree, "name", item->name);
    if (sighting->answer->abridged || !declared)
        json_object_set_new(tree, "abridged", json_true());
    file_line_set(tree, "at", sighting->at);

    json_decref(declared);
    return tree;
}

static bool is_first_of_its_kind(const struct compared *item, size_t index)
{
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (item->sightings[earlier].answer == item->sightings[index].answer)
            return false;
    }
    return item->sightings[index].answer != NULL;
}

/* An item that differs between runs is there once for each of its forms. */
static void build_contract(struct builder *builder)
{
    const struct compared_list *contract = &builder->comparison->contract;

    json_t *items = json_array();

    for (size_t index = 0; index < contract->count; index++) {
        const struct compared *item = contract->items[index];

        for (size_t run = 0; run < item->seen; run++) {
            if (is_first_of_its_kind(item, run))
                json_array_append_new(items, describe_item(builder, item, &item->sightings[run]));
        }
    }
    json_object_set_new(builder->report, "contract", items);
}

/* The item's own text comes bare, and any other after its label. */
static json_t *list_lines(struct layout *layout, json_t *texts)
{
    json_t *lines = json_array();

    TREE_EACH_MEMBER (label, text, texts) {
        bool is_own = !strcmp(label, "description") || !strcmp(label, "instructions");

        if (!is_own)
            say(&layout->draft, "  {}: ", label);

        for (struct bytes rest = tree_text(text); rest.size;) {
            buffer_add(&layout->draft, bytes_cut(&rest, '\n'));
            json_array_append_new(lines, tree_string(layout_take_draft(layout)));
            buffer_add_string(&layout->draft, is_own || !rest.size ? "" : "    ");
        }
    }
    return lines;
}

static void write_item(struct layout *layout, const json_t *item, size_t index)
{
    json_t *lines = list_lines(layout, json_object_get(item, "texts"));
    struct bytes server = tree_get_text(item, "server");
    struct bytes name = tree_get_text(item, "name");
    bool is_server = report_is(item, "type", "server");

    if (json_array_size(lines) || !is_server) {
        struct bytes heading =
            layout_text(layout, "{}{ %}{}{} ({}){}",
                        is_server ? BYTES("instructions") : tree_get_text(item, "type"), server,
                        !name.size    ? ""
                        : server.size ? "/"
                                      : " ",
                        name, layout_place(layout, item, "at"),
                        json_object_get(item, "abridged") ? ", too large to show whole" : "");

        layout_put(layout, &(struct element){ELEMENT_REMARK, .text = heading, .style = STYLE_BOLD,
                                             .index = index});
        layout_lines(layout, &(struct element){.kind = ELEMENT_QUOTE}, lines);
    }
    json_decref(lines);
}

static void write_contract(struct layout *layout)
{
    if (layout->has_contract)
        layout_each(layout, LIST_LINES, json_object_get(layout->report, "contract"), write_item);
}

const struct section contract_section = {"contract", "Contract", build_contract, write_contract,
                                         true};
