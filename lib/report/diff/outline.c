#include "report/diff/outline.h"

#include <ctype.h>

#include "base/memory.h"
#include "judge/compare/inputs.h"
#include "judge/compare/wording.h"
#include "judge/doubts.h"
#include "report/document.h"
#include "step/brief.h"

/* The summary */

enum topic {
    TOPIC_DECLARATION,
    TOPIC_CALL,
    TOPIC_RESULT,
    TOPIC_EFFECT,
    TOPIC_COUNT,
};

static const char *const topic_nouns[] = {"declaration", "call", "result", "effect"};

struct diff_counts {
    size_t inputs;
    size_t different[TOPIC_COUNT];
    size_t same[TOPIC_COUNT];
    size_t alike;
    size_t unsteady;
    size_t unseen;
};

static enum standing *rate_each(const struct comparison *comparison,
                                const struct compared_list *list, enum topic topic,
                                struct diff_counts *counts)
{
    enum standing *standings = memory_new((list->count + 1) * sizeof *standings);

    for (size_t index = 0; index < list->count; index++) {
        struct rating rating = differences_rate(comparison, list->items[index]);

        if (rating.standing == STANDING_DIFFERENT)
            counts->different[rating.result_differs ? TOPIC_RESULT : topic]++;
        counts->same[topic] += rating.standing == STANDING_SAME;
        counts->alike += rating.standing == STANDING_ALIKE;
        counts->unsteady += rating.standing == STANDING_UNSTEADY;
        counts->unseen += rating.standing == STANDING_UNSEEN;
        standings[index] = rating.standing;
    }
    return standings;
}

/* "2 calls" and "1 effect", as a new array. Adds their sum to `total`. */
static json_t *list_counts(const size_t numbers[TOPIC_COUNT], size_t *total)
{
    json_t *counts = json_array();

    for (size_t topic = 0; topic < TOPIC_COUNT; topic++) {
        if (numbers[topic])
            say_among(counts, "{}", counted(numbers[topic], topic_nouns[topic]));
        *total += numbers[topic];
    }
    return counts;
}

static void write_sameness(struct diff_summary *summary, const struct diff_counts *counts,
                           const char *opening)
{
    struct buffer *out = &summary->result;
    const size_t same[TOPIC_COUNT] = {
        [TOPIC_CALL] = counts->same[TOPIC_CALL], [TOPIC_EFFECT] = counts->same[TOPIC_EFFECT]};
    size_t total = 0;
    json_t *list = list_counts(same, &total);

    if (total)
        say(out, " {}{} {} the same in every run.", opening, listed(list, TOPIC_COUNT),
            total == 1 ? "is" : "are");
    if (counts->alike)
        say(out, " {} {} only in times or ids{}.", counted(counts->alike, "call"),
            counts->alike == 1 ? "varies" : "vary",
            summary->least > STANDING_ALIKE ? " (--all shows them)" : "");
    if (counts->unsteady)
        say(out, " {} more {} from run to run, whichever the side.", counts->unsteady,
            counts->unsteady == 1 ? "varies" : "vary");
    json_decref(list);
}

static const char *scope_of_sameness(const struct comparison *comparison)
{
    for (size_t aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        if (comparison->blind[aspect][SET_LEFT] || comparison->blind[aspect][SET_RIGHT])
            return " in what the recordings could show";
    }
    return "";
}

/* Why equal runs would be no pass, beyond the doubts that any tool has of each run. Or NULL. */
static const char *weakness_of(const struct comparison *comparison,
                               const struct diff_counts *counts)
{
    if (comparison->runs.count < 2)
        return "there is nothing to compare, since that takes two runs or more";
    if (comparison_passed_call_limit(comparison) || comparison_passed_other_limit(comparison))
        return "there were too many calls or effects to compare them all";

    return counts->unseen ? "some runs show what the others could not have shown" : NULL;
}

/*
 * One set of runs asks whether a server is steady, and one that works and then breaks down alike in
 * each run is. If a recorder's task was left unfinished, the doubt is of another kind.
 */
static bool break_down_alike(const struct comparison *comparison, const json_t *doubts)
{
    static const char *const breakdowns[] = {"died", "unanswered", NULL};

    TREE_EACH (doubt, doubts) {
        if (!bytes_among(tree_get_text(doubt, "kind"), breakdowns) ||
            report_count(doubt, "seen") < comparison->runs.count)
            return false;
    }

    for (size_t run = 0; run < comparison->runs.count; run++) {
        if (!comparison->runs.items[run].exercised_calls)
            return false;
    }
    return !comparison_has_sides(comparison);
}

