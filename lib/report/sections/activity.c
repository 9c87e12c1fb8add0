/* The effects of each call, and of each phase outside calls. */
#include "base/memory.h"
#include "judge/compare/key.h"
#include "report/page.h"
#include "report/sections.h"
#include "step/request.h"

enum {
    READS_SHOWN = 25,       /* in one call or phase */
    BOOKKEEPING_SHOWN = 10, /* likewise */
    CANDIDATES_SHOWN = 6,
    FOLDS_SHOWN = 50,
};

static void add_lists(json_t *holder)
{
    json_object_set_new(holder, "processes", json_array());
    json_object_set_new(holder, "effects", json_array());
    json_object_set_new(holder, "folded", json_array());
}

static json_t *phase_object(struct builder *builder, enum phase phase)
{
    if (!builder->phases[phase]) {
        builder->phases[phase] =
            json_pack("{s:s, s:s}", "phase", phase_names[phase] ? phase_names[phase] : "unknown",
                      "label", wording_phase_label(phase));
        add_lists(builder->phases[phase]);
    }
    return builder->phases[phase];
}

json_t *builder_list_for(struct builder *builder, const struct compared *item, const char *key)
{
    json_t *call = item->call ? builder->calls[item->call->index] : NULL;

    return json_object_get(call ? call : phase_object(builder, item->phase), key);
}

/* What is only counted */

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

static void add_folds(struct builder *builder)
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

/* Lists an effect under the fold with this label, and with `counts` also adds it to the count. */
static void fold_effect(struct builder *builder, const struct compared *effect, struct bytes label,
                        bool counts)
{
    if (counts)
        add_to_count(find_fold(builder, effect, label), 1);
    if (builder->list_folded)
        list_in_fold(find_fold(builder, effect, label), effect);
}

/* Gives each fold of a call or phase its `text`, and appends them all in words. */
static void write_folds(struct builder *builder, const json_t *holder)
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

/* Effects */

static void note_field(json_t *tree, const char *key, const char *opening)
{
    struct bytes text = tree_get_text(tree, key);

    if (text.size)
        say_detail(tree, "{}{}{}", opening, text, bytes_ends(text, ".") ? "" : ".");
}

static void note_attribution(struct builder *builder, json_t *tree)
{
    const json_t *candidates = json_object_get(tree, "calls");
    size_t count = json_array_size(candidates);

    for (size_t index = 0; index < count && index < CANDIDATES_SHOWN; index++)
        say(&builder->text, index ? " or #{}" : "#{}", json_array_get(candidates, index));

    if (count)
        say_detail(tree, "It may belong to call {}{}.", &builder->text,
                   count > CANDIDATES_SHOWN ? " or another" : "");
    else if (report_count(tree, "during"))
        say_detail(tree, "By a child of this call, while call #{} was in flight.",
                   member(tree, "during"));
    else if (report_count(tree, "after"))
        say_detail(tree, "After call #{} had been answered.", member(tree, "after"));
    buffer_clear(&builder->text);
}

/* A reason says what is sent. For review, the fields say what else may be. */
static void note_request(struct builder *builder, json_t *tree, const struct compared *request)
{
    const json_t *fields = json_object_get(tree, "fields");
    const json_t *sends = json_object_get(tree, "sends");

    TREE_EACH_MEMBER (field, address, json_object_get(tree, "unasked"))
        say_detail(tree, "{} holds {}.", *field ? field : "The body", address);

    if (request->verdict == VERDICT_REVIEW && json_array_size(fields))
        builder_add_fields(builder, tree, fields);
    else if (json_array_size(sends))
        say_detail(tree, "It sends {}.", written(request_write_sends, sends));
}

static void add_effect(struct builder *builder, const struct compared *effect, size_t number)
{
    json_t *tree = builder_claim(builder, effect, 'e', number);

    tree_set_text(tree, "op", bytes_of(wording_operation(effect->op)));
    tree_set_text(tree, "target", effect->name.data ? effect->name : BYTES(""));
    json_object_set_new(tree, "ok", json_boolean(effect->ok));
    wording_target(&builder->text, tree);
    wording_set(tree, "text", &builder->text);

    if (effect->op == OP_REQUEST)
        note_request(builder, tree, effect);
    if (effect->op != OP_REQUEST || effect->verdict == VERDICT_REVIEW)
        builder_add_flows(builder, tree, effect);
    if (effect->verdict == VERDICT_REVIEW) {
        note_field(tree, "named", "Reached as ");
        note_field(tree, "example", "In one run: ");
    }
    if (effect->verdict == VERDICT_REVIEW || effect->phase == PHASE_AMBIGUOUS)
        note_attribution(builder, tree);
    note_field(tree, "note", "Note in the policy: ");

    builder->effects[effect->index] = tree;
    json_array_append_new(builder_list_for(builder, effect, "effects"), tree);
}

