#include "report/diff/summary.h"

#include <ctype.h>

#include "base/memory.h"
#include "judge/compare/inputs.h"
#include "judge/compare/wording.h"
#include "judge/doubts.h"
#include "step/brief.h"

enum topic {
    TOPIC_DECLARATION,
    TOPIC_CALL,
    TOPIC_RESULT,
    TOPIC_EFFECT,
    TOPIC_COUNT,
};

static const char *const topic_nouns[] = {"declaration", "call", "result", "effect"};

struct tally {
    size_t inputs;
    size_t different[TOPIC_COUNT];
    size_t same[TOPIC_COUNT];
    size_t alike;
    size_t unsteady;
    size_t unseen;
};

static enum standing *rate_each(const struct comparison *comparison,
                                const struct compared_list *list, enum topic topic,
                                struct tally *tally)
{
    enum standing *standings = memory_new((list->count + 1) * sizeof *standings);

    for (size_t index = 0; index < list->count; index++) {
        struct rating rating = differences_rate(comparison, list->items[index]);

        if (rating.standing == STANDING_DIFFERENT)
            tally->different[rating.result_differs ? TOPIC_RESULT : topic]++;
        tally->same[topic] += rating.standing == STANDING_SAME;
        tally->alike += rating.standing == STANDING_ALIKE;
        tally->unsteady += rating.standing == STANDING_UNSTEADY;
        tally->unseen += rating.standing == STANDING_UNSEEN;
        standings[index] = rating.standing;
    }
    return standings;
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

static void write_sameness(struct diff_summary *summary, const struct tally *tally,
                           const char *opening)
{
    struct buffer *out = &summary->result;
    struct buffer counts = {0};
    size_t same[TOPIC_COUNT] = {0};

    same[TOPIC_CALL] = tally->same[TOPIC_CALL];
    same[TOPIC_EFFECT] = tally->same[TOPIC_EFFECT];

    size_t total = write_counts(&counts, same);

    if (total)
        buffer_printf(out, " %s%s %s the same in every run.", opening, buffer_string(&counts),
                      total == 1 ? "is" : "are");
    if (tally->alike) {
        buffer_add_byte(out, ' ');
        brief_count(out, tally->alike, "call");
        buffer_printf(out, " %s only in times or ids%s.", tally->alike == 1 ? "varies" : "vary",
                      summary->least > STANDING_ALIKE ? " (--all shows them)" : "");
    }
    if (tally->unsteady)
        buffer_printf(out, " %zu more %s from run to run, whichever the side.", tally->unsteady,
                      tally->unsteady == 1 ? "varies" : "vary");
    buffer_free(&counts);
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
static const char *weakness_of(const struct comparison *comparison, const struct tally *tally)
{
    if (comparison->runs.count < 2)
        return "there is nothing to compare, since that takes two runs or more";
    if (comparison_passed_call_limit(comparison) || comparison_passed_other_limit(comparison))
        return "there were too many calls or effects to compare them all";

    return tally->unseen ? "some runs show what the others could not have shown" : NULL;
}

/*
 * One set of runs asks whether a server is steady, and one that works and then breaks down alike in
 * each run is. If a recorder's task was left unfinished, the doubt is of another kind.
 */
static bool break_down_alike(const struct comparison *comparison, const json_t *doubts)
{
    static const char *const breakdowns[] = {"died", "unanswered", NULL};
    size_t index;
    const json_t *doubt;

    json_array_foreach (doubts, index, doubt) {
        if (!bytes_among(tree_get_text(doubt, "kind"), breakdowns) ||
            (size_t)json_integer_value(json_object_get(doubt, "seen")) < comparison->runs.count)
            return false;
    }

    for (size_t run = 0; run < comparison->runs.count; run++) {
        if (!comparison->runs.items[run].exercised_calls)
            return false;
    }
    return !comparison_has_sides(comparison);
}

/* Returns whether the runs could not have shown a difference. */
static bool write_no_difference(struct diff_summary *summary, const struct tally *tally,
                                const json_t *doubts)
{
    const struct comparison *comparison = summary->comparison;
    const char *weakness = weakness_of(comparison, tally);
    struct buffer *out = &summary->result;

    if (!weakness && (!json_array_size(doubts) || break_down_alike(comparison, doubts))) {
        buffer_printf(out, "No difference%s.", scope_of_sameness(comparison));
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

static void summarise(struct diff_summary *summary, const struct tally *tally, const json_t *doubts)
{
    struct buffer *out = &summary->result;
    struct buffer counts = {0};
    size_t total = write_counts(&counts, tally->different);
    const char *verb = total == 1 ? "differs" : "differ";

    summary->differences = tally->inputs + total;
    summary->status = STATUS_REVIEW;

    if (tally->inputs) {
        brief_count(out, tally->inputs, "input");
        buffer_printf(out, " changed, and %s with %s.",
                      total ? buffer_string(&counts) : "nothing seen changed",
                      tally->inputs == 1 ? "it" : "them");
    } else if (!total) {
        summary->status =
            write_no_difference(summary, tally, doubts) ? STATUS_INCONCLUSIVE : STATUS_CLEAN;
    } else if (comparison_has_sides(summary->comparison)) {
        buffer_printf(out, "%s %s, though no input was seen to change.", buffer_string(&counts),
                      verb);
    } else {
        buffer_printf(out, "%s %s between the runs.", buffer_string(&counts), verb);
    }

    if (summary->comparison->runs.count > 1)
        write_sameness(summary, tally, total ? "Apart from that, " : "");
    buffer_free(&counts);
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
        brief_count(out, comparison->set_size[SET_LEFT], "run");
        buffer_printf(out, " (-) against %zu (+)", comparison->set_size[SET_RIGHT]);
    } else {
        brief_count(out, comparison->runs.count, "run");
    }
}

void diff_summary_build(struct diff_summary *summary, const struct comparison *comparison,
                        const json_t *doubts, enum standing least)
{
    struct tally tally = {.inputs = inputs_visit(comparison, NULL, NULL)};

    *summary = (struct diff_summary){.comparison = comparison, .least = least};
    summary->declarations = rate_each(comparison, &comparison->contract, TOPIC_DECLARATION, &tally);
    summary->calls = rate_each(comparison, &comparison->calls, TOPIC_CALL, &tally);
    summary->effects = rate_each(comparison, &comparison->effects, TOPIC_EFFECT, &tally);
    summary->warnings = differences_warnings(comparison, tally.inputs);

    write_title(&summary->title, comparison);
    summarise(summary, &tally, doubts);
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
