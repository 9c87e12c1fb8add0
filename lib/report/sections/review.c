/* How the items are laid out. review/ makes them. */
#include <ctype.h>

#include "report/sections.h"

enum {
    NUMBERS_SHOWN = 8,
};

static const struct grid step_grid = {
    4,
    {
        {"Step", CELL_SUBJECT},
        {"Where and why", CELL_REASON},
        {"Runs", CELL_PLAIN},
        {"Evidence", CELL_PLACE},
    },
};

/* "In call #3 (read): SSH keys." An item of findings has their rule, since its title says the rest.
 */
static void write_reason(struct buffer *draft, const json_t *claim, bool is_item)
{
    struct bytes where = tree_get_text(claim, "where");
    struct bytes reason = tree_get_text(claim, "reason");
    bool is_finding = report_is(claim, "kind", "finding");

    if (where.size)
        buffer_printf(draft, "%c%s%s", toupper((unsigned char)where.data[0]), where.data + 1,
                      reason.size || is_finding ? ": " : "");
    if (is_finding && is_item)
        say(draft, "{} ({})", member(claim, "rule"), member(claim, "level"));
    else
        buffer_add(draft, reason);
    if (draft->size && !bytes_ends(buffer_bytes(draft), "."))
        buffer_add_byte(draft, '.');
}

static void write_step(struct layout *layout, const json_t *step, size_t index)
{
    write_reason(&layout->draft, step, false);

    struct bytes reason = layout_take_draft(layout);
    const struct bytes cells[] = {tree_get_text(step, "title"), reason, layout_share(layout, step),
                                  layout_place(layout, step, "at")};

    layout_put(layout,
               &(struct element){ELEMENT_ROW, .index = index, .grid = &step_grid, .cells = cells});
}

static void write_item(struct layout *layout, const json_t *item, size_t index, size_t count)
{
    bool is_error = report_is(item, "level", "error");
    const json_t *details = json_object_get(item, "details");
    struct element element = {
        .kind = ELEMENT_REVIEW,
        .label = tree_get_text(item, "title"),
        .style = json_object_get(item, "note") ? STYLE_PLAIN
                 : is_error                    ? STYLE_RED
                                               : STYLE_YELLOW,
        .index = index,
        .count = count,
        .share = layout_share(layout, item),
        .place = layout_place(layout, item, "at"),
    };

    write_reason(&layout->draft, item, true);
    TREE_EACH (detail, layout->is_short ? details : NULL)
        report_write_sentence(&layout->draft, "", tree_text(detail));
    element.text = layout_take_draft(layout);

    layout_put(layout, &element);
    layout_item(layout, "Note", tree_get_text(item, "note"));
    if (layout->is_short)
        return;

    layout_lines(layout, &(struct element){.kind = ELEMENT_ITEM}, details);
    layout_put(layout, &(struct element){ELEMENT_ITEM, BYTES("Fingerprint"),
                                         tree_get_text(item, "fingerprint"), .is_code = true});
    layout_each(layout, LIST_STEPS, json_object_get(item, "steps"), write_step);
}

static void write_items(struct layout *layout, const char *key)
{
    const json_t *items = json_object_get(layout->report, key);
    size_t shown = layout_shown(layout, LIST_REVIEW, items);

    for (size_t index = 0; index < shown; index++)
        write_item(layout, json_array_get(items, index), index, shown);
    layout_end(layout, LIST_REVIEW, items);
}

static void write_review(struct layout *layout)
{
    write_items(layout, "review");
}

static void write_accepted(struct layout *layout)
{
    write_items(layout, "accepted");
}

static void write_entry(struct layout *layout, const json_t *entry, size_t index)
{
    layout_put(layout, &(struct element){ELEMENT_ITEM, tree_get_text(entry, "fingerprint"),
                                         tree_get_text(entry, "note"), .index = index});
}

static void write_unused(struct layout *layout)
{
    layout_each(layout, LIST_LINES, json_object_get(layout->report, "accept_unused"), write_entry);
}

/* Each piece of advice once, after the numbers of the items that it is for. */
static void write_next(struct layout *layout)
{
    const json_t *review = json_object_get(layout->report, "review");
    json_t *numbers = json_object();

    for (size_t index = 0; index < layout_shown(layout, LIST_REVIEW, review); index++) {
        struct bytes next = tree_get_text(json_array_get(review, index), "next");

        if (next.size && !json_object_get(numbers, next.data))
            json_object_set_new(numbers, next.data, json_array());
        if (next.size)
            json_array_append_new(json_object_get(numbers, next.data),
                                  json_sprintf("%zu", index + 1));
    }

    TREE_EACH_MEMBER (advice, list, numbers) {
        layout_item(layout, layout_text(layout, "For {}", listed(list, NUMBERS_SHOWN)).data,
                    bytes_of(advice));
    }
    if (json_array_size(review) && layout->is_short)
        layout_item(layout, "To accept one",
                    BYTES("--all has its steps, and its fingerprint for the policy's \"accept\"."));
    json_decref(numbers);
}

const struct section review_section = {"review", "To review", NULL, write_review, false};
const struct section next_section = {"next", "Next", NULL, write_next, false};
const struct section accepted_section = {"accepted", "Accepted", NULL, write_accepted, false};

const struct section unused_section = {"unused", "Accepted, but not seen", NULL, write_unused,
                                       false};
