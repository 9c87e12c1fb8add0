#include "judge/compare/differences.h"

#include "judge/compare/divergence.h"
#include "judge/compare/wording.h"

static enum aspect aspect_of(const struct compared *item)
{
    if (item->type != STEP_EFFECT)
        return ASPECT_PROTOCOL;
    if (operation_is_network(item->op))
        return ASPECT_NETWORK;

    return item->op == OP_EXEC ? ASPECT_PROCESS : ASPECT_FILE;
}

/* Whether its absence is no evidence: the runs without it could not show it. */
static bool is_only_unseen(const struct comparison *comparison, const struct compared *item)
{
    enum aspect aspect = aspect_of(item);
    const size_t *blind = comparison->blind[aspect];
    size_t able_and_seen = 0;

    if (!blind[SET_LEFT] && !blind[SET_RIGHT])
        return false;

    for (size_t index = 0; index < item->seen; index++)
        able_and_seen += compared_run_extent(&comparison->runs.items[item->sightings[index].run],
                                             aspect) != EXTENT_NONE;

    return item->seen < comparison->runs.count &&
           able_and_seen + blind[SET_LEFT] + blind[SET_RIGHT] == comparison->runs.count &&
           able_and_seen > 0;
}

static enum standing judge_presence(const struct comparison *comparison,
                                    const size_t seen[SET_BOTH])
{
    if (seen[SET_LEFT] + seen[SET_RIGHT] == comparison->runs.count ||
        seen[SET_LEFT] + seen[SET_RIGHT] == 0)
        return STANDING_SAME;

    return seen[SET_LEFT] && seen[SET_RIGHT] ? STANDING_UNSTEADY : STANDING_DIFFERENT;
}

static enum standing higher(enum standing first, enum standing second)
{
    return first > second ? first : second;
}

/* By which runs have it, and in which of them it carries something. */
static enum standing judge_sightings(const struct comparison *comparison,
                                     const struct compared *item)
{
    size_t seen[SET_BOTH] = {0};
    size_t carrying[SET_BOTH] = {0};

    if (is_only_unseen(comparison, item))
        return STANDING_FOLDED;

    for (size_t index = 0; index < item->seen; index++) {
        enum run_set set = comparison->runs.items[item->sightings[index].run].set;

        seen[set]++;
        carrying[set] += item->sightings[index].carries;
    }
    return higher(judge_presence(comparison, seen), judge_presence(comparison, carrying));
}

enum standing differences_judge_effect(const struct comparison *comparison,
                                       const struct compared *effect)
{
    /* A report folds the programs that launch the server, but a change among them is news. */
    bool launches = effect->op == OP_EXEC && effect->ok;

    if ((effect->fold.data && !launches) ||
        (effect->op == OP_PROBE && effect->verdict != VERDICT_REVIEW))
        return STANDING_FOLDED;

    return judge_sightings(comparison, effect);
}

static enum standing judge_divergence(const struct divergence *divergence)
{
    if (divergence->differs)
        return STANDING_DIFFERENT;

    return divergence->unsteady ? STANDING_UNSTEADY : STANDING_SAME;
}

static json_t *describe_answer(const struct comparison *comparison, const struct sighting *sighting)
{
    const struct compared_value *answer = sighting->answer;
    json_t *result = json_object();
    struct buffer text = {0};

    tree_set_text(result, "outcome", bytes_of(outcome_names[answer->outcome]));
    tree_set_text(result, "digest", answer->digest);
    if (answer->size >= 0)
        json_object_set_new(result, "size", json_integer(answer->size));

    comparison_normalise(comparison, sighting->run, &text, answer->failure);
    if (text.size)
        wording_set(result, "failure", &text);

    wording_answer(&text, answer);
    wording_set(result, "summary", &text);
    tree_set_text(result, "at", sighting->reply_at.data ? sighting->reply_at : sighting->at);
    if (comparison_has_sides(comparison))
        tree_set_text(result, "side",
                      bytes_of(run_set_names[comparison->runs.items[sighting->run].set]));

    buffer_free(&text);
    return result;
}

/* Each different answer of each set of runs, with how many runs got it. */
static json_t *list_answers(const struct comparison *comparison, const struct compared *call)
{
    json_t *results = json_array();
    struct table listed = {0};

    for (size_t index = 0; index < call->seen; index++) {
        const struct sighting *sighting = &call->sightings[index];
        enum run_set set = comparison->runs.items[sighting->run].set;
        const uintptr_t key[] = {(uintptr_t)sighting->answer, set};

        if (!sighting->answer)
            continue;

        struct table_entry *entry = table_put(&listed, TABLE_KEY(key));

        if (!entry->value) {
            entry->value = describe_answer(comparison, sighting);
            json_array_append_new(results, entry->value);
        }

        json_int_t before = json_integer_value(json_object_get(entry->value, "seen"));

        compared_set_stability(entry->value, (size_t)before + 1, comparison->set_size[set]);
    }
    table_free(&listed, NULL);
    return results;
}

static void set_paths(json_t *line, const char *key, json_t *paths)
{
    json_object_del(line, key);
    if (json_array_size(paths))
        json_object_set(line, key, paths);
}

