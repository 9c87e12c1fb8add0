#include "report/diff/outline.h"

#include "base/memory.h"
#include "judge/compare/inputs.h"
#include "judge/compare/wording.h"
#include "report/evidence.h"
#include "step/brief.h"

enum topic {
    TOPIC_DECLARATION,
    TOPIC_CALL,
    TOPIC_RESULT,
    TOPIC_EFFECT,
    TOPIC_COUNT,
};

static const char *const topic_nouns[] = {"declaration", "call", "result", "effect"};

struct outliner {
    const struct comparison *comparison;
    enum standing least;
    json_t *outline;

    /* For each call, and then for each phase. NULL while there is nothing to say. */
    json_t **groups;

    size_t different[TOPIC_COUNT];
    size_t same[TOPIC_COUNT];
    size_t alike;
    size_t unsteady;
    struct buffer text;
};

static const char *mark_of(const struct comparison *comparison, const struct compared *item,
                           enum standing standing)
{
    static const char *const marks[] = {[SET_LEFT] = "-", [SET_RIGHT] = "+", [SET_BOTH] = "~"};

    if (standing == STANDING_DIFFERENT)
        return marks[compared_set(comparison, item)];

    return standing == STANDING_UNSTEADY ? "?" : " ";
}

/* NULL if it is not worth a line. */
static json_t *take(struct outliner *outliner, const struct compared *item, enum topic topic)
{
    enum standing standing;
    json_t *line = differences_line(outliner->comparison, item, outliner->least, &standing);
    bool new_result = json_is_true(json_object_get(line, "result_differs"));

    if (standing == STANDING_DIFFERENT)
        outliner->different[new_result ? TOPIC_RESULT : topic]++;
    outliner->same[topic] += standing == STANDING_SAME;
    outliner->alike += standing == STANDING_ALIKE;
    outliner->unsteady += standing == STANDING_UNSTEADY;

    if (line)
        json_object_set_new(line, "mark",
                            json_string(mark_of(outliner->comparison, item, standing)));

    return line;
}

static void take_declaration(struct outliner *outliner, const struct compared *item)
{
    json_t *line = take(outliner, item, TOPIC_DECLARATION);

    if (!line)
        return;

    if (item->type == STEP_SERVER)
        wording_server(&outliner->text, item, item->sightings);
    else
        buffer_add(&outliner->text, item->name);

    wording_set(line, "text", &outliner->text);
    json_array_append_new(json_object_get(outliner->outline, "contract"), line);
}

static json_t *group_of(struct outliner *outliner, const struct compared *call, enum phase phase)
{
    json_t **group =
        &outliner->groups[call ? call->index : outliner->comparison->calls.count + phase];

    if (*group)
        return *group;

    if (call)
        wording_heading(&outliner->text, outliner->comparison, call);
    else
        buffer_add_string(&outliner->text, wording_phase_label(phase));

    *group = json_pack("{s:[]}", "effects");
    wording_set(*group, "heading", &outliner->text);
    return *group;
}

static void take_call(struct outliner *outliner, const struct compared *call)
{
    json_t *line = take(outliner, call, TOPIC_CALL);

    if (!line)
        return;

    if (outliner->least > STANDING_ALIKE) {
        json_object_del(line, "incidental");
        json_object_del(line, "argument_incidental");
    }
    json_object_set_new(group_of(outliner, call, PHASE_CALL), "call", line);
}

static void take_effect(struct outliner *outliner, const struct compared *effect)
{
    json_t *line = take(outliner, effect, TOPIC_EFFECT);

    if (!line)
        return;

    wording_target(&outliner->text, line);
    wording_set(line, "text", &outliner->text);
    wording_where(&outliner->text, effect);
    wording_set(line, "where", &outliner->text);
    json_array_append_new(
        json_object_get(group_of(outliner, effect->call, effect->phase), "effects"), line);
}

static bool is_host_or_program(const struct compared *effect)
{
    return operation_is_network(effect->op) ? !effect->fold.data
                                            : effect->op == OP_EXEC && effect->ok;
}

/* Those that no run on the left has in any call. Each is named once. */
static void find_novelties(struct outliner *outliner)
{
    const struct comparison *comparison = outliner->comparison;
    struct table known = {0};

    for (size_t index = 0; index < comparison->effects.count; index++) {
        const struct compared *effect = comparison->effects.items[index];

        if (is_host_or_program(effect) && compared_set(comparison, effect) != SET_RIGHT)
            table_put(&known, effect->name);
    }

    for (size_t index = 0; index < comparison->effects.count; index++) {
        const struct compared *effect = comparison->effects.items[index];

        if (!is_host_or_program(effect) || table_find(&known, effect->name))
            continue;

        json_t *line = compared_to_tree(comparison, effect);

        table_put(&known, effect->name);
        tree_set_text(line, "mark", BYTES("+"));
        wording_target(&outliner->text, line);
        wording_set(line, "text", &outliner->text);
        json_array_append_new(json_object_get(outliner->outline, "novelties"), line);
    }
    table_free(&known, NULL);
}

static size_t write_counts(struct buffer *out, const size_t counts[TOPIC_COUNT])
{
    size_t kinds = 0;
    size_t total = 0;

    for (size_t topic = 0; topic < TOPIC_COUNT; topic++)
        kinds += counts[topic] > 0;

    for (size_t topic = 0, written = 0; topic < TOPIC_COUNT; topic++) {
        if (!counts[topic])
            continue;
        buffer_add_string(out, wording_separator(written++, kinds));
        brief_count(out, counts[topic], topic_nouns[topic]);
        total += counts[topic];
    }
    return total;
}