/* Only what is the same in every run and has nothing to say may be left to a count. */
static bool is_plain_read(const struct builder *builder, const struct compared *effect)
{
    return operation_has(effect->op, OPERATION_ONLY_LOOKS) && !effect->flows &&
           effect->seen == compared_occasions(builder->comparison, effect, SET_BOTH);
}

/* A browser makes hundreds of such changes in its own profile, and Node in its compile cache. */
static bool is_bookkeeping(const struct builder *builder, const struct compared *effect)
{
    json_t *tree = compared_to_tree(builder->comparison, effect);
    bool is_marked = report_is_housekeeping(tree);

    json_decref(tree);
    return is_marked && !effect->flows && operation_changes_files(effect->op);
}

static void add_effects(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;
    const struct compared_list *effects = &comparison->effects;
    struct {
        size_t reads;
        size_t bookkeeping;
    } *counts = memory_new((comparison->calls.count + PHASE_UNKNOWN + 1) * sizeof *counts);
    size_t number = 0;

    for (size_t index = 0; index < effects->count; index++) {
        if (effects->items[index]->verdict == VERDICT_REVIEW)
            add_effect(builder, effects->items[index], ++number);
    }

    for (size_t index = 0; index < effects->count; index++) {
        const struct compared *effect = effects->items[index];
        size_t holder =
            effect->call ? effect->call->index : comparison->calls.count + effect->phase;

        if (effect->verdict == VERDICT_REVIEW)
            continue;

        if (effect->fold.data)
            fold_effect(builder, effect, effect->fold, false);
        else if (is_plain_read(builder, effect) && ++counts[holder].reads > READS_SHOWN)
            fold_effect(builder, effect, BYTES("more reads"), true);
        else if (is_bookkeeping(builder, effect) &&
                 ++counts[holder].bookkeeping > BOOKKEEPING_SHOWN)
            fold_effect(builder, effect, BYTES("more bookkeeping changes"), true);
        else
            add_effect(builder, effect, ++number);
    }
    free(counts);
}

static void write_nothing(struct builder *builder)
{
    const enum extent *of = builder->coverage.of;

    if (!of[ASPECT_PROCESS] && !of[ASPECT_FILE] && !of[ASPECT_NETWORK]) {
        say(&builder->text, "effects could not have been seen");
        return;
    }

    say(&builder->text, "nothing seen");
    builder_write_aspects(builder, ASPECT_PROCESS, EXTENT_NONE,
                          " effects could not have been seen");
    builder_write_aspects(builder, ASPECT_PROCESS, EXTENT_PARTIAL,
                          " effects could be seen only in part");
}

static void summarise(struct builder *builder, json_t *holder, bool expects_effects)
{
    write_folds(builder, holder);
    if (builder->text.size) {
        wording_set(holder, "folded_summary", &builder->text);
    } else if (expects_effects && !report_size(holder, "effects") &&
               !report_size(holder, "processes")) {
        write_nothing(builder);
        wording_set(holder, "nothing", &builder->text);
    }
}

/* A call cannot be said to have done nothing while an ambiguous effect may be its own. */
static void note_candidates(struct builder *builder)
{
    const struct compared_list *calls = &builder->comparison->calls;
    const json_t *effects = json_object_get(builder->phases[PHASE_AMBIGUOUS], "effects");
    struct table candidates = {0};

    TREE_EACH (effect, effects) {
        TREE_EACH (candidate, json_object_get(effect, "calls")) {
            int64_t number = json_integer_value(candidate);

            table_put(&candidates, TABLE_KEY(number));
        }
    }

    for (size_t index = 0; index < calls->count; index++) {
        json_t *call = builder->calls[index];

        if (!call || !table_find(&candidates, TABLE_KEY(calls->items[index]->sightings->call)))
            continue;

        json_object_del(call, "nothing");
        say_detail(call, "Effects listed as ambiguous may be this call's.");
    }
    table_free(&candidates, NULL);
}

void builder_add_activity(struct builder *builder)
{
    static const enum phase usual[] = {PHASE_STARTUP, PHASE_IDLE, PHASE_SHUTDOWN};
    size_t call_count = builder->comparison->calls.count;

    for (size_t index = 0; index < call_count; index++) {
        if (builder->calls[index])
            add_lists(builder->calls[index]);
    }
    for (size_t index = 0; index < COUNT_OF(usual) && builder->coverage.of[ASPECT_PROTOCOL];
         index++)
        phase_object(builder, usual[index]);

    builder_add_processes(builder);
    add_folds(builder);
    add_effects(builder);

    for (size_t index = 0; index < call_count; index++) {
        if (builder->calls[index])
            summarise(builder, builder->calls[index],
                      builder->comparison->calls.items[index]->from == SIDE_CLIENT);
    }
    note_candidates(builder);

    for (size_t phase = 0; phase <= PHASE_UNKNOWN; phase++) {
        if (!builder->phases[phase])
            continue;
        summarise(builder, builder->phases[phase], true);
        json_array_append_new(json_object_get(builder->report, "phases"), builder->phases[phase]);
    }
}