static json_t *call_line(const struct comparison *comparison, const struct compared *call,
                         enum standing least, enum standing *standing)
{
    struct divergence input = divergence_find(comparison, call, PART_INPUT);
    struct divergence answer = divergence_find(comparison, call, PART_ANSWER);
    const struct compared_value *first = call->sightings->answer;
    bool routine = call->kind == CALL_ROUTINE && first->outcome == OUTCOME_OK;
    json_t *line = NULL;

    /* Between two sets of runs, arguments that differ are an input. */
    *standing = judge_divergence(&answer);
    if (!comparison_has_sides(comparison))
        *standing = higher(*standing, judge_divergence(&input));
    else if (input.differs && *standing == STANDING_SAME)
        *standing = STANDING_FOLDED;

    if ((!call->repeat || call->flows) && judge_sightings(comparison, call) > STANDING_SAME)
        *standing = higher(*standing, judge_sightings(comparison, call));
    if (routine || (call->kind == CALL_ROUTINE && bytes_is(call->method, "ping")))
        *standing = STANDING_FOLDED;

    if (*standing == STANDING_SAME &&
        (json_array_size(input.incidental) || json_array_size(answer.incidental)))
        *standing = STANDING_ALIKE;

    if (*standing >= least) {
        line = compared_to_tree(comparison, call);
        json_object_set_new(line, "results", list_answers(comparison, call));
        json_object_set_new(line, "result_differs", json_boolean(answer.differs));
        set_paths(line, "argument_differences", input.paths);
        set_paths(line, "differences", answer.paths);
        set_paths(line, "argument_incidental", input.incidental);
        set_paths(line, "incidental", answer.incidental);
    }

    divergence_free(&input);
    divergence_free(&answer);
    return line;
}

/* A server's name and version are no part of its contract. */
static bool is_only_renamed(const struct compared *item, const json_t *paths)
{
    static const char *const names[] = {"name", "version", NULL};
    size_t index;
    const json_t *difference;

    json_array_foreach (paths, index, difference) {
        if (!bytes_among(tree_get_text(difference, "path"), names))
            return false;
    }
    return item->type == STEP_SERVER && json_array_size(paths);
}

static json_t *declaration_line(const struct comparison *comparison, const struct compared *item,
                                enum standing least, enum standing *standing)
{
    struct divergence declared = divergence_find(comparison, item, PART_ANSWER);
    json_t *line = NULL;

    *standing = higher(judge_divergence(&declared), judge_sightings(comparison, item));

    /* Between two sets of runs, that is an input. */
    if (comparison_has_sides(comparison) && is_only_renamed(item, declared.paths))
        *standing = STANDING_FOLDED;

    if (*standing >= least) {
        line = compared_to_tree(comparison, item);
        json_object_del(line, "count");
        set_paths(line, "differences", declared.paths);
        if (*standing == STANDING_DIFFERENT && !is_only_renamed(item, declared.paths))
            json_object_set_new(line, "rule", json_string("contract-changed"));
    }

    divergence_free(&declared);
    return line;
}

json_t *differences_line(const struct comparison *comparison, const struct compared *item,
                         enum standing least, enum standing *standing)
{
    json_t *line;

    if (item->type == STEP_EFFECT) {
        *standing = differences_judge_effect(comparison, item);
        line = *standing >= least ? compared_to_tree(comparison, item) : NULL;
    } else if (item->type == STEP_CALL) {
        line = call_line(comparison, item, least, standing);
    } else {
        line = declaration_line(comparison, item, least, standing);
    }

    if (line)
        json_object_set_new(line, "differs", json_boolean(*standing == STANDING_DIFFERENT));

    return line;
}

static void warn_of_runs(const struct comparison *comparison, json_t *warnings, struct buffer *text)
{
    const json_t *coverage = NULL;
    bool uneven = false;

    for (size_t index = 0; index < comparison->runs.count; index++) {
        const struct compared_run *run = &comparison->runs.items[index];
        const char *fault = compared_run_fault(run);

        if (fault) {
            buffer_printf(text, "%s %s.", run->name.data, fault);
            wording_append(warnings, text);
        } else if (coverage) {
            uneven |= !json_equal(coverage, json_object_get(run->end, "coverage"));
        } else {
            coverage = json_object_get(run->end, "coverage");
        }
    }

    if (uneven)
        json_array_append_new(warnings,
                              json_string("The recordings differ in what they could show, "
                                          "so a difference may lie in the capture."));
}

json_t *differences_warnings(const struct comparison *comparison, size_t changed_inputs)
{
    json_t *warnings = json_array();
    struct buffer text = {0};

    if (changed_inputs > 1) {
        buffer_printf(&text, "%zu inputs changed, so no difference can be put down to one of them.",
                      changed_inputs);
        wording_append(warnings, &text);
    }

    if (comparison_has_sides(comparison) &&
        (comparison->set_size[SET_LEFT] == 1 || comparison->set_size[SET_RIGHT] == 1))
        json_array_append_new(warnings, json_string("A side with one run cannot show what varies "
                                                    "from run to run anyway."));

    warn_of_runs(comparison, warnings, &text);

    if (comparison_passed_call_limit(comparison) || comparison_passed_other_limit(comparison))
        json_array_append_new(warnings,
                              json_string("There were too many calls or effects to compare "
                                          "them all one by one."));
    buffer_free(&text);
    return warnings;
}
