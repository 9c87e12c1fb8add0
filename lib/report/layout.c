#include "report/layout.h"

void layout_free(struct layout *layout)
{
    buffer_free(&layout->draft);
    arena_free(&layout->arena);
    json_decref(layout->introduced);
}

void layout_put(struct layout *layout, const struct element *element)
{
    enum element_kind kind = element->kind;

    if (kind == ELEMENT_SECTION || kind == ELEMENT_REVIEW || kind == ELEMENT_CALL ||
        kind == ELEMENT_PHASE)
        layout->heading = kind;
    if (layout->writers[kind])
        layout->writers[kind](layout, element);
}

size_t layout_shown(const struct layout *layout, enum layout_list list, const json_t *array)
{
    size_t count = json_array_size(array);

    return layout->limits && layout->limits[list] < count ? layout->limits[list] : count;
}

void layout_end(struct layout *layout, enum layout_list list, const json_t *array)
{
    size_t left_out = json_array_size(array) - layout_shown(layout, list, array);

    layout_put(layout, &(struct element){ELEMENT_END, .list = list, .count = left_out});
}

void layout_each(struct layout *layout, enum layout_list list, const json_t *array,
                 void (*write)(struct layout *layout, const json_t *item, size_t index))
{
    for (size_t index = 0; index < layout_shown(layout, list, array); index++)
        write(layout, json_array_get(array, index), index);
    layout_end(layout, list, array);
}

void layout_item(struct layout *layout, const char *label, struct bytes text)
{
    if (text.size)
        layout_put(layout, &(struct element){ELEMENT_ITEM, bytes_of(label), .text = text});
}

void layout_lines(struct layout *layout, const struct element *model, const json_t *strings)
{
    struct element element = *model;

    for (; element.index < layout_shown(layout, LIST_LINES, strings); element.index++) {
        element.text = tree_text(json_array_get(strings, element.index));
        if (element.text.size || element.kind != ELEMENT_ITEM)
            layout_put(layout, &element);
    }
    layout_end(layout, LIST_LINES, strings);
}

struct bytes layout_take_draft(struct layout *layout)
{
    struct bytes text = arena_copy(&layout->arena, buffer_bytes(&layout->draft));

    buffer_clear(&layout->draft);
    return text;
}

struct bytes layout_share(struct layout *layout, const json_t *claim)
{
    report_write_share(&layout->draft, claim);
    return layout_take_draft(layout);
}

struct bytes layout_place(const struct layout *layout, const json_t *claim, const char *key)
{
    return report_short_place(layout->report, tree_get_text(claim, key));
}