/* Returns whether the runs could not have shown a difference. */
static bool write_no_difference(struct diff_summary *summary, const struct diff_counts *counts,
                                const json_t *doubts)
{
    const struct comparison *comparison = summary->comparison;
    const char *weakness = weakness_of(comparison, counts);
    struct buffer *out = &summary->result;

    if (!weakness && (!json_array_size(doubts) || break_down_alike(comparison, doubts))) {
        say(out, "No difference{}.", scope_of_sameness(comparison));
        return false;
    }

    buffer_add_string(out, "Inconclusive: ");
    if (json_array_size(doubts))
        doubt_write_among(out, json_array_get(doubts, 0), comparison->runs.count);
    else
        buffer_add_string(out, weakness);
    buffer_add_byte(out, '.');
    return true;
}

static void summarise(struct diff_summary *summary, const struct diff_counts *counts,
                      const json_t *doubts)
{
    struct buffer *out = &summary->result;
    size_t total = 0;
    json_t *list = list_counts(counts->different, &total);
    struct piece things = total ? listed(list, TOPIC_COUNT) : PIECE("nothing seen changed");
    const char *verb = total == 1 ? "differs" : "differ";

    summary->differences = counts->inputs + total;
    summary->status = STATUS_REVIEW;

    if (counts->inputs)
        say(out, "{} changed, and {} with {}.", counted(counts->inputs, "input"), things,
            counts->inputs == 1 ? "it" : "them");
    else if (!total)
        summary->status =
            write_no_difference(summary, counts, doubts) ? STATUS_INCONCLUSIVE : STATUS_CLEAN;
    else if (comparison_has_sides(summary->comparison))
        say(out, "{} {}, though no input was seen to change.", things, verb);
    else
        say(out, "{} {} between the runs.", things, verb);

    if (summary->comparison->runs.count > 1)
        write_sameness(summary, counts, total ? "Apart from that, " : "");
    json_decref(list);
}

/* The result of an inconclusive diff has the first. */
static void warn_of_doubts(struct diff_summary *summary, const json_t *doubts)
{
    struct buffer text = {0};

    for (size_t index = summary->status == STATUS_INCONCLUSIVE; index < json_array_size(doubts);
         index++) {
        doubt_write_among(&text, json_array_get(doubts, index), summary->comparison->runs.count);
        buffer_add_byte(&text, '.');
        text.data[0] = (char)toupper((unsigned char)text.data[0]);
        wording_append(summary->warnings, &text);
    }
    buffer_free(&text);
}

static void write_title(struct buffer *out, const struct comparison *comparison)
{
    for (size_t index = 0; index < comparison->contract.count && !out->size; index++) {
        const struct compared *server = comparison->contract.items[index];

        if (server->type == STEP_SERVER) {
            wording_server(out, server, server->sightings);
            buffer_add_string(out, comparison->has_several_servers ? " and others, " : ", ");
        }
    }

    if (comparison_has_sides(comparison)) {
        say(out, "{} (-) against {} (+)", counted(comparison->set_size[SET_LEFT], "run"),
            comparison->set_size[SET_RIGHT]);
    } else {
        brief_count(out, comparison->runs.count, "run");
    }
}

void diff_summary_build(struct diff_summary *summary, const struct comparison *comparison,
                        const json_t *doubts, enum standing least)
{
    struct diff_counts counts = {.inputs = inputs_visit(comparison, NULL, NULL)};

    *summary = (struct diff_summary){.comparison = comparison, .least = least};
    summary->declarations =
        rate_each(comparison, &comparison->contract, TOPIC_DECLARATION, &counts);
    summary->calls = rate_each(comparison, &comparison->calls, TOPIC_CALL, &counts);
    summary->effects = rate_each(comparison, &comparison->effects, TOPIC_EFFECT, &counts);
    summary->warnings = differences_warnings(comparison, counts.inputs);

    write_title(&summary->title, comparison);
    summarise(summary, &counts, doubts);
    warn_of_doubts(summary, doubts);
}

void diff_summary_free(struct diff_summary *summary)
{
    free(summary->declarations);
    free(summary->calls);
    free(summary->effects);
    buffer_free(&summary->title);
    buffer_free(&summary->result);
    json_decref(summary->warnings);
}

/* The details */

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