static const struct grid effect_grid = {
    7,
    {
        {"Verdict", CELL_VERDICT},
        {"Op", CELL_PLAIN},
        {"Target", CELL_SUBJECT},
        {"Class", CELL_PLAIN},
        {"Reason", CELL_REASON},
        {"Runs", CELL_PLAIN},
        {"Evidence", CELL_PLACE},
    },
};

static void write_effect(struct layout *layout, const json_t *effect, size_t index)
{
    enum verdict verdict = vocabulary_find(verdict_names, tree_get_text(effect, "verdict"));
    const struct bytes cells[] = {
        tree_get_text(effect, "verdict"),   tree_get_text(effect, "op"),
        tree_get_text(effect, "text"),      tree_get_text(effect, "class"),
        tree_get_text(effect, "reason"),    layout_share(layout, effect),
        layout_place(layout, effect, "at"),
    };

    /* The details of one to review are in the review. */
    layout_put(layout,
               &(struct element){
                   .kind = ELEMENT_ROW,
                   .style = page_verdict_style(verdict),
                   .index = index,
                   .grid = &effect_grid,
                   .cells = cells,
                   .notes = verdict == VERDICT_REVIEW ? NULL : json_object_get(effect, "details"),
               });
}

static void write_summary(struct layout *layout, const json_t *holder)
{
    struct bytes folded = tree_get_text(holder, "folded_summary");

    if (folded.size)
        layout_put(layout, &(struct element){ELEMENT_FOLDED, .text = folded});
    layout_item(layout, "Activity", tree_get_text(holder, "nothing"));
}

static void write_fold(struct layout *layout, const json_t *fold)
{
    const json_t *items = json_object_get(fold, "items");
    size_t shown = layout_shown(layout, LIST_FOLD_ITEMS, items);
    size_t runs = report_size(layout->report, "runs");

    if (!shown)
        return;

    layout_put(layout, &(struct element){ELEMENT_FOLD, .label = tree_get_text(fold, "label")});

    for (size_t index = 0; index < shown; index++) {
        const json_t *item = json_array_get(items, index);

        layout_put(layout,
                   &(struct element){
                       .kind = ELEMENT_FOLD_ITEM,
                       .label = tree_get_text(item, "op"),
                       .text = tree_get_text(item, "target"),
                       .has_failed = !report_flag(item, "ok"),
                       .share = layout_text(layout, "{}/{}", report_count(item, "seen"), runs),
                       .place = layout_place(layout, item, "at"),
                   });
    }

    report_write_unlisted(&layout->draft, fold);
    layout_put(layout,
               &(struct element){ELEMENT_FOLD_END, .text = layout_take_draft(layout),
                                 .list = LIST_FOLD_ITEMS, .count = json_array_size(items) - shown});
}

void section_write_activity(struct layout *layout, const json_t *holder)
{
    if (layout->sums_up_first)
        write_summary(layout, holder);

    section_write_processes(layout, json_object_get(holder, "processes"));
    layout_each(layout, LIST_EFFECTS, json_object_get(holder, "effects"), write_effect);

    if (!layout->sums_up_first)
        write_summary(layout, holder);

    TREE_EACH (fold, json_object_get(holder, "folded"))
        write_fold(layout, fold);
}

static void write_phases(struct layout *layout)
{
    const json_t *phases = json_object_get(layout->report, "phases");
    struct element routine = {ELEMENT_ASIDE, BYTES("Protocol"),
                              .text = tree_get_text(layout->report, "routine")};
    bool has_routine = routine.text.size && json_array_size(phases);

    if (has_routine && layout->sums_up_first)
        layout_put(layout, &routine);

    TREE_EACH (phase, phases) {
        struct bytes nothing = tree_get_text(phase, "nothing");

        layout_put(layout, &(struct element){ELEMENT_PHASE, tree_get_text(phase, "label"),
                                             .text = nothing});
        if (!nothing.size)
            section_write_activity(layout, phase);
    }

    if (has_routine && !layout->sums_up_first)
        layout_put(layout, &routine);
}

const struct section phases_section = {"outside", "Outside calls", NULL, write_phases, true};
