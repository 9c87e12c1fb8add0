/* The effects of each call, and of each phase outside calls. */
#include "base/memory.h"
#include "report/document.h"
#include "report/page.h"
#include "report/sections.h"
#include "step/request.h"

enum {
    READS_SHOWN = 25,       /* in one call or phase */
    BOOKKEEPING_SHOWN = 10, /* likewise */
    CANDIDATES_SHOWN = 6,
    FIELDS_SHOWN = 8,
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

static void note_field(struct builder *builder, json_t *tree, const char *key, const char *opening)
{
    struct bytes text = tree_get_text(tree, key);

    if (!text.size)
        return;

    buffer_printf(&builder->text, "%s%s%s", opening, text.data, bytes_ends(text, ".") ? "" : ".");
    builder_add_detail(builder, tree);
}

static void note_attribution(struct builder *builder, json_t *tree)
{
    const json_t *candidates = json_object_get(tree, "calls");
    size_t count = json_array_size(candidates) < CANDIDATES_SHOWN ? json_array_size(candidates)
                                                                  : CANDIDATES_SHOWN;
    json_int_t during = json_integer_value(json_object_get(tree, "during"));
    json_int_t after = json_integer_value(json_object_get(tree, "after"));

    for (size_t index = 0; index < count; index++)
        buffer_printf(&builder->text, "%s#%lld", index ? " or " : "It may belong to call ",
                      json_integer_value(json_array_get(candidates, index)));
    if (count)
        buffer_add_string(&builder->text,
                          count < json_array_size(candidates) ? " or another." : ".");
    else if (during)
        buffer_printf(&builder->text, "By a child of this call, while call #%lld was in flight.",
                      during);
    else if (after)
        buffer_printf(&builder->text, "After call #%lld had been answered.", after);

    if (builder->text.size)
        builder_add_detail(builder, tree);
}

/* A reason says what is sent. For review, the fields say what else may be. */
static void note_request(struct builder *builder, json_t *tree, const struct compared *request)
{
    const json_t *fields = json_object_get(tree, "fields");
    const char *field;
    const json_t *address;

    json_object_foreach (json_object_get(tree, "unasked"), field, address) {
        buffer_printf(&builder->text, "%s holds %.*s.", *field ? field : "The body",
                      BYTES_PRINTF(tree_text(address)));
        builder_add_detail(builder, tree);
    }

    if (request->verdict == VERDICT_REVIEW && json_array_size(fields)) {
        buffer_add_string(&builder->text, "Its fields: ");
        wording_list(&builder->text, fields,
                     builder->list_folded ? json_array_size(fields) : FIELDS_SHOWN);
    } else if (json_array_size(json_object_get(tree, "sends"))) {
        buffer_add_string(&builder->text, "It sends ");
        request_write_sends(&builder->text, json_object_get(tree, "sends"));
    } else {
        return;
    }
    buffer_add_byte(&builder->text, '.');
    builder_add_detail(builder, tree);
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
        note_field(builder, tree, "named", "Reached as ");
        note_field(builder, tree, "example", "In one run: ");
    }
    if (effect->verdict == VERDICT_REVIEW || effect->phase == PHASE_AMBIGUOUS)
        note_attribution(builder, tree);
    note_field(builder, tree, "note", "Note in the policy: ");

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
            builder_fold_effect(builder, effect, effect->fold, false);
        else if (is_plain_read(builder, effect) && ++counts[holder].reads > READS_SHOWN)
            builder_fold_effect(builder, effect, BYTES("more reads"), true);
        else if (is_bookkeeping(builder, effect) &&
                 ++counts[holder].bookkeeping > BOOKKEEPING_SHOWN)
            builder_fold_effect(builder, effect, BYTES("more bookkeeping changes"), true);
        else
            add_effect(builder, effect, ++number);
    }
    free(counts);
}

static void write_nothing(struct builder *builder)
{
    struct buffer *out = &builder->text;

    if (!builder_sees_effects(builder)) {
        buffer_add_string(out, "effects could not have been seen");
        return;
    }
    buffer_add_string(out, "nothing seen");

    size_t mark = out->size;

    buffer_add_string(out, "; ");
    if (builder_write_aspects(builder, ASPECT_PROCESS, EXTENT_NONE))
        buffer_add_string(out, " effects could not have been seen");
    else
        out->size = mark;

    mark = out->size;
    buffer_add_string(out, "; ");
    if (builder_write_aspects(builder, ASPECT_PROCESS, EXTENT_PARTIAL))
        buffer_add_string(out, " effects could be seen only in part");
    else
        out->size = mark;
}

static void summarise(struct builder *builder, json_t *holder, bool expects_effects)
{
    builder_write_folds(builder, holder);
    if (builder->text.size) {
        wording_set(holder, "folded_summary", &builder->text);
    } else if (expects_effects && !json_array_size(json_object_get(holder, "effects")) &&
               !json_array_size(json_object_get(holder, "processes"))) {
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

    for (size_t index = 0; index < json_array_size(effects); index++) {
        const json_t *numbers = json_object_get(json_array_get(effects, index), "calls");

        for (size_t place = 0; place < json_array_size(numbers); place++) {
            int64_t number = json_integer_value(json_array_get(numbers, place));

            table_put(&candidates, TABLE_KEY(number));
        }
    }

    for (size_t index = 0; index < calls->count; index++) {
        json_t *call = builder->calls[index];

        if (!call || !table_find(&candidates, TABLE_KEY(calls->items[index]->sightings->call)))
            continue;

        json_object_del(call, "nothing");
        buffer_add_string(&builder->text, "Effects listed as ambiguous may be this call's.");
        builder_add_detail(builder, call);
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
    builder_add_folds(builder);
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

void section_write_activity(struct layout *layout, const json_t *holder)
{
    const json_t *effects = json_object_get(holder, "effects");
    size_t index;
    const json_t *fold;

    if (layout->sums_up_first)
        write_summary(layout, holder);

    section_write_processes(layout, json_object_get(holder, "processes"));
    for (index = 0; index < layout_shown(layout, LIST_EFFECTS, effects); index++)
        write_effect(layout, json_array_get(effects, index), index);
    layout_end(layout, LIST_EFFECTS, effects);

    if (!layout->sums_up_first)
        write_summary(layout, holder);

    json_array_foreach (json_object_get(holder, "folded"), index, fold)
        section_write_fold(layout, fold);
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