static void write_sameness(struct outliner *outliner, const char *opening)
{
    struct buffer counts = {0};
    size_t same[TOPIC_COUNT] = {0};

    same[TOPIC_CALL] = outliner->same[TOPIC_CALL];
    same[TOPIC_EFFECT] = outliner->same[TOPIC_EFFECT];

    size_t total = write_counts(&counts, same);

    if (total)
        buffer_printf(&outliner->text, " %s%s %s the same in every run.", opening,
                      buffer_string(&counts), total == 1 ? "is" : "are");
    if (outliner->alike) {
        buffer_add_byte(&outliner->text, ' ');
        brief_count(&outliner->text, outliner->alike, "call");
        buffer_printf(&outliner->text, " %s only in times or ids%s.",
                      outliner->alike == 1 ? "varies" : "vary",
                      outliner->least > STANDING_ALIKE ? " (--all shows them)" : "");
    }
    if (outliner->unsteady)
        buffer_printf(&outliner->text, " %zu more %s from run to run, whichever the side.",
                      outliner->unsteady, outliner->unsteady == 1 ? "varies" : "vary");
    buffer_free(&counts);
}

static const char *scope_of_sameness(const struct comparison *comparison)
{
    if (comparison_passed_call_limit(comparison) || comparison_passed_other_limit(comparison))
        return " in what was compared";

    for (size_t aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        if (comparison->blind[aspect][SET_LEFT] || comparison->blind[aspect][SET_RIGHT])
            return " in what the recordings could show";
    }
    return "";
}

static size_t summarise(struct outliner *outliner, size_t inputs)
{
    struct buffer *out = &outliner->text;
    struct buffer counts = {0};
    size_t total = write_counts(&counts, outliner->different);
    const char *verb = total == 1 ? "differs" : "differ";

    if (inputs) {
        brief_count(out, inputs, "input");
        buffer_printf(out, " changed, and %s with %s.",
                      total ? buffer_string(&counts) : "nothing seen changed",
                      inputs == 1 ? "it" : "them");
    } else if (outliner->comparison->runs.count < 2) {
        buffer_add_string(out, "Nothing to compare: that takes two runs or more.");
    } else if (!total) {
        buffer_printf(out, "No difference%s.", scope_of_sameness(outliner->comparison));
    } else if (comparison_has_sides(outliner->comparison)) {
        buffer_printf(out, "%s %s, though no input was seen to change.", buffer_string(&counts),
                      verb);
    } else {
        buffer_printf(out, "%s %s between the runs.", buffer_string(&counts), verb);
    }

    if (outliner->comparison->runs.count > 1)
        write_sameness(outliner, total ? "Apart from that, " : "");

    wording_set(outliner->outline, "summary", out);
    buffer_free(&counts);
    return total;
}

static void set_title(struct outliner *outliner)
{
    const struct comparison *comparison = outliner->comparison;

    for (size_t index = 0; index < comparison->contract.count && !outliner->text.size; index++) {
        const struct compared *server = comparison->contract.items[index];

        if (server->type == STEP_SERVER) {
            wording_server(&outliner->text, server, server->sightings);
            buffer_add_string(&outliner->text, ", ");
        }
    }

    if (comparison_has_sides(comparison)) {
        brief_count(&outliner->text, comparison->set_size[SET_LEFT], "run");
        buffer_printf(&outliner->text, " (-) against %zu (+)", comparison->set_size[SET_RIGHT]);
    } else {
        brief_count(&outliner->text, comparison->runs.count, "run");
    }
    wording_set(outliner->outline, "title", &outliner->text);
}

static void take_each(struct outliner *outliner, const struct compared_list *list,
                      void (*take_one)(struct outliner *outliner, const struct compared *item))
{
    for (size_t index = 0; index < list->count; index++)
        take_one(outliner, list->items[index]);
}

json_t *diff_outline_build(const struct comparison *comparison, enum standing least)
{
    size_t group_count = comparison->calls.count + PHASE_UNKNOWN + 1;
    json_t *changes = inputs_changed(comparison);
    size_t inputs = json_array_size(changes);
    struct outliner outliner = {
        .comparison = comparison,
        .least = least,
        .outline =
            json_pack("{s:o, s:o, s:[], s:[], s:[]}", "changes", changes, "warnings",
                      differences_warnings(comparison, inputs), "contract", "novelties", "groups"),
        .groups = memory_new(group_count * sizeof(json_t *)),
    };

    take_each(&outliner, &comparison->contract, take_declaration);
    take_each(&outliner, &comparison->calls, take_call);
    take_each(&outliner, &comparison->effects, take_effect);
    find_novelties(&outliner);

    for (size_t index = 0; index < group_count; index++) {
        if (outliner.groups[index])
            json_array_append_new(json_object_get(outliner.outline, "groups"),
                                  outliner.groups[index]);
    }

    size_t differences = inputs + summarise(&outliner, inputs);

    set_title(&outliner);
    json_object_set_new(outliner.outline, "differences", json_integer((json_int_t)differences));
    tree_set_text(outliner.outline, "directory", evidence_directory(comparison));

    free(outliner.groups);
    buffer_free(&outliner.text);
    return outliner.outline;
}
