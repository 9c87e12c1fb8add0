#include "report/diff/outline.h"

#include "base/memory.h"
#include "judge/compare/inputs.h"
#include "judge/compare/wording.h"

struct outliner {
    const struct diff_summary *summary;
    const struct comparison *comparison;
    outline_visitor *visit;
    void *context;
    struct buffer text;
};

static json_t *marked_line(const struct outliner *outliner, const struct compared *item,
                           enum standing standing)
{
    static const char *const marks[] = {[SET_LEFT] = "-", [SET_RIGHT] = "+", [SET_BOTH] = "~"};
    json_t *line = differences_line(outliner->comparison, item);
    const char *mark = standing == STANDING_UNSTEADY ? "?" : " ";

    if (standing == STANDING_DIFFERENT)
        mark = marks[compared_set(outliner->comparison, item)];

    tree_set_text(line, "mark", bytes_of(mark));
    return line;
}

/* Takes the reference to `line`. */
static void show(const struct outliner *outliner, enum outline_part part, json_t *line)
{
    outliner->visit(outliner->context, part, line);
    json_decref(line);
}

static void show_declaration(struct outliner *outliner, const struct compared *item)
{
    json_t *line = marked_line(outliner, item, outliner->summary->declarations[item->index]);

    if (item->type == STEP_SERVER)
        wording_server(&outliner->text, item, item->sightings);
    else
        buffer_add(&outliner->text, item->name);

    wording_set(line, "text", &outliner->text);
    show(outliner, OUTLINE_DECLARATION, line);
}

static void show_effect(struct outliner *outliner, enum outline_part part,
                        const struct compared *effect)
{
    json_t *line = marked_line(outliner, effect, outliner->summary->effects[effect->index]);

    wording_target(&outliner->text, line);
    wording_set(line, "text", &outliner->text);
    wording_where(&outliner->text, effect);
    wording_set(line, "where", &outliner->text);
    show(outliner, part, line);
}

static bool is_host_or_program(const struct compared *effect)
{
    return operation_is_network(effect->op) ? !effect->fold.data
                                            : effect->op == OP_EXEC && effect->ok;
}

/* Those that no run on the left has in any call, though it could have. Each is named once. */
static void show_novelties(struct outliner *outliner)
{
    const struct compared_list *effects = &outliner->comparison->effects;
    struct table known = {0};

    for (size_t index = 0; index < effects->count; index++) {
        const struct compared *effect = effects->items[index];

        if (is_host_or_program(effect) && compared_set(outliner->comparison, effect) != SET_RIGHT)
            table_put(&known, effect->name);
    }

    for (size_t index = 0; index < effects->count; index++) {
        const struct compared *effect = effects->items[index];

        if (!is_host_or_program(effect) || table_find(&known, effect->name) ||
            outliner->summary->effects[index] != STANDING_DIFFERENT)
            continue;

        table_put(&known, effect->name);
        show_effect(outliner, OUTLINE_NOVELTY, effect);
    }
    table_free(&known, NULL);
}

static json_t *call_line(const struct outliner *outliner, const struct compared *call)
{
    json_t *line = marked_line(outliner, call, outliner->summary->calls[call->index]);

    if (outliner->summary->least > STANDING_ALIKE) {
        json_object_del(line, "incidental");
        json_object_del(line, "argument_incidental");
    }
    return line;
}

/* Each call has a group, and after those each phase. */
static size_t group_of(const struct comparison *comparison, const struct compared *effect)
{
    return effect->call ? effect->call->index : comparison->calls.count + effect->phase;
}

static void show_group(struct outliner *outliner, size_t number, bool has_effects)
{
    const struct compared_list *calls = &outliner->comparison->calls;
    bool is_call = number < calls->count;
    bool shows_call = is_call && outliner->summary->calls[number] >= outliner->summary->least;

    if (!shows_call && !has_effects)
        return;

    json_t *group = json_object();

    if (is_call)
        wording_heading(&outliner->text, outliner->comparison, calls->items[number]);
    else
        buffer_add_string(&outliner->text,
                          wording_phase_label((enum phase)(number - calls->count)));
    wording_set(group, "heading", &outliner->text);

    if (shows_call)
        json_object_set_new(group, "call", call_line(outliner, calls->items[number]));
    show(outliner, OUTLINE_GROUP, group);
}

static void show_groups(struct outliner *outliner)
{
    const struct compared_list *effects = &outliner->comparison->effects;
    size_t group_count = outliner->comparison->calls.count + PHASE_UNKNOWN + 1;

    /* The effects to show, as a list for each group. */
    const struct compared **first = memory_new(group_count * sizeof *first);
    const struct compared **next = memory_new((effects->count + 1) * sizeof *next);

    for (size_t index = effects->count; index-- > 0;) {
        size_t group = group_of(outliner->comparison, effects->items[index]);

        if (outliner->summary->effects[index] >= outliner->summary->least) {
            next[index] = first[group];
            first[group] = effects->items[index];
        }
    }

    for (size_t group = 0; group < group_count; group++) {
        show_group(outliner, group, first[group]);
        for (const struct compared *effect = first[group]; effect; effect = next[effect->index])
            show_effect(outliner, OUTLINE_EFFECT, effect);
    }

    free(first);
    free(next);
}

void diff_outline_visit(const struct diff_summary *summary, outline_visitor *visit, void *context)
{
    const struct comparison *comparison = summary->comparison;
    struct outliner outliner = {summary, comparison, visit, context};

    for (size_t index = 0; index < comparison->contract.count; index++) {
        if (summary->declarations[index] >= summary->least)
            show_declaration(&outliner, comparison->contract.items[index]);
    }

    show_novelties(&outliner);
    show_groups(&outliner);
    buffer_free(&outliner.text);
}

static void collect_change(void *outline, const json_t *change)
{
    json_array_append(json_object_get(outline, "changes"), (json_t *)change);
}

static void collect(void *outline, enum outline_part part, json_t *line)
{
    json_t *groups = json_object_get(outline, "groups");

    if (part == OUTLINE_DECLARATION) {
        json_array_append(json_object_get(outline, "contract"), line);
    } else if (part == OUTLINE_GROUP) {
        json_object_set_new(line, "effects", json_array());
        json_array_append(groups, line);
    } else if (part == OUTLINE_EFFECT) {
        json_t *group = json_array_get(groups, json_array_size(groups) - 1);

        json_array_append(json_object_get(group, "effects"), line);
    }
}

json_t *diff_outline_build(const struct comparison *comparison, enum standing least)
{
    struct diff_summary summary;

    diff_summary_build(&summary, comparison, NULL, least);

    json_t *outline = json_pack("{s:[], s:O, s:[], s:[]}", "changes", "warnings", summary.warnings,
                                "contract", "groups");

    inputs_visit(comparison, collect_change, outline);
    diff_outline_visit(&summary, collect, outline);
    diff_summary_free(&summary);
    return outline;
}
