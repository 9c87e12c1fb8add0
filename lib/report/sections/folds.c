/* What each call and phase only counts. */
#include "judge/compare/key.h"
#include "report/document.h"
#include "report/sections.h"

enum {
    FOLDS_SHOWN = 50,
};

static json_t *find_fold(struct builder *builder, const struct compared *item, struct bytes label)
{
    json_t *folds = builder_list_for(builder, item, "folded");

    key_add_number(&builder->text, (uintptr_t)folds);
    key_add_text(&builder->text, label);

    struct table_entry *entry = table_put(&builder->folds, buffer_bytes(&builder->text));

    buffer_clear(&builder->text);
    if (!entry->value) {
        entry->value = json_pack("{s:o, s:i}", "label", tree_string(label), "count", 0);
        file_line_set(entry->value, "at", item->sightings->at);
        json_array_append_new(folds, entry->value);
    }
    return entry->value;
}

static void add_to_count(json_t *fold, int64_t count)
{
    json_t *total = json_object_get(fold, "count");

    json_integer_set(total, json_integer_value(total) + count);
}

static void list_in_fold(json_t *fold, const struct compared *effect)
{
    json_t *item = json_pack("{s:s, s:o, s:b, s:I}", "op", wording_operation(effect->op), "target",
                             tree_string(effect->name.data ? effect->name : BYTES("")), "ok",
                             effect->ok, "seen", (json_int_t)effect->seen);

    file_line_set(item, "at", effect->sightings->at);
    if (!json_object_get(fold, "items"))
        json_object_set_new(fold, "items", json_array());
    json_array_append_new(json_object_get(fold, "items"), item);
}

void builder_add_folds(struct builder *builder)
{
    const struct compared_list *folds = &builder->comparison->folds;

    for (size_t index = 0; index < folds->count; index++) {
        const struct compared *fold = folds->items[index];
        int64_t most = 0;

        for (size_t run = 0; run < fold->seen; run++)
            most = fold->sightings[run].count > most ? fold->sightings[run].count : most;

        add_to_count(find_fold(builder, fold, fold->name), most);
    }
}

void builder_fold_effect(struct builder *builder, const struct compared *effect, struct bytes label,
                         bool counts)
{
    if (counts)
        add_to_count(find_fold(builder, effect, label), 1);
    if (builder->list_folded)
        list_in_fold(find_fold(builder, effect, label), effect);
}

void builder_write_folds(struct builder *builder, const json_t *holder)
{
    json_t *texts = json_array();

    TREE_EACH (fold, json_object_get(holder, "folded")) {
        brief_tally(&builder->text, report_count(fold, "count"), tree_get_text(fold, "label"));
        wording_set(fold, "text", &builder->text);
        json_array_append(texts, json_object_get(fold, "text"));
    }
    wording_list(&builder->text, texts, FOLDS_SHOWN);
    json_decref(texts);
}

void section_write_fold(struct layout *layout, const json_t *fold)
{
    const json_t *items = json_object_get(fold, "items");
    size_t shown = layout_shown(layout, LIST_FOLD_ITEMS, items);
    size_t runs = json_array_size(json_object_get(layout->report, "runs"));

    if (!shown)
        return;

    layout_put(layout, &(struct element){ELEMENT_FOLD, .label = tree_get_text(fold, "label")});

    for (size_t index = 0; index < shown; index++) {
        const json_t *item = json_array_get(items, index);

        layout_put(layout, &(struct element){
                               .kind = ELEMENT_FOLD_ITEM,
                               .label = tree_get_text(item, "op"),
                               .text = tree_get_text(item, "target"),
                               .has_failed = !json_is_true(json_object_get(item, "ok")),
                               .share = arena_printf(&layout->arena, "%zu/%zu",
                                                     report_count(item, "seen"), runs),
                               .place = layout_place(layout, item, "at"),
                           });
    }

    report_write_unlisted(&layout->draft, fold);
    layout_put(layout,
               &(struct element){ELEMENT_FOLD_END, .text = layout_take_draft(layout),
                                 .list = LIST_FOLD_ITEMS, .count = json_array_size(items) - shown});
}
